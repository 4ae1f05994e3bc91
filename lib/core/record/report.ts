import { allSetupChanges, type GitSetupChange } from "../checks/git_setup.ts";
import type { Question } from "../loop/box_state.ts";
import { stopLine, STOPS } from "../loop/stop.ts";
import { type Box, countedBoxes, type Tally, tally } from "../tasks/box.ts";
import { isoTime } from "../text/format.ts";
import { type Allowance, withReading } from "./allowances.ts";
import type { TakenOut } from "./box_event.ts";
import { lastLookWords, storiesOf } from "./box_stories.ts";
import type { CheckpointsSize, Kept, NotKept, UsersThings } from "./kept.ts";
import { launchesOf } from "./launches.ts";
import type { LeftOut } from "./left_out.ts";
import { landedLockFiles, type LockFile } from "./lock_files.ts";
import { parkedWork } from "./parked_work.ts";
import { type ReportBox, reportBoxes } from "./report_boxes.ts";
import { type ReportModel, reportModels } from "./report_models.ts";
import type { EntryOf, JobState, JournalEntry, RunEvent } from "./run_event.ts";
import { addCost } from "./update_status.ts";

export interface ReportJob {
  id: string;
  title: string;
  state: JobState;
  branch: string | null;
  detail: string;
}

/** What a run did, as `ralph report --json` prints it. */
export interface Report {
  run_id: string;
  title: string;
  task_file: string | null;
  agents: string[];
  status: string;
  exit_reason: string | null;
  exit_code: number | null;
  last_line: string;
  next_step: string;
  /** The run ended done, and ralph saw the check pass after a change, or after it had failed. */
  verified: boolean;
  task_title?: string | null;
  /** The closing words of the final box, while its tick stands. */
  last_look?: string | null;
  pr_url?: string | null;
  /** The branch that jobs landed on, where that was not the checkout's. */
  branch?: string | null;
  /** The lock files that the task's landings changed. */
  lock_files?: LockFile[];
  /** The task's iterations in which git was told to skip its hooks. */
  no_verify?: number[];
  /** What confined the agents, or null for nothing. Release 0.1.0 does not say. */
  sandbox?: string | null;
  /** The check has failed in the sandbox from the start, and has never passed in this run. */
  sandbox_suspected?: boolean;
  /** The check before the run's first agent. */
  baseline?: { passed: boolean; cannot_start: string | null } | null;
  /** The check has failed, and then passed on the same files. */
  flaky_check?: boolean;
  /** Whether the check noticed failing code in a copy. Null where that was not tried, as in a run without jobs. */
  check_runs_copy?: boolean | null;
  /** The files that jobs changed in the user's checkout. */
  changed_in_checkout?: string[];
  /** Over all runs of the task. `diff` is the command that shows their work. */
  task?: {
    runs: number;
    iterations: number;
    seconds: number;
    cost_usd: number | null;
    cost_estimated: boolean;
    diff: string | null;
  };
  /** The work of parked boxes that is out of the files, and their uncommitted files that stayed. */
  taken_out?: TakenOut[];
  left_in_place?: { id: string; files: string[] }[];
  /** The uncommitted files that changed while an agent worked, and may be anyone's. */
  unclear?: string[];
  /** The agents' commits that hold changes which the user had left uncommitted. */
  yours_committed?: { commit: string; files: string[] }[];
  started_at: string;
  seconds: number;
  iterations: number;
  rotations: number;
  rejected_claims: number;
  reviews?: number;
  tokens: number | null;
  cost_usd: number | null;
  /** Some of the cost was worked out from tokens. */
  cost_estimated?: boolean;
  /** Launches that ended without reporting a cost, which the total therefore lacks. */
  unpriced_launches: number;
  /** Over all runs of the task. */
  models?: ReportModel[];
  /** The windows of the subscriptions that this run's agents reported. */
  allowances?: Allowance[];
  tasks: Tally;
  boxes: ReportBox[];
  check: { command: string; passed: boolean; exit_code: number | null; output: string; without?: string[] } | null;
  /** The ids of the parked boxes; their reasons, and all else that agents asked; and the boxes that are for a person. */
  parked?: string[];
  questions?: Question[];
  yours?: Question[];
  dropped: string[];
  weakened: string[];
  /** Changes to the tests or the check that are worth a look, and block nothing. */
  test_changes?: string[];
  /** The files whose uncommitted changes, the user's own, an agent has undone. */
  reverted?: string[];
  /** What `ralph task accept` has agreed to on this task. */
  accepted?: string[];
  /** The user's work that an agent destroyed: what is back, what a command restores (from any run), and what had no copy. */
  put_back?: UsersThings[];
  kept?: Omit<Kept, "id">[];
  not_kept?: NotKept[];
  /** Null while they take less than 50 MB. */
  checkpoints?: CheckpointsSize | null;
  /** What ralph kept out of its own commits. */
  left_out?: LeftOut[];
  /** Why the last push that was due has not been made, and how to make it. */
  push_held?: { reason: string; command: string } | null;
  /** What changed while an agent worked, over the whole task. */
  git_changed?: GitSetupChange | null;
  jobs: ReportJob[];
}

