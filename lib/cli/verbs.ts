import type { Verb } from "./command.ts";
import { NAMED } from "./verbs/named.ts";
import { PARALLEL } from "./verbs/parallel.ts";
import { PROJECT } from "./verbs/project.ts";
import { RECORDS } from "./verbs/records.ts";
import { RUNNING } from "./verbs/running.ts";
import { SCRIPTS } from "./verbs/scripts.ts";
import { STARTING } from "./verbs/starting.ts";
import { WATCHING } from "./verbs/watching.ts";

export { BARE } from "./verbs/running.ts";

/** Every command, under its heading in the help. */
export const VERBS: Record<string, Verb[]> = {
  "Run": [...RUNNING, ...PARALLEL],
  "Set up": [...PROJECT, ...STARTING],
  "Watch and steer": [...RECORDS, ...WATCHING],
  "Named loops": NAMED,
  "Scripts": SCRIPTS,
};
