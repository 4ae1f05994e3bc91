import type { AgentOptions } from "../../agents/agent.ts";
import type { IterationResult } from "../../core/loop/outcome.ts";
import type { Policy } from "../../core/loop/policy.ts";
import type { Box } from "../../core/tasks/box.ts";
import type { Settings } from "../../store/settings_table.ts";
import type { Workspace } from "../workspace/workspace.ts";

export interface StepOptions extends AgentOptions {
  timeout?: number;
}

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
  /** The boxes that count, as they stand. */
  boxes: Box[];
  check?: string;
  hasUncommittedChanges: boolean;
}

/** What to ask of the agent next. The engine does the rest, the same for every plan. */
export interface Plan {
  next(state: PlanState): Step | Promise<Step>;
  /** Work of the plan's own after an iteration. The check, the push and the verdict come later, and so take it in. */
  afterIteration?(): Promise<void>;
  /** Which of the task file's boxes must be ticked. By default, all. */
  required?(boxes: Box[]): Box[];
  /** Why the work cannot count as done yet, where the plan knows of more than boxes and check. */
  blocker?(): Promise<string | undefined>;
}

/** All that one loop is given. */
export interface Work {
  plan: Plan;
  policy: Policy & Settings;
  workspace: Workspace;
  /** Names the loop's events when it is not the run's own. */
  job?: string;
  /** Does an iteration in place of an agent process, as the caller of the MCP tools does. */
  worker?(prompt: string): Promise<IterationResult>;
}
