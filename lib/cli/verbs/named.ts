import { NAMED_DEFAULTS } from "../../store/kind_defaults.ts";
import type { Verb } from "../command.ts";
import { LOOP_SETTINGS, RUN_OPTIONS, settingsOn } from "./run_options.ts";

const RUNS: Pick<Verb, "options" | "settings" | "defaults"> = {
  options: [["--detach", "run in the background, and outlive this terminal"], ...RUN_OPTIONS],
  settings: [...settingsOn("Named loops"), ...LOOP_SETTINGS],
  defaults: NAMED_DEFAULTS,
};

export const NAMED: Verb[] = [
  {
    usage: "start <name|path>",
    summary: "run a named loop; a new name gets a template",
    ...RUNS,
    load: async () => (await import("../named/start.ts")).start,
  },
  {
    usage: "resume <name>",
    summary: "carry on with a paused loop",
    ...RUNS,
    load: async () => (await import("../named/start.ts")).resume,
  },
  {
    usage: "ralph-stop [name]",
    summary: "end the loop now, and mark it completed",
    load: async () => (await import("../named/end.ts")).endLoop,
  },
  {
    usage: "list",
    summary: "show the named loops",
    options: [["--archived", "those in the archive instead"]],
    load: async () => (await import("../named/list.ts")).list,
  },
  {
    usage: "archive <name>",
    summary: "move a loop to .ralph/archive/",
    load: async () => (await import("../named/delete.ts")).archive,
  },
  {
    usage: "clean",
    summary: "delete the state of completed loops",
    options: [["--all", "their task files too, where those are in .ralph/"]],
    load: async () => (await import("../named/delete.ts")).clean,
  },
  {
    usage: "cancel <name>",
    summary: "delete a loop's state, and keep its task file",
    load: async () => (await import("../named/delete.ts")).cancel,
  },
  {
    usage: "nuke",
    summary: "delete all of .ralph/",
    options: [["-y, --yes", "do not ask"]],
    load: async () => (await import("../named/delete.ts")).nuke,
  },
  {
    usage: "integrate <agent>",
    summary: "add ralph's tools and commands to an agent's chat, in this project",
    options: [["--remove", "take them out again"]],
    load: async () => (await import("../named/integrate.ts")).integrate,
  },
  {
    usage: "mcp [dir]",
    summary: "serve those tools over stdio",
    load: async () => (await import("../named/mcp.ts")).mcp,
  },
];
