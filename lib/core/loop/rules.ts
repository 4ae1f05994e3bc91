// The rules that say how the loop goes on after an iteration.
import { formatDuration, MINUTE } from "../text/duration.ts";
import { plural, quoteSome, tellSome } from "../text/format.ts";
import { oneLine } from "../text/plain_text.ts";
import { backoff } from "./backoff.ts";
import type { Circuit } from "./circuit.ts";
import type { LoopCounters } from "./counters.ts";
import { nothingStandsInTheWay, success } from "./done.ts";
import { blocking, type Finding, itemsOf } from "./finding.ts";
import { endedWell, hasFailed, type Outcome, type WorkStatus } from "./outcome.ts";
import type { Policy } from "./policy.ts";
import { stopAfterTurn } from "./postponing.ts";
import { type Stop, stop } from "./stop.ts";

export type Move =
  /** A retry is the same iteration again. */
  | { next: "continue" | "retry"; waitMs: number; switchAgent?: boolean }
  /** Whether to wait for a usage limit. A no gives `otherwise`, and so does silence if the reset is after `latestReset`. */
  | { next: "ask"; otherwise: Stop; latestReset: number }
  | { next: "stop"; stop: Stop };

/** With another agent at hand, an outage is not waited out for the whole of `retryFor`. */
const RETRY_BEFORE_FALLBACK = 10 * MINUTE;

export type Rule = (outcome: Outcome, counters: LoopCounters, policy: Policy) => Move | Stop | false | undefined;

export const isLastIteration = (counters: LoopCounters, { once, maxIterations }: Policy): boolean =>
  once || (maxIterations > 0 && counters.iterations >= maxIterations);

export const droppedStop = (dropped: Finding[]): Stop => stop("criteria_dropped", quoteSome(itemsOf(dropped), 10));

export const weakenedStop = (weakened: string[]): Stop => stop("tests_weakened", tellSome(weakened));

function whatIsLeft({ boxes, findings }: WorkStatus, otherwise = "the work is not finished"): string {
  if (boxes.open > 0) return `${plural(boxes.open, "box is", "boxes are")} still open`;
  return blocking(findings)[0]?.text ?? otherwise;
}

const done: Rule = (outcome, counters, policy) => {
  if (outcome.step !== "work" || policy.continuous || !nothingStandsInTheWay(outcome)) return false;
  const hasBoxes = outcome.boxes.total > 0 && !outcome.onlyDiary;
  // A plan that launches agents with nothing open has other work in mind, and a failed agent has not done it.
  const mustRunWell = hasBoxes ? !policy.checkFirst && !outcome.ticked : policy.claimsToFinish === 0;
  if (mustRunWell && !endedWell(outcome)) return false;
  // Only ticked boxes outrank an agent that says it is stuck.
  if ((mustRunWell || !hasBoxes) && (outcome.markers.blocked !== undefined || outcome.markers.gutter)) return false;
  return (hasBoxes || counters.claims >= policy.claimsToFinish) && success(outcome);
};

/** Going on would have the script begin work on boxes that nobody has reviewed. */
const planCutShort: Rule = ({ step, failure, ending, progress, boxes: { open } }, _counters, { continuous }) =>
  step === "generate" && !continuous && progress && open > 0 &&
  (failure ? failure.kind !== "fatal" : ending === "rotated") &&
  stop("review", `${plural(open, "box is", "boxes are")} open, and the agent was cut short while it planned.`);

