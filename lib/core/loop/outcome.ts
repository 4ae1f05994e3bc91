import type { ErrorDigest } from "../checks/error_signature.ts";
import type { Refusal } from "../checks/refused_write.ts";
import type { Failure } from "../stream/agent_event.ts";
import type { Markers } from "../stream/claims.ts";
import type { Ending } from "../stream/deadlines.ts";
import type { Box, Tally } from "../tasks/box.ts";
import type { Finding } from "./finding.ts";
import type { Proof } from "./proof.ts";
import type { Stop } from "./stop.ts";

/** How a box stands that an iteration has just left open. */
export interface Turn {
  /** In a row, this iteration included. */
  iterationsWithoutTick: number;
  isPostponed: boolean;
  /** Another box could be started now, or once the check passes. */
  hasOtherReady: boolean;
}

/** How the present agent has fared with the box that it was given, this iteration included. */
export interface Tenure {
  box: Box;
  /** This iteration ended with a tick reopened, held or rejected. */
  hasFailedTick: boolean;
  failedTicks: number;
  iterationsWithoutTick: number;
  /** The box is open, and an agent that has not been stuck on it could take it. */
  hasNextAgent: boolean;
}

export interface CheckResult extends Refusal {
  command: string;
  passed: boolean;
  /** Null when it was timed out or killed. */
  exitCode: number | null;
  timedOut?: boolean;
  /** The line which says that there is no such command, script or target. */
  cannotStart?: string;
  /** It failed, and passed when it was run again on the same files. */
  flaky?: boolean;
  /** It fails on the files as they are. This result is of a copy without the changes to these, which are no agent's. */
  without?: string[];
  /** What it printed, or an excerpt. */
  output: string;
  /** Of the whole output, where a failed check has only an excerpt. */
  digest?: ErrorDigest;
  ms: number;
}

export interface Denial {
  tool: string;
  call: string;
  fix?: string;
}

/** What ralph saw of one agent process. */
export interface IterationResult {
  ending: Ending;
  failure?: Failure;
  markers: Markers;
  /** The first sign that the agent went round in circles. */
  gutter?: string;
  /** Its context reached the warning, so the next agent gets a hand-over. */
  contextFull: boolean;
  outputBytes: number;
  /** Its last message in its own words. */
  text?: string;
  /** The end of the last message that says more than a marker. */
  summary?: string;
  /** What it added to the progress notes. */
  note?: string;
  contextTokens?: number;
  /** The last files that it reported writing. */
  written: string[];
  lastFailedCommand?: string;
  /** It used a tool, or gave a marker, before it ended. */
  acted?: boolean;
  /** Where the sandbox last refused it a write. */
  refusedFolder?: string;
  /** The last tool call that it was not allowed. */
  denial?: Denial;
}

/** How the work stands, by ralph's own look at it. */
export interface WorkStatus {
  boxes: Tally;
  /** The task had no box, and agents have written only ticked ones. Those prove nothing. */
  onlyDiary?: boolean;
  findings: Finding[];
  /** What each ticked box stands on. */
  proofs?: Proof[];
  /** The check's result on the files as they are, if it has run on them. */
  check?: CheckResult;
  /** The work is not done until the check has passed. */
  hasCheck: boolean;
}

/** What one iteration did to the files. */
export interface FileChanges {
  /** The open boxes that it closed. */
  ticked: number;
  committed: boolean;
  /** A tick, a new open box, or content that the run has not seen before, outside notes and ralph's own files. */
  progress: boolean;
  /** Progress other than a tick, and so whether or not its ticks stand. */
  advanced?: boolean;
  /** Where HEAD was before it. */
  base?: string;
}

/** What was observed of one launch. Nothing of it has been verified or credited. */
export interface Changes extends IterationResult, FileChanges {
  iteration: number;
  step: "work" | "generate";
}

/** How the run stands at the moment of a decision. */
export interface RunStatus {
  /** Set when the run's cost or time is spent. */
  overBudget?: Stop;
  /** Another agent can take over. */
  hasFallback: boolean;
  now: number;
  /** From 0 to 1. */
  jitter: number;
}

/** All the facts after one launch. */
export interface Outcome extends Changes, WorkStatus, RunStatus {
  /** Where it was given boxes: the first of them that is still open, or else the first. */
  focus?: Box;
  /** How long the focus has been at it, where it is still open. */
  turn?: Turn;
  /** Set wherever a box was given, to a job too. */
  tenure?: Tenure;
  /** More than one of the given boxes is open, so it is not known which is the stuck one. */
  isBatch?: boolean;
}

/** A launch that failed for reasons outside the work uses no iteration. */
export const usesIteration = ({ failure }: Pick<IterationResult, "failure">): boolean =>
  !failure || !["transient", "usage_limit", "lost_session", "no_json"].includes(failure.kind);

/** A full context and a spent share of the budget end a turn, but nothing went wrong. */
export const hasFailed = ({ failure }: IterationResult): boolean =>
  failure !== undefined && failure.kind !== "overflow" && failure.kind !== "budget";

/** False for a launch that will be tried again, or failed before it did anything. Its prompt has gone unread. */
export const gotToWork = (result: IterationResult): boolean =>
  !hasFailed(result) || (result.failure?.kind === "other" && result.acted === true);

/** Whether the agent came to its own end. Otherwise it may have been in the middle of an edit. */
export const endedWell = ({ ending, failure }: IterationResult): boolean =>
  !failure && (ending === "exited" || ending === "lingered");
