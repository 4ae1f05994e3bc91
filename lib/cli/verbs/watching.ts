import type { Verb } from "../command.ts";

export const WATCHING: Verb[] = [];
