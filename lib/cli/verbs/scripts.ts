import { SCRIPT_DEFAULTS } from "../../store/kind_defaults.ts";
import type { Verb } from "../command.ts";
import { LOOP_SETTINGS, RUN_OPTIONS } from "./run_options.ts";

const SCRIPTED: Partial<Verb> = {
  options: [
    ["-c, --context <text>", "a goal or a hint, which the script gets as state.context"],
    ["--once", "run one iteration"],
    ...RUN_OPTIONS,
  ],
  settings: LOOP_SETTINGS,
  defaults: SCRIPT_DEFAULTS,
};

const stockVerb = (name: string, summary: string, load: () => Promise<unknown>): Verb => ({
  ...SCRIPTED,
  usage: name,
  summary,
  load: async () => (await import("../commands/script.ts")).stockLoop({ source: name, load }),
});

export const SCRIPTS: Verb[] = [
  {
    ...SCRIPTED,
    usage: "script <file> [args...]",
    summary: "run a loop written in TypeScript; `script init` writes one",
    subcommands: [{
      usage: "init [file]",
      summary: "write a starter, by default .ralph/loop.ts, and the types for your editor",
      load: async () => (await import("../commands/script_init.ts")).scriptInit,
    }],
    load: async () => (await import("../commands/script.ts")).script,
  },
  stockVerb(
    "todo",
    "work through .ralph/TODO.md, and find work when it is empty",
    () => import("../../plans/script/stock/todo.ts"),
  ),
  stockVerb(
    "refactor",
    "refactor one file at a time, from .ralph/REFACTOR.md",
    () => import("../../plans/script/stock/refactor.ts"),
  ),
  stockVerb(
    "cleanup",
    "clean up toward the goal in --context, by .ralph/CLEANUP.md",
    () => import("../../plans/script/stock/cleanup.ts"),
  ),
];
