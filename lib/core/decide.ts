import { backoff } from "./backoff.ts";
import { type Circuit, CLOSED_CIRCUIT } from "./circuit.ts";
import { nothingStandsInTheWay, success } from "./done.ts";
import type { Dropped } from "./dropped.ts";
import { formatDuration, MINUTE } from "./duration.ts";
import { plural, quoteSome, tellSome } from "./format.ts";
import { type Memory, remember } from "./memory.ts";
import { endedWell, hasFailed, type IterationResult, type Outcome, type Standing } from "./outcome.ts";
import type { Policy } from "./policy.ts";
import { isDone, type Stop, stop, type StopReason } from "./stop.ts";

export type Decision =
  /** A retry is the same iteration again. */
  | { next: "continue" | "retry"; waitMs: number; switchAgent?: boolean }
  /** Whether to wait for a usage limit: a no gives `otherwise`. */
  | { next: "ask"; otherwise: Stop }
  | { next: "stop"; stop: Stop };

/** With another agent at hand, an outage is not waited out for the whole of `retryFor`. */
const RETRY_BEFORE_FALLBACK = 10 * MINUTE;

type Rule = (outcome: Outcome, memory: Memory, policy: Policy) => Decision | Stop | false | undefined;

const isLastIteration = (memory: Memory, { once, maxIterations }: Policy): boolean =>
  once || (maxIterations > 0 && memory.iterations >= maxIterations);

export const droppedStop = (dropped: Dropped[]): Stop =>
  stop("criteria_dropped", quoteSome(dropped.map(({ box }) => box.description), 10));

function whatIsLeft({ boxes, check, objection }: Standing): string {
  if (boxes.open > 0) return `${plural(boxes.open, "box is", "boxes are")} still open`;
  if (check && !check.passed) return `\`${check.command}\` fails`;
  return objection ?? "the work is not finished";
}

const interrupted: Rule = ({ interrupt }) => interrupt;

const branchChanged: Rule = ({ branchChanged }) => branchChanged !== undefined && stop("branch_changed", branchChanged);

const done: Rule = (outcome, memory, policy) => {
  if (outcome.step !== "work" || policy.continuous || !nothingStandsInTheWay(outcome, policy)) return false;
  const hasBoxes = outcome.boxes.total > 0 && !outcome.onlyDiary;
  // A plan that launches agents with nothing open has other work in mind, and a failed agent has not done it.
  const mustRunWell = hasBoxes ? !policy.checkFirst && !outcome.ticked : policy.claimsToFinish === 0;
  if (mustRunWell && !endedWell(outcome)) return false;
  // Only ticked boxes outrank an agent that says it is stuck.
  if ((mustRunWell || !hasBoxes) && (outcome.signals.blocked !== undefined || outcome.signals.gutter)) return false;
  return (hasBoxes || memory.claims >= policy.claimsToFinish) && success(outcome);
};

/** Going on would have the script begin work on boxes that nobody has reviewed. */
const planCutShort: Rule = ({ step, failure, ending, progress, boxes: { open } }, _memory, { continuous }) =>
  step === "generate" && !continuous && progress && open > 0 &&
  (failure ? failure.kind !== "fatal" : ending === "rotated") &&
  stop("review", `${plural(open, "box is", "boxes are")} open, and the agent was cut short while it planned.`);

