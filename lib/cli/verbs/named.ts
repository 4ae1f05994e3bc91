import type { Verb } from "../command.ts";

export const NAMED: Verb[] = [];