const agentFailed: Rule = ({ failure, hasFallback, now, jitter }, counters, policy) => {
  switch (failure?.kind) {
    case "fatal":
      return stop("agent_error", failure.message, failure.fix ? { advice: failure.fix } : {});
    case "usage_limit": {
      if (hasFallback || policy.onLimit === "wait") return { next: "retry", waitMs: 0 };
      const otherwise = stop("api_5hour_limit", failure.message);
      const latestReset = (counters.limitedSince ?? now) + policy.retryFor;
      return policy.onLimit === "ask" ? { next: "ask", otherwise, latestReset } : otherwise;
    }
    case "transient": {
      const limit = hasFallback ? Math.min(policy.retryFor, RETRY_BEFORE_FALLBACK) : policy.retryFor;
      if (now - counters.failingSince! < limit) {
        return { next: "retry", waitMs: backoff(counters.failures, jitter, policy) };
      }
      if (hasFallback) return { next: "retry", waitMs: 0, switchAgent: true };
      const detail = `after ${formatDuration(limit)} of retries: ${failure.message}`;
      return failure.fix ? stop("agent_error", detail, { advice: failure.fix }) : stop("api_unavailable", detail);
    }
    case "lost_session":
    case "no_json":
      return { next: "retry", waitMs: 0 };
    default:
      return false;
  }
};

const overBudget: Rule = ({ overBudget }) => overBudget;

const boxesDropped: Rule = ({ findings }, counters, policy) => {
  const dropped = blocking(findings, "dropped");
  const noChanceLeft = dropped.some(({ chanceUsed }) => chanceUsed) || isLastIteration(counters, policy);
  return dropped.length > 0 && noChanceLeft && droppedStop(dropped);
};

/** Only once nothing else is left to do, so that other boxes go on meanwhile. */
const testsWeakened: Rule = (outcome, counters, policy) =>
  counters.weakenings > (isLastIteration(counters, policy) ? 0 : 1) &&
  nothingStandsInTheWay({ ...outcome, findings: outcome.findings.filter(({ source }) => source !== "weakened") }) &&
  weakenedStop(itemsOf(blocking(outcome.findings, "weakened")));

const MOST_REJECTIONS = 3;

const keepsBeingRejected: Rule = ({ findings, focus }) => {
  const last = findings.find(({ rejections = 0, box }) =>
    rejections >= MOST_REJECTIONS && (!focus || box === focus.key)
  );
  return last && stop("gutter", `${plural(last.rejections!, "time")} over, ${last.text}`);
};

const blocked: Rule = ({ markers }) => markers.blocked !== undefined && stop("needs_person", markers.blocked);

const generated: Rule = (outcome, _counters, { continuous }) => {
  if (outcome.step !== "generate" || outcome.failure || outcome.ending === "rotated") return false;
  if (outcome.boxes.open === 0) return stop("no_tasks", "the agent wrote no open box.");
  return !continuous && stop("review", `${plural(outcome.boxes.open, "box is", "boxes are")} open.`);
};

const isStuck: Rule = ({ markers, gutter, progress, hasFallback, tenure }, counters, policy) => {
  const stuck = markers.gutter || (gutter !== undefined && (!progress || counters.gutters >= 2));
  if (!stuck) return false;
  // With no box to hand over, the fallback gets the rest of the run.
  if (hasFallback && !tenure && !isLastIteration(counters, policy)) {
    return { next: "continue", waitMs: 0, switchAgent: true };
  }
  return stop("gutter", `${gutter ?? "it said so itself"}.`);
};

const keepsClaiming: Rule = (outcome, { idleClaims }, policy) =>
  idleClaims >= policy.maxDoneSignals && stop("completion_signals", `${whatIsLeft(outcome)}.`);

const onlyTesting: Rule = (outcome, { testLoops }, policy) => {
  if (policy.maxTestLoops === 0 || testLoops < policy.maxTestLoops) return false;
  const loops = `${testLoops} test-only iterations in a row`;
  if (!outcome.hasCheck || !nothingStandsInTheWay(outcome)) {
    return stop("test_saturation", `${loops}, and ${whatIsLeft(outcome)}.`);
  }
  const { exitCode, status, headline, advice } = success(outcome);
  return stop("test_saturation", `${loops}; \`${outcome.check!.command}\` passed.`, {
    exitCode,
    status,
    headline,
    advice,
  });
};

export function circuitStop({ reason, sameErrors }: Circuit, { lastingCircuit, sameErrorThreshold }: Policy): Stop {
  const failing = sameErrors >= sameErrorThreshold;
  const then = lastingCircuit ? "run `ralph --reset-circuit`" : "`ralph resume`";
  const advice = `See \`ralph logs${failing ? " --errors" : ""}\`, fix the cause, then ${then}.`;
  return stop("stagnation_detected", `${reason}.`, failing || lastingCircuit ? { advice } : {});
}

