import { MINUTE } from "../core/text/duration.ts";
import type { Settings } from "./settings_table.ts";

// Where the other kinds of work differ from a task file, whose defaults are those of the settings table.

export const PROMPT_DEFAULTS = {
  maxIterations: 0,
  timeout: 15 * MINUTE,
  continue: true,
  droppedBoxes: "report",
  allowPush: true,
  requireGit: false,
  maxTestLoops: 3,
  outputDeclineThreshold: 70,
} satisfies Partial<Settings>;

export const NAMED_DEFAULTS = { maxIterations: 50, requireGit: false } satisfies Partial<Settings>;

export const SCRIPT_DEFAULTS = {
  maxIterations: 400,
  timeout: 5 * MINUTE,
  autoCommit: true,
  allowPush: true,
  droppedBoxes: "report",
  preferAgent: "pi",
} satisfies Partial<Settings>;
