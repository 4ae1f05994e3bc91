import type { Verb } from "../command.ts";

export const PARALLEL: Verb[] = [];