/** One agent gets to look for a test that hangs. If that is not the cause, more agents cannot help. */
const checkTooSlow: Rule = ({ check }, { checkTimeouts }) =>
  checkTimeouts >= 2 && stop("check_timed_out", `twice in a row, \`${check!.command}\` ran past --check-timeout.`);

/** A box may be about to create the check. With none left, one agent gets to. */
const checkCannotStart: Rule = ({ check, boxes, ticked, step }, { claims }) =>
  check?.cannotStart !== undefined && step === "work" && boxes.open === 0 && (boxes.total > 0 ? !ticked : claims > 1) &&
  stop("stagnation_detected", `\`${check.command}\`: ${check.cannotStart}`, {
    headline: "The check cannot start",
    advice: "Correct test_command or --check, or install what it needs, then `ralph resume`.",
  });

/** Two agents get to fix what a hook objects to. A cause that outlasts them, such as a stale lock, is not in the work. */
const commitKeepsFailing: Rule = ({ findings }, { refusedCommits }) =>
  refusedCommits >= 3 &&
  stop("stagnation_detected", oneLine(blocking(findings, "commit")[0].output ?? "", 600), {
    headline: "git refuses the commit",
    advice: "The work is in your files. Fix that, then `ralph resume`.",
  });

const circuitOpen: Rule = (outcome, { circuit }, policy) => {
  if (circuit.state !== "OPEN") return false;
  const end = circuitStop(circuit, policy);
  const isTimeout = outcome.ending === "timeout" || outcome.ending === "idle";
  const cause = isTimeout
    ? "was stopped for taking too long."
    : hasFailed(outcome) && `failed: ${outcome.failure!.message}`;
  return cause && circuit.sameErrors < policy.sameErrorThreshold
    ? { ...end, detail: `${end.detail} The last ${cause}` }
    : end;
};

const ranOnce: Rule = (outcome, _counters, { once }) => {
  if (!once) return false;
  if (hasFailed(outcome)) return stop("iteration_failed", outcome.failure!.message);
  if (outcome.ending === "timeout" || outcome.ending === "idle") return stop("iteration_failed", "it timed out.");
  return stop("iteration_done", `${whatIsLeft(outcome)}.`);
};

const unclaimed = ({ claimsToFinish }: Policy): string | undefined =>
  claimsToFinish > 0 ? "the agent has not said <ralph>COMPLETE</ralph>" : undefined;

const outOfAttempts: Rule = (outcome, { attempts, iterations }, policy) =>
  policy.attempts > 0 && attempts >= policy.attempts && !outcome.findings.some(({ rejections }) => rejections) &&
  stop("max_iterations", `after ${plural(iterations, "iteration")}, ${whatIsLeft(outcome, unclaimed(policy))}.`);

const neverTicks: Rule = (outcome, counters, policy) => stopAfterTurn(outcome, isLastIteration(counters, policy));

/** The cap is on the whole loop, whichever box it is at. */
export function outOfIterations(status: WorkStatus, counters: LoopCounters, policy: Policy): Stop | false {
  const detail = `after ${plural(counters.iterations, "iteration")}, ${whatIsLeft(status)}.`;
  return isLastIteration(counters, policy) && stop("max_iterations", detail, { scope: "folder" });
}

/** The first rule that applies decides. */
export const RULES: Rule[] = [
  done,
  planCutShort,
  agentFailed,
  overBudget,
  boxesDropped,
  testsWeakened,
  blocked,
  keepsBeingRejected,
  generated,
  isStuck,
  keepsClaiming,
  onlyTesting,
  checkTooSlow,
  checkCannotStart,
  commitKeepsFailing,
  circuitOpen,
  ranOnce,
  outOfAttempts,
  neverTicks,
  outOfIterations,
];

/** For one agent beside the loop, whose end says nothing of the task. */
export const SIDE_RULES: Rule[] = [agentFailed, overBudget, blocked, isStuck, ranOnce];
