import { isOpen, type Tally } from "../tasks/box.ts";
import { backoff } from "./backoff.ts";
import { CLOSED_CIRCUIT } from "./circuit.ts";
import { advanceCounters, forNextBox, type LoopCounters, onlyTotals } from "./counters.ts";
import { nothingStandsInTheWay, success } from "./done.ts";
import { reasonToEscalate } from "./escalation.ts";
import { blocking } from "./finding.ts";
import { type Changes, type Outcome, usesIteration, type WorkStatus } from "./outcome.ts";
import { parkingFor } from "./parking.ts";
import type { Policy } from "./policy.ts";
import { isToBePostponed } from "./postponing.ts";
import { namingCause } from "./stall_cause.ts";
import { isDone, type Stop } from "./stop.ts";
import { circuitStop, droppedStop, isLastIteration, type Move, outOfIterations, type Rule, RULES } from "./rules.ts";

export type Effect = "commit" | "escalate" | "park" | "postpone" | "push" | "switchAgent";

/** The effects come first, in their order. */
export type Decision = Move & { effects: Effect[]; parked?: Stop; whyEscalated?: string };

function effectsOf(outcome: Outcome, move: Move): Effect[] {
  const push: Effect[] = usesIteration(outcome) || outcome.progress ? ["push"] : [];
  return "switchAgent" in move ? ["commit", ...push, "switchAgent"] : ["commit", ...push];
}

function firstMove(rules: Rule[], outcome: Outcome, counters: LoopCounters, policy: Policy): Move {
  for (const rule of rules) {
    const verdict = rule(outcome, counters, policy);
    if (!verdict) continue;
    if ("next" in verdict) return verdict;
    // An agent that has closed its box was stuck on something that it was not given.
    if (outcome.focus && !isOpen(outcome.focus) && parkingFor(verdict)) continue;
    return { next: "stop", stop: namingCause(verdict, outcome, counters) };
  }
  return { next: "continue", waitMs: counters.failures > 0 ? backoff(counters.failures, outcome.jitter, policy) : 0 };
}

/** Hands the box to the next agent in place of `move`, if there is reason to. */
function escalation(outcome: Outcome, move: Move): Decision | undefined {
  const parking = move.next === "stop" ? parkingFor(move.stop) : undefined;
  const whyEscalated = parking || move.next === "continue" ? reasonToEscalate(outcome, parking) : undefined;
  if (whyEscalated === undefined) return undefined;
  const postponing: Effect[] = isToBePostponed(outcome) ? ["postpone"] : [];
  return {
    next: "continue",
    waitMs: 0,
    effects: [...effectsOf(outcome, move), ...postponing, "escalate"],
    whyEscalated,
  };
}

export function decide(
  before: LoopCounters,
  outcome: Outcome,
  policy: Policy,
  rules = RULES,
): [LoopCounters, Decision] {
  const counters = advanceCounters(forNextBox(before, outcome.focus), outcome, policy);
  const move = firstMove(rules, outcome, counters, policy);
  const parked = move.next === "stop" && outcome.focus && parkingFor(move.stop);
  if (parked && outcome.isBatch && !isLastIteration(counters, policy)) {
    return [{ ...onlyTotals(counters), singly: true }, {
      next: "continue",
      waitMs: 0,
      effects: effectsOf(outcome, move),
    }];
  }
  const escalated = isLastIteration(counters, policy) ? undefined : escalation(outcome, move);
  if (escalated) return [{ ...onlyTotals(counters), singly: true }, escalated];
  if (parked) {
    const effects: Effect[] = ["park", ...effectsOf(outcome, move)];
    const next = policy.once ? move : { next: "continue" as const, waitMs: 0 };
    return [{ ...counters, parked }, { ...next, effects, parked }];
  }
  if ("switchAgent" in move) Object.assign(counters, { gutters: 0, failures: 0, failingSince: undefined });
  const startsAfresh = "switchAgent" in move || (move.next === "stop" && isDone(move.stop));
  const effects = effectsOf(outcome, move);
  if (move.next === "continue" && isToBePostponed(outcome)) effects.push("postpone");
  return [startsAfresh ? { ...counters, circuit: CLOSED_CIRCUIT } : counters, { ...move, effects }];
}

/** Whether the loop is over before the next agent starts. */
export function decideAtStart(status: WorkStatus, counters: LoopCounters, policy: Policy): Stop | undefined {
  if (policy.checkFirst && status.boxes.total > 0 && !status.onlyDiary && nothingStandsInTheWay(status)) {
    return success(status);
  }
  const lost = blocking(status.findings, "dropped").filter(({ chanceUsed }) => chanceUsed);
  if (lost.length > 0) return droppedStop(lost);
  if (counters.parked || counters.circuit.state !== "OPEN") return undefined;
  return { ...circuitStop(counters.circuit, policy), headline: "No progress in an earlier run" };
}

/** Whether a loop that has just parked a box, and has another that is ready, is over all the same. */
export function decideAfterParking(status: WorkStatus, counters: LoopCounters, policy: Policy): Stop | undefined {
  return (counters.parked && outOfIterations(status, counters, policy)) || undefined;
}

/** With --no-check-each, the check runs only when the work may be done, or may be stuck. */
export function needsCheck(boxes: Tally, changes: Changes, policy: Policy): boolean {
  const { markers, ticked, progress } = changes;
  if (markers.claim || (progress && ticked === 0 && usesIteration(changes))) return true;
  return boxes.open === 0 && (boxes.total > 0 || policy.claimsToFinish === 0 || markers.testOnly === true);
}
