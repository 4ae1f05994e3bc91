import type { Verb } from "../command.ts";
import { settingsOn } from "./run_options.ts";

export const STARTING: Verb[] = [
  {
    usage: "setup <name>",
    summary: "make a new project around your own PROMPT.md",
    load: async () => (await import("../commands/setup.ts")).setup,
  },
  {
    usage: "import <file> [name]",
    summary: "turn a docx, pdf or text file into a new project",
    // One short run in a new folder has no session to resume, and no earlier calls to count.
    settings: settingsOn("Agent", "Limits").filter((name) => name !== "continue" && name !== "calls"),
    load: async () => (await import("../commands/import.ts")).importDocument,
  },
  {
    usage: "__extract <path>",
    summary: "print a document's text for `ralph import`",
    hidden: true,
    load: async () => (await import("../commands/import.ts")).extract,
  },
];
