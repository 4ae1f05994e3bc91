import type { BoxStory } from "../../core/record/box_stories.ts";
import type { LaunchRecord } from "../../core/record/launches.ts";
import type { Place } from "../place/place.ts";
import type { Changes, IterationResult } from "../../core/loop/outcome.ts";
import type { Policy } from "../../core/loop/policy.ts";
import type { Emit } from "../../core/record/run_event.ts";
import type { RecordState } from "../../core/record/record_state.ts";
import type { Box } from "../../core/tasks/box.ts";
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
  record: Readonly<RecordState>;
  /** What has happened to a box over all runs. The first call reads the whole record. */
  storyOf(box: Box): BoxStory;
  /** The launches for a box among the task's last hundred or so. Every retry asks, so this reads only the record's end. */
  recentLaunchesOf(box: Box): LaunchRecord[];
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
  /** What the work is held to, beyond what all work is. */
  verifiers: Verifier[];
  /** Called when an agent has ended, and before its work is judged. It may change the files, and launch agents. */
  afterAgent?(changes: Changes): Promise<void>;
  policy: Policy & Settings;
  workspace: Workspace;
  place: Place;
  /** Names its events, where they are not those of the run as a whole. */
  job?: string;
  /** Names the events of the iterations that work on a box. */
  jobFor?(box: Box): string;
}

export const emitterOf = ({ events }: Run, { job }: Work): Emit => events.emitter(job);