const agentFailed: Rule = ({ failure, hasFallback, now, jitter }, memory, policy) => {
  switch (failure?.kind) {
    case "fatal":
      return stop("agent_error", failure.message, failure.fix ? { advice: failure.fix } : {});
    case "usage_limit": {
      if (hasFallback || policy.onLimit === "wait") return { next: "retry", waitMs: 0 };
      const otherwise = stop("api_5hour_limit", failure.message);
      return policy.onLimit === "ask" ? { next: "ask", otherwise } : otherwise;
    }
    case "transient": {
      const limit = hasFallback ? Math.min(policy.retryFor, RETRY_BEFORE_FALLBACK) : policy.retryFor;
      if (now - memory.failingSince! < limit) {
        return { next: "retry", waitMs: backoff(memory.failures, jitter, policy) };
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

const boxesDropped: Rule = ({ dropped }, memory, policy) => {
  const blocking = dropped.filter(({ blocks }) => blocks);
  const noChanceLeft = blocking.some(({ chanceUsed }) => chanceUsed) || isLastIteration(memory, policy);
  return blocking.length > 0 && noChanceLeft && droppedStop(blocking);
};

const testsWeakened: Rule = (outcome, memory, policy) =>
  policy.strict && memory.weakenings > 0 && nothingStandsInTheWay(outcome, { strict: false }) &&
  (memory.weakenings > 1 || isLastIteration(memory, policy)) &&
  stop("tests_weakened", tellSome(outcome.weakened));

const blocked: Rule = ({ signals }) => signals.blocked !== undefined && stop("needs_person", signals.blocked);

const generated: Rule = (outcome, _memory, { continuous }) => {
  if (outcome.step !== "generate" || outcome.failure || outcome.ending === "rotated") return false;
  if (outcome.boxes.open === 0) return stop("no_tasks", "the agent wrote no open box.");
  return !continuous && stop("review", `${plural(outcome.boxes.open, "box is", "boxes are")} open.`);
};

const inTheGutter: Rule = ({ signals, gutter, progress, hasFallback }, memory, policy) => {
  const stuck = signals.gutter || (gutter !== undefined && (!progress || memory.gutters >= 2));
  if (!stuck) return false;
  if (hasFallback && !isLastIteration(memory, policy)) return { next: "continue", waitMs: 0, switchAgent: true };
  return stop("gutter", `${gutter ?? "it said so itself"}.`);
};

const keepsClaiming: Rule = (outcome, { idleClaims }, policy) =>
  idleClaims >= policy.maxDoneSignals && stop("completion_signals", `${whatIsLeft(outcome)}.`);

const onlyTesting: Rule = (outcome, { testLoops }, policy) => {
  if (policy.maxTestLoops === 0 || testLoops < policy.maxTestLoops) return false;
  const loops = `${testLoops} test-only iterations in a row`;
  if (!outcome.hasCheck || !nothingStandsInTheWay(outcome, policy)) {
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

function circuitStop({ reason, sameErrors }: Circuit, { lastingCircuit, sameErrorThreshold }: Policy): Stop {
  const failing = sameErrors >= sameErrorThreshold;
  const then = lastingCircuit ? "run `ralph --reset-circuit`" : "run it again";
  const advice = `See \`ralph logs${failing ? " --errors" : ""}\`, mend the cause, then ${then}.`;
  return stop("stagnation_detected", `${reason}.`, failing || lastingCircuit ? { advice } : {});
}

/** One agent gets to look for a test that hangs. If that is not the cause, more agents cannot help. */
const checkTooSlow: Rule = ({ check }, { checkTimeouts }) =>
  checkTimeouts >= 2 && stop("check_timed_out", `twice in a row, \`${check!.command}\` ran past --check-timeout.`);

const circuitOpen: Rule = (_outcome, { circuit }, policy) => circuit.state === "OPEN" && circuitStop(circuit, policy);

const ranOnce: Rule = (outcome, _memory, { once }) => {
  if (!once) return false;
  if (hasFailed(outcome)) return stop("iteration_failed", outcome.failure!.message);
  if (outcome.ending === "timeout" || outcome.ending === "idle") return stop("iteration_failed", "it timed out.");
  return stop("iteration_done", `${whatIsLeft(outcome)}.`);
};

const outOfIterations: Rule = (outcome, memory, policy) => {
  const outOfAttempts = policy.attempts > 0 && memory.attempts >= policy.attempts;
  return (outOfAttempts || isLastIteration(memory, policy)) &&
    stop("max_iterations", `after ${plural(memory.iterations, "iteration")}, ${whatIsLeft(outcome)}.`);
};

/** The first rule that applies decides. */
const RULES: Rule[] = [
  interrupted,
  branchChanged,
  done,
  planCutShort,
  agentFailed,
  overBudget,
  boxesDropped,
  testsWeakened,
  blocked,
  generated,
  inTheGutter,
  keepsClaiming,
  onlyTesting,
  checkTooSlow,
  circuitOpen,
  ranOnce,
  outOfIterations,
];

const STALLS: StopReason[] = ["stagnation_detected", "max_iterations", "completion_signals", "gutter"];

/** A tool that is denied time after time is the likely cause of a stall. */
function namingDenial(end: Stop, { denial }: Outcome, { denials }: Memory): Stop {
  if (!denial || denials < 2 || !STALLS.includes(end.reason)) return end;
  const detail = `${end.detail} ${denial.tool} was denied in the last ${denials} iterations: ${denial.call}.`;
  return { ...end, detail, advice: [denial.fix, end.advice].filter(Boolean).join(" ") };
}

export function decide(before: Memory, outcome: Outcome, policy: Policy): [Memory, Decision] {
  const memory = remember(before, outcome, policy);
  for (const rule of RULES) {
    const verdict = rule(outcome, memory, policy);
    if (!verdict) continue;
    if ("next" in verdict) {
      const forNewAgent = { ...memory, gutters: 0, failures: 0, failingSince: undefined, circuit: CLOSED_CIRCUIT };
      return ["switchAgent" in verdict ? forNewAgent : memory, verdict];
    }
    const end = namingDenial(verdict, outcome, memory);
    return [isDone(end) ? { ...memory, circuit: CLOSED_CIRCUIT } : memory, { next: "stop", stop: end }];
  }
  const waitMs = memory.failures > 0 ? backoff(memory.failures, outcome.jitter, policy) : 0;
  return [memory, { next: "continue", waitMs }];
}

/** Whether the run is over before any agent starts. */
export function decideAtStart(standing: Standing, circuit: Circuit, policy: Policy): Stop | undefined {
  if (policy.checkFirst && standing.boxes.total > 0 && !standing.onlyDiary && nothingStandsInTheWay(standing, policy)) {
    return success(standing);
  }
  const lost = standing.dropped.filter(({ blocks, chanceUsed }) => blocks && chanceUsed);
  if (lost.length > 0) return droppedStop(lost);
  if (circuit.state !== "OPEN") return undefined;
  return { ...circuitStop(circuit, policy), headline: "No progress in an earlier run" };
}

/** The check can take minutes, so it runs only when its result could matter. */
export function needsCheck({ boxes }: Standing, { signals }: IterationResult, policy: Policy): boolean {
  if (policy.checkEach || signals.claim) return true;
  return boxes.open === 0 && (boxes.total > 0 || policy.claimsToFinish === 0 || signals.testOnly === true);
}
