import type { Verb } from "../command.ts";

export const STARTING: Verb[] = [];
