import type { GitSetupChange } from "../checks/git_setup.ts";
import { type BoxStates, readyBoxes, type Waiting, waitingOn } from "../loop/box_state.ts";
import type { CircuitState } from "../loop/circuit.ts";
import type { CheckResult, Denial } from "../loop/outcome.ts";
import type { Span } from "../loop/proof.ts";
import type { Stop } from "../loop/stop.ts";
import type { AgentEvent, Failure, ToolEvent } from "../stream/agent_event.ts";
import type { Markers } from "../stream/claims.ts";
import type { ContextReading } from "../stream/context_meter.ts";
import type { Ending } from "../stream/deadlines.ts";
import { type Box, type Tally, tally } from "../tasks/box.ts";
import { SECOND } from "../text/duration.ts";
import type { AllowanceReading } from "./allowances.ts";
import type { BoxEvent } from "./box_event.ts";
import type { CheckpointsSize, Kept, NotKept, UsersThings } from "./kept.ts";
import type { LeftOut } from "./left_out.ts";

export const JOB_STATES = ["queued", "running", "merging", "done", "failed", "skipped"] as const;
export type JobState = typeof JOB_STATES[number];

/** How long the question at a usage limit waits for its answer. */
export const PATIENCE = 30 * SECOND;

export const WAIT_REASONS = ["hourly_limit", "usage_limit", "backoff", "answer"] as const;
export type WaitReason = typeof WAIT_REASONS[number];

/** The facts that a run states before it starts. */
export interface RunFacts {
  runId: string;
  /** Names the record that all runs of one task share. Release 0.1.0 kept none. */
  taskId?: string;
  /** It carries on a run that crashed. */
  afterCrash?: boolean;
  /** When the task's last agent had ended, which no event tells if ralph was killed meanwhile. */
  agentsEnd?: number;
  /** The commit that it starts from. */
  head?: string;
  /** The kind of work, or the loop's name. */
  title: string;
  /** The `task` of the front matter. */
  taskTitle?: string;
  agent: string;
  model?: string;
  /** Relative to the project. */
  taskFile?: string;
  /** Boxes under a heading such as "Optional" do not count. */
  optionalSections?: boolean;
  byBox?: boolean;
  check?: string;
  /** The mechanism's name, or null for none. */
  sandbox?: string | null;
  maxIterations: number;
  maxCost?: number;
  maxCalls: number;
}

/** A line for people, which nothing counts. `label` is the word that leads it in the logs. */
export interface Notice {
  type: "notice";
  level: "info" | "warn" | "error";
  label: string;
  text: string;
}

export type JournalEntry = RunEvent & Origin;

export type EntryOf<Type> = Extract<JournalEntry, { type: Type }>;

export type Activity = ToolEvent | Extract<AgentEvent, { type: "text" | "output" }>;

export interface HeldPush {
  /** ralph did push, and `reason` has the words with which git failed. */
  hasFailed?: true;
  reason: string;
  /** Pushes all the same. */
  command: string;
  /** What was to be pushed. Release 0.2.0 recorded neither. */
  branch?: string;
  commit?: string;
}

/** More that a launch has spent. With `incomplete`, it may have spent more than all of its events say. */
export interface Spent {
  type: "spent";
  usd?: number;
  tokens?: number;
  estimated?: boolean;
  incomplete?: boolean;
}

