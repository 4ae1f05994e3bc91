// Where things are kept, from the project's folder.

export const RALPH_DIR = ".ralph";
export const WORKTREES = ".ralph-worktrees";
export const WRAPPERS = ".cursor/ralph-scripts";

export const TASK_FILE = "RALPH_TASK.md";
export const GUARDRAILS = ".ralph/guardrails.md";
export const PROGRESS = ".ralph/progress.md";
export const ATTRIBUTES = ".ralph/.gitattributes";
export const CONFIG = ".ralph/config.json";
export const RALPHRC = ".ralphrc";

/** What agents hand on to each other, and the rule by which git merges it. */
export const NOTES = [PROGRESS, GUARDRAILS, ATTRIBUTES];

export const ACTIVITY_LOG = ".ralph/activity.log";
export const ERRORS_LOG = ".ralph/errors.log";
export const DETACHED_LOG = ".ralph/detached.log";
export const REPORT_PAGE = ".ralph/report.html";
export const STATUS = ".ralph/status.json";
export const ITERATION = ".ralph/.iteration";
export const TASKS_YAML = ".ralph/tasks.yaml";
export const TASKS_MTIME = ".ralph/tasks.mtime";
export const CALLS = ".ralph/state/calls.json";
export const CIRCUIT = ".ralph/state/circuit.json";
export const SESSION = ".ralph/state/session.json";
export const SESSION_HISTORY = ".ralph/state/session_history.json";
export const QUEUE = ".ralph/state/queue.json";
export const RUNS = ".ralph/runs";

/** Each item of a queue has its own files, so that no two pull requests change the same one. */
export const queuedPlan = (name: string): string => `.ralph/queued/${name}.plan.md`;
export const queuedNotes = (name: string): string => `.ralph/queued/${name}.notes.md`;

/** Where a plan goes that ralph replaces and git does not hold. */
export const archivedPlan = (id: string, name: string): string => `.ralph/archive/${id}-${name}`;

/** A project with PROMPT.md at its root has these there too. */
export const AT_ROOT = {
  status: "status.json",
  log: "logs/ralph.log",
  session: ".ralph_session",
  sessionHistory: ".ralph_session_history",
};

export interface OwnFile {
  /** A folder's ends in `/`, and `*` stands for any part of one name. */
  path: string;
  /** It is kept out of git. */
  ignored: boolean;
  /** It is put back from a copy when an agent deletes it. */
  restored: boolean;
}

const steering = (path: string): OwnFile => ({ path, ignored: false, restored: true });
const runtime = (path: string): OwnFile => ({ path, ignored: true, restored: false });
const plain = (path: string): OwnFile => ({ path, ignored: false, restored: false });
const inRalphDir = (...names: string[]): string[] => names.map((name) => `${RALPH_DIR}/${name}`);

/** ralph's own files. The ignore rules, the restore copies and the names that no loop may take all follow from this. */
export const OWN_FILES: OwnFile[] = [
  ...[`${RALPH_DIR}/`, RALPHRC, GUARDRAILS, PROGRESS, CONFIG].map(steering),
  // A prompt project's files, and the stock loops'.
  ...inRalphDir("PROMPT.md", "fix_plan.md", "AGENT.md", "specs/", "TODO.md", "REFACTOR.md", "CLEANUP.md").map(steering),
  ...inRalphDir(".gitignore", "*.log", "*.log.1", "*.corrupt-*").map(runtime),
  ...[ACTIVITY_LOG, ERRORS_LOG, DETACHED_LOG, REPORT_PAGE, STATUS, ITERATION, TASKS_YAML, TASKS_MTIME].map(runtime),
  ...[...inRalphDir("state/", "locks/"), `${RUNS}/`].map(runtime),
  { path: `${RALPH_DIR}/*.state.json`, ignored: true, restored: true },
  // Records steer no loop, and may be large.
  ...inRalphDir("archive/", "parallel/", "logs/", "queued/").map(plain),
  ...inRalphDir("archive/*.state.json", "parallel/*/*.log", "parallel/*/*.log.1").map(runtime),
  ...inRalphDir("parallel/*/*.json", "parallel/*/manifest.tsv").map(runtime),
  // An issue's branch tracks its plan all the same. This is for the checkout's copy.
  runtime(queuedPlan("*")),
  runtime(`${WORKTREES}/`),
  runtime(".*.ralph-tmp"),
  plain(ATTRIBUTES),
  plain(`${WRAPPERS}/`),
];

/** Whether a row stands for this very file or folder. */
export const matches = ({ path: pattern }: OwnFile, path: string): boolean =>
  new RegExp(`^${pattern.replace(/\/$/, "").replaceAll(".", "\\.").replaceAll("*", "[^/]*")}/?$`).test(path);

/** Nothing for a path that is not below `.ralph/`. */
export const belowRalphDir = (path: string): string | undefined =>
  path.startsWith(`${RALPH_DIR}/`) ? path.slice(RALPH_DIR.length + 1) || undefined : undefined;

const OWN_FOLDERS = OWN_FILES.map(({ path }) => path).filter((path) => path.endsWith("/"));

/** Whether a path is ralph's own, so that a change to it is no progress. */
export const isOwnPath = (path: string): boolean => OWN_FOLDERS.some((folder) => path.startsWith(folder));
