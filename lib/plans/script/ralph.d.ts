/** Seconds, or a time such as "30s", "5m" or "1h". */
export type Timeout = number | string;

/** Choices for one agent. One that the chosen agent cannot honour is an error. */
export interface RunOptions {
  model?: string;
  provider?: string;
  /** The models that pi chooses one from, as in "sonnet:high,haiku:low". */
  models?: string;
  /** "low", "medium", "high", or another level that the agent has. */
  thinking?: string;
  /** The only tools allowed, as in "read" or "read,bash,edit,write". */
  tools?: string;
  /** By default, the loop's. */
  timeout?: Timeout;
}

export interface State {
  /** Counted from 1 in each run. A retry after a limit or an outage has the same number. */
  iteration: number;
  /** How many were made since the run began. */
  commits: number;
  hasTodos: boolean;
  /** The first of `todos`. */
  nextTodo: string | null;
  /** The text of each open box in the task file. */
  todos: string[];
  /** What was given with `--context`. */
  context: string | null;
  /** An earlier iteration left changes behind. Your own uncommitted files do not count. */
  hasUncommittedChanges: boolean;
}

/** What `work`, `generate` and `halt` return. */
export interface Action {
  readonly kind: "work" | "generate" | "halt";
}

export interface SupervisorConfig {
  /** It runs when this many commits have gathered since the last time. */
  every: number;
  run(state: State): unknown;
}

export interface LoopConfig {
  /** For the status and the report. By default, the script's name. */
  name?: string;
  /** The list of boxes, from the project's folder. It is created if it is missing. */
  taskFile: string;
  /** For each iteration. By default, 5 minutes. */
  timeout?: Timeout;
  /** Push when this many commits have gathered. By default 0, which is never. */
  pushEvery?: number;
  /** By default 400; 0 is no cap. */
  maxIterations?: number;
  /** Go on when no box is open, and after `generate`. */
  continuous?: boolean;
  supervisor?: SupervisorConfig;
  /** Called before each iteration. */
  run(state: State): Action | Promise<Action>;
}

export interface LoopResult {
  /** The `exit_reason` of `ralph --status`, such as "plan_complete". */
  reason: string;
  exitCode: number;
}

export interface AgentResult {
  /** False when the agent failed, timed out or was stuck. */
  ok: boolean;
}

export interface CommandResult {
  /** Null when it was timed out or killed. */
  exitCode: number | null;
  timedOut: boolean;
  /** The end of what it printed, on both streams. */
  output: string;
}

/** Starts the script's one loop. It need not be awaited. */
export function loop(config: LoopConfig): Promise<LoopResult>;

/** Has an agent work. The run is done when that leaves no box open and the check passes. */
export function work(prompt: string, options?: RunOptions): Action;

/** Has an agent write boxes, then stops for your review. A continuous loop goes on. */
export function generate(prompt: string, options?: RunOptions): Action;

/** Ends the run, with exit code 0. */
export function halt(reason: string): Action;

/** A supervisor that gives one prompt to an agent. */
export function supervisor(prompt: string, options: RunOptions & { every: number }): SupervisorConfig;

/** Runs the chosen agent once, be it pi or another. For use in `run` and in a supervisor. */
export function runPi(prompt: string, options?: RunOptions): Promise<AgentResult>;

/** Runs a program in the project's folder, with no shell. At the timeout, 5 minutes by default, all of it is killed. */
export function runCommand(command: string[], options?: { timeout?: Timeout }): Promise<CommandResult>;
