import type { Verb } from "../command.ts";

export const SCRIPTS: Verb[] = [];
