import type { IterationResult } from "../../core/loop/outcome.ts";
import type { Policy } from "../../core/loop/policy.ts";
import type { Stop } from "../../core/loop/stop.ts";
import type { Box, BoxKey } from "../../core/tasks/box.ts";
import type { InstalledAgent } from "../../store/agent_choice.ts";
import type { Settings } from "../../store/settings_table.ts";
import type { StepOptions } from "../agent/run_agent.ts";
import type { Run } from "../run/run.ts";
import type { Verifier } from "../verifiers/verifier.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** `work` is to close boxes, and `generate` to write them. */
export interface AgentStep {
  kind: "work" | "generate";
  prompt: string;
  options?: StepOptions;
}

export type Step = AgentStep | { kind: "halt"; reason: string };

export interface PlanState {
  /** The iteration about to run, counted from 1 in this loop. A retry has the same number. */
  iteration: number;
  /** The boxes that count, as they stand, and the one that is next. */
  boxes: Box[];
  focus?: Box;
  check?: string;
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

export type Worker = (run: Run, work: Work, step: AgentStep) => Launch;

/** All that one loop is given. */
export interface Work {
  plan: Plan;
  worker: Worker;
  verifiers: Verifier[];
  policy: Policy & Settings;
  workspace: Workspace;
  /** Names its events, where they are not those of the run as a whole. */
  job?: string;
  /** The one box that it answers for. Without it, that is all of them. */
  only?: BoxKey;
  /** For work that is done in parts. */
  parts?: Parts;
}

/** Has the loop take its work one part at a time, each with counters of its own. */
export interface Parts {
  /** The same part until it has ended, then the next. Nothing once only the whole is left. */
  select(): Work | Stop | undefined;
  ended(end: Stop): void;
}
