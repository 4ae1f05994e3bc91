import type { IterationResult } from "../../core/loop/outcome.ts";
import type { Policy } from "../../core/loop/policy.ts";
import type { Box } from "../../core/tasks/box.ts";
import type { InstalledAgent } from "../../store/agent_choice.ts";
import type { Settings } from "../../store/settings_table.ts";
import type { StepOptions } from "../agent/run_agent.ts";
import type { Run } from "../run/run.ts";
import type { Verifier } from "../verifiers/verifier.ts";
import type { BoxHistory } from "../workspace/box_history.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** `work` is to close boxes, and `generate` to write them. */
export interface AgentStep {
  kind: "work" | "generate";
  prompt: string;
  /** The prompt's last part, which follows ralph's notes. */
  closing?: string;
  options?: StepOptions;
}

export type Step = AgentStep | { kind: "halt"; reason: string };

export interface PlanState {
  /** The iteration about to run, counted from 1 in this loop. A retry has the same number. */
  iteration: number;
  /** The boxes that count, as they stand, and those that this iteration is given. */
  boxes: Box[];
  given: Box[];
  history: BoxHistory;
  check?: string;
  checkPassed?: boolean;
  /** The given box was ticked and broke the check, so the only job is to fix that. */
  isHeld?: boolean;
  hasUncommittedChanges: boolean;
}

/** What to ask of the agent next. The engine does the rest, the same for every plan. */
export type Plan = (state: PlanState) => Step | Promise<Step>;

/** Who will do one step. */
export interface Launch {
  name: string;
  model?: string;
  /** Missing where it is not one of the pool's. */
  agent?: InstalledAgent;
  run(prompt: string): Promise<IterationResult>;
}

export type Worker = (run: Run, work: Work, step: AgentStep, box?: Box) => Launch;

/** All that one loop is given. */
export interface Work {
  plan: Plan;
  worker: Worker;
  verifiers: Verifier[];
  policy: Policy & Settings;
  workspace: Workspace;
  /** Names its events, where they are not those of the run as a whole. */
  job?: string;
  /** That of the run's boxes, wherever this loop works. */
  history: BoxHistory;
  /** For a job: the one box that it works on, which its own folder does not track. */
  box?: Box;
  /** Names the events of the iterations that work on a box. */
  jobFor?(box: Box): string;
}
