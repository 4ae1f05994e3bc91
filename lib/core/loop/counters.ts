import { digestError, type ErrorDigest } from "../checks/error_signature.ts";
import type { Box, BoxKey } from "../tasks/box.ts";
import { advanceCircuit, type Circuit, CLOSED_CIRCUIT } from "./circuit.ts";
import { nothingStandsInTheWay } from "./done.ts";
import { blocking } from "./finding.ts";
import { hasFailed, type Outcome, usesIteration } from "./outcome.ts";
import type { Policy } from "./policy.ts";
import type { Stop } from "./stop.ts";

/** What a loop remembers from one launch to the next. All but the totals count runs of the same thing in a row. */
export interface LoopCounters {
  iterations: number;
  testOnly: number;
  /** At the box with this key. */
  attempts: number;
  box?: BoxKey;
  /** The boxes that have had a turn since the last progress. */
  tried: BoxKey[];
  /** What the last iteration's box was parked with. */
  parked?: Stop;
  /** Boxes that were given together have got stuck, so they go one at a time until one is ticked or parked. */
  singly?: boolean;
  claims: number;
  idleClaims: number;
  testLoops: number;
  gutters: number;
  weakenings: number;
  failures: number;
  checkTimeouts: number;
  /** With no box open, and with `refusal` as the signature of git's words. */
  refusedCommits: number;
  refusal?: string;
  denials: number;
  deniedTool?: string;
  /** When the present run of transient failures began. */
  failingSince?: number;
  /** When a usage limit was met, if no work has been done since. */
  limitedSince?: number;
  circuit: Circuit;
}

export function freshCounters(circuit = CLOSED_CIRCUIT): LoopCounters {
  const runs = { claims: 0, idleClaims: 0, testLoops: 0, gutters: 0, weakenings: 0, failures: 0 };
  const ofBoxes = { attempts: 0, tried: [] };
  return { iterations: 0, testOnly: 0, ...ofBoxes, ...runs, checkTimeouts: 0, refusedCommits: 0, denials: 0, circuit };
}

export const onlyTotals = ({ iterations, testOnly }: LoopCounters): LoopCounters => ({
  ...freshCounters(),
  iterations,
  testOnly,
});

/** What went wrong with one box is not held against the next. To go back and forth between two gains nothing. */
export function forNextBox(counters: LoopCounters, focus: Box | undefined): LoopCounters {
  const { parked, tried } = counters;
  if (parked) return onlyTotals(counters);
  return focus && !tried.includes(focus.key) ? { ...counters, gutters: 0, circuit: CLOSED_CIRCUIT } : counters;
}

const inARow = (count: number, again: unknown): number => again ? count + 1 : 0;

/** By a full context, or by the end of its share of the budget. */
const wasCutShort = ({ contextFull, failure }: Outcome): boolean => contextFull || failure?.kind === "budget";

function errorOf(outcome: Outcome): ErrorDigest | undefined {
  const { failure, check } = outcome;
  if (hasFailed(outcome)) return digestError(failure!.message);
  if (check && !check.passed) return check.digest ?? digestError(check.output.trim() || `exit ${check.exitCode}`);
  const ownCheck = blocking(outcome.findings, "own_check").at(0);
  return ownCheck && digestError(ownCheck.output?.trim() || ownCheck.text);
}

export function advanceCounters(counters: LoopCounters, outcome: Outcome, policy: Policy): LoopCounters {
  const { markers, boxes, progress, ticked, denial } = outcome;
  if (!usesIteration(outcome)) {
    const transient = outcome.failure?.kind === "transient";
    const since = progress ? outcome.now : counters.failingSince ?? outcome.now;
    const limitedSince = progress ? undefined : counters.limitedSince;
    return {
      ...counters,
      limitedSince: outcome.failure?.kind === "usage_limit" ? limitedSince ?? outcome.now : limitedSince,
      failures: transient ? inARow(progress ? 0 : counters.failures, true) : 0,
      failingSince: transient ? since : undefined,
      circuit: progress ? advanceCircuit(counters.circuit, { progress, ticked: ticked > 0 }, policy) : counters.circuit,
    };
  }
  // An agent with nothing left to do but confirm its claim is not stalled, and one that failed is expected to say little.
  const confirming = markers.claim && !progress && outcome.step === "work" && !policy.continuous &&
    nothingStandsInTheWay(outcome);
  const outputBytes = outcome.failure ? undefined : outcome.outputBytes;
  const refusedCommit = boxes.open === 0 ? blocking(outcome.findings, "commit").at(0) : undefined;
  const refusal = refusedCommit && digestError(refusedCommit.output ?? "").signature;
  const reading = { progress, ticked: ticked > 0, error: errorOf(outcome), outputBytes };
  return {
    iterations: counters.iterations + 1,
    testOnly: counters.testOnly + Number(markers.testOnly === true),
    attempts: (outcome.focus?.key === counters.box ? counters.attempts : 0) + (wasCutShort(outcome) ? 0 : 1),
    box: outcome.focus?.key,
    tried: [...new Set([...progress ? [] : counters.tried, ...outcome.focus ? [outcome.focus.key] : []])],
    singly: counters.singly && ticked === 0,
    claims: inARow(counters.claims, markers.claim),
    idleClaims: inARow(counters.idleClaims, markers.claim && boxes.open > 0 && !ticked),
    testLoops: inARow(counters.testLoops, markers.testOnly && !ticked),
    gutters: inARow(counters.gutters, outcome.gutter && !ticked && !outcome.committed),
    weakenings: inARow(counters.weakenings, blocking(outcome.findings, "weakened").length > 0),
    failures: inARow(counters.failures, hasFailed(outcome)),
    checkTimeouts: inARow(counters.checkTimeouts, outcome.check?.timedOut && boxes.open === 0),
    refusedCommits: inARow(refusal === counters.refusal ? counters.refusedCommits : 0, refusedCommit),
    refusal,
    denials: inARow(denial?.tool === counters.deniedTool ? counters.denials : 0, denial),
    deniedTool: denial?.tool,
    circuit: confirming ? counters.circuit : advanceCircuit(counters.circuit, reading, policy),
  };
}
