import type { CircuitState } from "../loop/circuit.ts";
import type { CheckResult } from "../loop/outcome.ts";
import type { Stop } from "../loop/stop.ts";
import type { AgentEvent, ToolEvent } from "../stream/agent_event.ts";
import type { ContextReading } from "../stream/context_meter.ts";
import type { Ending } from "../stream/deadlines.ts";
import { type Box, isOpen, type Tally, tally } from "../tasks/box.ts";
import type { LeftOut } from "./left_out.ts";

export const JOB_STATES = ["queued", "running", "merging", "done", "failed"] as const;
export type JobState = typeof JOB_STATES[number];

export const WAIT_REASONS = ["hourly_limit", "usage_limit", "backoff"] as const;
export type WaitReason = typeof WAIT_REASONS[number];

/** The facts that a run states before it starts. */
export interface RunFacts {
  runId: string;
  /** The kind of work, or the loop's name. */
  title: string;
  agent: string;
  model?: string;
  /** Relative to the project. */
  taskFile?: string;
  /** Boxes under a heading such as "Optional" do not count. */
  optionalSections?: boolean;
  check?: string;
  maxIterations: number;
  maxCost?: number;
  maxCalls: number;
}

export type Activity = ToolEvent | Extract<AgentEvent, { type: "text" | "output" }>;

/** The engine's only output. Console, logs, status, journal and report are all made from these. */
export type RunEvent =
  | ({ type: "run_started"; pid: number; processStart: string; lastIteration: number } & RunFacts)
  | { type: "boxes"; tally: Tally; next?: string }
  | { type: "iteration_started"; iteration: number; agent: string; model?: string; box?: string }
  /** The model that the agent says it runs. */
  | { type: "model"; model: string }
  | { type: "activity"; activity: Activity }
  /** A line of the agent's stream as it came. Only with --verbose. */
  | { type: "raw"; line: string }
  | { type: "context"; reading: ContextReading }
  /** An increase. */
  | { type: "spent"; usd?: number; tokens?: number; estimated?: boolean }
  | { type: "calls"; count: number; resetsAt: number }
  | Extract<AgentEvent, { type: "allowance" }>
  /** `label` is the word that leads the line in the logs, such as WARN, ROTATE or GUTTER. */
  | { type: "notice"; level: "info" | "warn" | "error"; label: string; text: string }
  | { type: "waiting"; reason: WaitReason; until: number }
  | { type: "pause_requested" }
  | { type: "check_started"; command: string }
  | { type: "check_finished"; check: CheckResult }
  | { type: "ticked"; iteration: number; boxes: { description: string; commit?: string }[] }
  /** All that stands now, not only what is new. */
  | { type: "findings"; dropped: string[]; weakened: string[]; reverted?: string[] }
  | {
    type: "iteration_finished";
    iteration: number;
    ending: Ending;
    /** False when the launch will be tried again. */
    counted: boolean;
    claim: boolean;
    progress: boolean;
    commit?: string;
    ms: number;
  }
  /** Only those that have not been named in this run. */
  | { type: "left_out"; files: LeftOut[] }
  /** `command` is how the user can push all the same. */
  | { type: "push_held"; reason: string; command: string }
  | { type: "pushed"; what: string }
  | { type: "circuit"; state: CircuitState; reason: string }
  | { type: "job"; title: string; state: JobState; branch?: string; detail?: string }
  | { type: "run_finished"; stop: Stop };

/** Where and when an event happened. `job` is missing for the run's own loop. */
export interface Origin {
  at: number;
  job?: string;
}

export type Emit = (event: RunEvent) => void;

export const boxesEvent = (boxes: readonly Box[]): RunEvent => ({
  type: "boxes",
  tally: tally(boxes),
  next: boxes.find(isOpen)?.description,
});

export const notice = (level: "info" | "warn" | "error", label: string, text: string): RunEvent => ({
  type: "notice",
  level,
  label,
  text,
});
