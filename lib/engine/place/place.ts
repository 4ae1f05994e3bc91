import type { Candidate } from "../../core/judge/candidate.ts";
import type { CheckResult } from "../../core/loop/outcome.ts";
import type { Policy } from "../../core/loop/policy.ts";
import type { Grounds } from "../../core/loop/proof.ts";
import type { Emit } from "../../core/record/run_event.ts";
import type { Markers } from "../../core/stream/claims.ts";
import type { Box, BoxKey } from "../../core/tasks/box.ts";
import type { Versions } from "../checkpoint/reversal.ts";
import type { BoxChange } from "../workspace/box_files.ts";
import type { Observed } from "../workspace/workspace.ts";

/** Work that a place hands in. `change` is missing outside a git repository. */
export interface Proposal {
  candidate: Omit<Candidate, "disputedTests" | "mayChangeTests">;
  change?: BoxChange;
}

/** A plan as it is written, for quoting its boxes. `path` starts at the project. */
export interface WrittenPlan {
  path: string;
  bytes: Uint8Array;
  boxes: Box[];
}

/** Runs the check on the files as they are, and says whether it passes. */
export type CheckPasses = () => Promise<boolean>;

/** Where agents work: the user's checkout, or a worktree of ralph's. The loop knows no more of either than this. */
export interface Place {
  /** The boxes that work here may close, as they stand. */
  readonly boxes: Box[];
  /** The boxes whose ticks are still to be judged. */
  readonly pending: Box[];
  /** The boxes whose ticks wait for the check to pass again. */
  readonly held: Box[];
  /** The box whose work has turned the check red. */
  readonly breaker: Box | undefined;
  /** The boxes that an agent could be given now, the first one first. */
  ready(policy: Policy): Box[];
  plan(): WrittenPlan;

  /** Called once the files have their checkpoint, and before the agent starts. */
  begin(iteration: number, given: Box[], policy: Policy, emit: Emit): void;
  /** Called right after that, to restore what was set aside of these boxes' work. Returns what the agent is to hear. */
  bringBack(given: Box[], emit: Emit): Promise<string[]>;
  /** Called once the agent has ended and what it destroyed is back, and before anything is judged. Returns its part. */
  end(observed: Observed, markers: Markers, emit: Emit): Promise<Observed>;

  /** The work that waits for a verdict, if there is any. It changes neither the files nor the record. */
  propose(policy: Policy): Promise<Proposal | undefined>;
  /** The proposal's ticks stand, on these grounds. */
  accept(proposal: Proposal, grounds: Map<BoxKey, Grounds>, emit: Emit): Promise<void>;
  /** Takes these boxes' ticks away. Their work stays. */
  reopen(boxes: Box[]): Promise<void>;
  /** The changes here that are no agent's, and may be why the check fails. */
  othersChanges(): Promise<Versions[]>;
  /** Called with each result of the check. `markers` are those of the agent that has just ended, if one has. */
  followCheck(check: CheckResult, markers: Markers, emit: Emit): Promise<void>;
  /** Takes a parked box's work out of the way of the other boxes. */
  setAside(checkPasses: CheckPasses, emit: Emit): Promise<void>;
}
