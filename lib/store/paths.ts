// Where things are kept, from the project's folder.

export const RALPH_DIR = ".ralph";
export const WORKTREES = ".ralph-worktrees";
export const WRAPPERS = ".cursor/ralph-scripts";

export const TASK_FILE = "RALPH_TASK.md";
export const GUARDRAILS = ".ralph/guardrails.md";
export const PROGRESS = ".ralph/progress.md";
export const CONFIG = ".ralph/config.json";
export const RALPHRC = ".ralphrc";

export const ACTIVITY_LOG = ".ralph/activity.log";
export const ERRORS_LOG = ".ralph/errors.log";
export const STATUS = ".ralph/status.json";
export const ITERATION = ".ralph/.iteration";
export const TASKS_YAML = ".ralph/tasks.yaml";
export const TASKS_MTIME = ".ralph/tasks.mtime";
export const CALLS = ".ralph/state/calls.json";
export const CIRCUIT = ".ralph/state/circuit.json";
export const SESSION = ".ralph/state/session.json";
export const SESSION_HISTORY = ".ralph/state/session_history.json";
export const RUNS = ".ralph/runs";

/** A project with PROMPT.md at its root has these there too. */
export const AT_ROOT = {
  status: "status.json",
  log: "logs/ralph.log",
  session: ".ralph_session",
  sessionHistory: ".ralph_session_history",
};

const OWN_FOLDERS = [RALPH_DIR, WORKTREES, WRAPPERS].map((folder) => `${folder}/`);

/** Whether a path is ralph's own, so that a change to it is no progress. */
export const isOwnPath = (path: string): boolean => OWN_FOLDERS.some((folder) => path.startsWith(folder));
