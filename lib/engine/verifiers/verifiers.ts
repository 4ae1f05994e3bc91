import { theCheck } from "./check.ts";
import { theCommit } from "./commit.ts";
import { RECORDED } from "./tampering.ts";
import { allOwnChecks } from "./ticks/own_check.ts";
import { theTicks } from "./ticks/verifier.ts";
import type { Verifier } from "./verifier.ts";

/** What all work is held to, in the order in which it is run and the next agent hears of it. */
export const VERIFIERS: Verifier[] = [theTicks, ...RECORDED, theCheck, allOwnChecks, theCommit];