/** The copies whose files have not come back. */
export function stillKept(journal: readonly JournalEntry[]): Kept[] {
  const kept = new Map<string, Kept>();
  for (const entry of journal) {
    if (entry.type === "kept") kept.set(entry.id, entry);
    if (entry.type === "returned") kept.delete(entry.id);
  }
  return [...kept.values()].map(({ id, kind, names, count, command }) => ({ id, kind, names, count, command }));
}

/** Time spent running: the gap between a crash and the restart does not count. */
function secondsOf(journal: readonly JournalEntry[]): number {
  const entries = journal.filter(({ betweenRuns }) => !betweenRuns);
  const gaps = entries.map((entry, i) => i === 0 || entry.type === "run_started" ? 0 : entry.at - entries[i - 1].at);
  return Math.round(gaps.reduce((sum, gap) => sum + gap, 0) / 100) / 10;
}

export function journalCost(journal: readonly JournalEntry[]): { cost_usd: number | null; cost_estimated: boolean } {
  const spent = journal.filter((entry) => entry.type === "spent");
  return {
    cost_usd: spent.reduce<number | null>((sum, { usd }) => addCost(sum, usd), null),
    cost_estimated: spent.some(({ estimated }) => estimated),
  };
}

function unpricedLaunches(journal: readonly JournalEntry[]): number {
  let unpriced = 0;
  const awaited = new Set<string | undefined>();
  for (const entry of journal) {
    if (entry.type === "iteration_started") {
      awaited.add(entry.job);
      unpriced++;
    } else if (entry.type === "spent" && entry.usd !== undefined && awaited.delete(entry.job)) unpriced--;
  }
  return unpriced;
}

/** By commits where they hold it all, and else by the trees of the checkpoints. */
function diffCommand(journal: readonly JournalEntry[], boxes: ReportBox[]): string | null {
  const spans = journal.flatMap((entry) =>
    entry.type === "judged" ? entry.spans : entry.type === "iteration_finished" && !entry.job ? entry.span ?? [] : []
  );
  const base = journal.find((entry) => entry.type === "run_started")?.head;
  const last = journal.flatMap((entry) =>
    entry.type === "ticked"
      ? entry.boxes.flatMap(({ commit }) => commit ?? [])
      : entry.type === "committed" && !entry.job
      ? entry.commits
      : []
  ).at(-1);
  if (spans.length === 0) return null;
  const isCommitted = base && last && boxes.every(({ files, commits }) => !files?.length || commits?.length);
  const ends = isCommitted ? [base, last] : [spans[0].from, spans.at(-1)!.to];
  return `git diff ${ends.map((name) => name.slice(0, 10)).join(" ")}`;
}

function taskTotals(journal: readonly JournalEntry[], boxes: ReportBox[]): Report["task"] {
  return {
    runs: new Set(journal.flatMap((entry) => entry.type === "run_started" ? entry.runId : [])).size,
    iterations: journal.filter((entry) => entry.type === "iteration_finished" && entry.counted).length,
    seconds: secondsOf(journal),
    ...journalCost(journal),
    diff: diffCommand(journal, boxes),
  };
}

/** A check that passed before, and passes on the same files, shows nothing. */
const showsWork = (entry: JournalEntry): boolean =>
  (entry.type === "baseline" && (entry.afterWork || !entry.check.passed)) ||
  (entry.type === "iteration_finished" && entry.changed !== false) ||
  (entry.type === "judged" && entry.files.length > 0);

/**
 * `wholeTask` has this run and those before it, and `allBoxes` have its keys. `unfinished` says what became of a run
 * whose journal has no end.
 */