/** The engine's only output. Console, logs, status, journal and report are all made from these. */
export type RunEvent =
  | ({ type: "run_started"; pid: number; processStart: string; lastIteration: number } & RunFacts)
  | BoxEvent
  | ({ type: "boxes"; tally: Tally; next?: string } & Partial<Waiting>)
  | { type: "iteration_started"; iteration: number; agent: string; model?: string; box?: string; given?: Box[] }
  /** The model that the agent says it runs. */
  | { type: "model"; model: string }
  | { type: "activity"; activity: Activity }
  /** A line of the agent's stream as it came. Only with --verbose. */
  | { type: "raw"; line: string }
  | { type: "context"; reading: ContextReading }
  | Spent
  | { type: "calls"; count: number; resetsAt: number }
  | ({ type: "allowance" } & AllowanceReading)
  | { type: "context_warning"; tokens: number; told: boolean }
  | { type: "rotated"; tokens: number }
  /** `what` is the iteration, or a script's command. */
  | { type: "timed_out"; what: string; idle: boolean; ms: number }
  | { type: "gutter"; text: string }
  | ({ type: "denied" } & Denial)
  | { type: "agent_failed"; failure: Failure }
  | { type: "fallback"; agent: string; model?: string }
  | { type: "claim_rejected"; reason: string }
  | Notice
  | { type: "waiting"; reason: WaitReason; until: number }
  | { type: "pause_requested" }
  | { type: "check_started"; command: string }
  | { type: "check_finished"; check: CheckResult }
  /** `output` has only the lines that tell why the check failed. */
  | { type: "checked_after_undo"; command: string; passed: boolean; exitCode: number | null; output: string }
  /** The check before this run's first agent. `afterWork` where earlier runs have changed something, or found it red. */
  | { type: "baseline"; check: CheckResult; afterWork: boolean; brokenBy?: string; doubtsSandbox?: boolean }
  /** A run of something that is not the check on the project's files, and may be meant to fail. */
  | {
    type: "trial_finished";
    what: string;
    command?: string;
    isOwnCheck?: boolean;
    passed: boolean;
    ms: number;
    /** The lines that tell why it failed. */
    output?: string;
  }
  /** Whether the check failed in a copy whose code was made to fail. */
  | { type: "copy_tried"; runsItsCode: boolean }
  /** A job has handed in its work, and another job's agent may start while that is judged. */
  | { type: "slot_freed" }
  /** A job's tool calls changed these files of the user's, by their paths from the repository's root. */
  | { type: "wrote_in_checkout"; files: string[] }
  | { type: "review_started"; agent: string; model?: string; boxes: Box[] }
  | { type: "review_finished"; verdict: Markers["review"]; ms: number }
  | { type: "committed"; iteration: number; commits: string[] }
  | { type: "ticked"; iteration: number; boxes: (Box & { commit?: string })[] }
  /** All that stands now, not only what is new. */
  | {
    type: "findings";
    dropped: string[];
    weakened: string[];
    signs?: string[];
    accepted?: string[];
    reverted?: string[];
    notAdopted?: string[];
  }
  | {
    type: "iteration_finished";
    iteration: number;
    ending: Ending;
    /** False when the launch will be tried again. */
    counted: boolean;
    claim: boolean;
    progress: boolean;
    /** Progress other than a tick. */
    advanced?: boolean;
    /** It changed the project, beyond the plan and notes. */
    changed?: boolean;
    /** Where that change lies, and its first files, by their paths from the repository's root. */
    span?: Span;
    files?: string[];
    summary?: string;
    contextTokens?: number;
    commit?: string;
    ms: number;
  }
  /** Uncommitted files that changed in an iteration, and may be anyone's. */
  | { type: "unclear"; files: string[] }
  /** The agent's commits, up to `commit`, hold changes that the user had left uncommitted in these files. */
  | { type: "users_work_committed"; commit: string; files: string[] }
  | { type: "not_kept"; files: NotKept[] }
  | ({ type: "checkpoints_size" } & CheckpointsSize)
  | ({ type: "put_back" } & UsersThings)
  | ({ type: "kept" } & Kept)
  /** What may only have been a build's output or an agent's own work. It is worth no warning. */
  | ({ type: "also_kept" } & Kept)
  /** All that was kept under this id is in its place again. */
  | { type: "returned"; id: string }
  /** Only those that have not been named in this run. */
  | { type: "left_out"; files: LeftOut[] }
  | ({ type: "push_held" } & HeldPush)
  | { type: "skipped_hooks"; verb: string }
  | ({ type: "git_changed" } & GitSetupChange)
  | { type: "pull_request"; url: string; isDraft: boolean }
  /** Jobs land on this branch, which is not the checkout's. */
  | { type: "work_branch"; name: string }
  | { type: "pushed"; what: string }
  | { type: "circuit"; state: CircuitState; reason: string }
  | { type: "job"; title: string; state: JobState; branch?: string; detail?: string }
  | { type: "run_finished"; stop: Stop }
  /** Never stored: a reader puts it at the end of a run that has no `run_finished`. */
  | { type: "killed" };

/** Where and when an event happened. `job` is missing for the run's own loop. */
export interface Origin {
  at: number;
  job?: string;
  /** A command of the user's made the event while no run was under way. */
  betweenRuns?: boolean;
  /** The format that the event was stored in, where that is an older one. */
  format?: number;
}

export type Emit = (event: RunEvent) => void;

export const boxesEvent = (boxes: readonly Box[], states: BoxStates): Extract<RunEvent, { type: "boxes" }> => ({
  type: "boxes",
  tally: tally(boxes),
  next: readyBoxes(states, boxes).at(0)?.description,
  ...waitingOn(boxes, states),
});

export const notice = (level: Notice["level"], label: string, text: string): Notice => ({
  type: "notice",
  level,
  label,
  text,
});