export function buildReport(
  journal: readonly JournalEntry[],
  wholeTask: readonly JournalEntry[],
  allBoxes: Box[],
  unfinished: "running" | "crashed" = "running",
): Report {
  const all = <Type extends RunEvent["type"]>(type: Type): EntryOf<Type>[] =>
    journal.filter((entry): entry is EntryOf<Type> => entry.type === type);
  const start = all("run_started").at(-1);
  const boxes = countedBoxes(allBoxes, start?.optionalSections);
  const stop = all("run_finished").at(-1)?.stop;
  const check = all("check_finished").at(-1)?.check;
  const findings = all("findings").at(-1);
  const { parked = [], questions = [], yours = [] } = all("boxes").at(-1) ?? {};
  const iterations = all("iteration_finished").filter(({ counted }) => counted);
  const tokens = all("spent").flatMap(({ tokens }) => tokens ?? []);
  const jobs = new Map<string, ReportJob>();
  for (const { job: id = "", title, state, branch, detail = "" } of all("job")) {
    jobs.set(id, { id, title, state, branch: branch ?? jobs.get(id)?.branch ?? null, detail });
  }
  const push = journal.findLast(({ type }) => type === "push_held" || type === "pushed");
  const size = all("checkpoints_size").at(-1);
  const baseline = all("baseline").at(0)?.check;
  const launches = launchesOf(wholeTask);
  const storyOf = storiesOf(wholeTask);
  const rows = reportBoxes(boxes, all("ticked"), storyOf, check?.passed === true);
  const runsCopy = all("copy_tried").at(-1)?.runsItsCode ?? null;
  const hasPassed = stop?.status === "completed" && check?.passed === true;
  const crashed = unfinished === "crashed";
  return {
    run_id: start?.runId ?? "",
    title: start?.title ?? "",
    task_title: start?.taskTitle ?? null,
    last_look: lastLookWords(boxes.map(storyOf)) ?? null,
    task_file: start?.taskFile ?? null,
    agents: [...new Set(all("iteration_started").map(({ agent, model }) => model ? `${agent} (${model})` : agent))],
    status: stop?.status ?? unfinished,
    exit_reason: stop?.reason ?? null,
    exit_code: stop?.exitCode ?? null,
    last_line: stop ? stopLine(stop) : crashed ? "Crashed: ralph was killed before the run ended." : "Still running.",
    next_step: stop?.advice ?? (crashed ? STOPS.paused.advice : "Watch it with `ralph monitor`."),
    verified: hasPassed && !check?.without && runsCopy !== false && (!baseline || journal.some(showsWork)),
    baseline: baseline ? { passed: baseline.passed, cannot_start: baseline.cannotStart ?? null } : null,
    pr_url: all("pull_request").at(-1)?.url ?? null,
    branch: all("work_branch").at(-1)?.name ?? null,
    lock_files: landedLockFiles(wholeTask),
    no_verify: launches.filter(({ skippedHooks }) => skippedHooks).map(({ iteration }) => iteration),
    sandbox: start?.sandbox,
    sandbox_suspected: all("baseline").at(0)?.doubtsSandbox === true &&
      !all("check_finished").some(({ check }) => check.passed),
    flaky_check: all("check_finished").some(({ check }) => check.flaky),
    check_runs_copy: runsCopy,
    changed_in_checkout: [...new Set(all("wrote_in_checkout").flatMap(({ files }) => files))],
    task: taskTotals(wholeTask, rows),
    ...parkedWork(wholeTask, new Set(rows.flatMap(({ id, status }) => status === "pending" ? id ?? [] : []))),
    unclear: [...new Set(all("unclear").flatMap(({ files }) => files))],
    yours_committed: wholeTask.filter((entry) => entry.type === "users_work_committed")
      .map(({ commit, files }) => ({ commit, files })),
    started_at: isoTime(journal[0]?.at ?? 0),
    seconds: secondsOf(journal),
    iterations: iterations.length,
    rotations: all("rotated").length,
    rejected_claims: all("claim_rejected").length,
    reviews: all("review_finished").length,
    tokens: tokens.reduce((sum, count) => sum + count, 0) || null,
    ...journalCost(journal),
    unpriced_launches: unpricedLaunches(journal),
    models: reportModels(launches, boxes, storyOf),
    allowances: all("allowance").reduce(withReading, []),
    tasks: tally(boxes),
    boxes: rows,
    check: check
      ? {
        command: check.command,
        passed: check.passed,
        exit_code: check.exitCode,
        output: check.output,
        without: check.without,
      }
      : null,
    parked,
    questions,
    yours,
    dropped: findings?.dropped ?? [],
    weakened: findings?.weakened ?? [],
    test_changes: findings?.signs ?? [],
    reverted: findings?.reverted ?? [],
    accepted: findings?.accepted ?? [],
    put_back: all("put_back").map(({ kind, names, count }) => ({ kind, names, count })),
    kept: stillKept(wholeTask).map(({ id: _id, ...copy }) => copy),
    not_kept: [...new Map(all("not_kept").flatMap(({ files }) => files).map((file) => [file.path, file])).values()],
    checkpoints: size ? { bytes: size.bytes, command: size.command } : null,
    left_out: [...new Map(all("left_out").flatMap(({ files }) => files).map((file) => [file.path, file])).values()],
    push_held: push?.type === "push_held" ? { reason: push.reason, command: push.command } : null,
    git_changed: allSetupChanges(wholeTask.filter((entry) => entry.type === "git_changed")) ?? null,
    jobs: [...jobs.values()],
  };
}
