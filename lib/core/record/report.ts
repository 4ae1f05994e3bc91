import type { Question } from "../loop/box_state.ts";
import { stopLine, STOPS } from "../loop/stop.ts";
import { type Box, countedBoxes } from "../tasks/box.ts";
import { isoTime } from "../text/format.ts";
import { type Allowance, withReading } from "./allowances.ts";
import type { CheckpointsSize, NotKept, UsersThings } from "./kept.ts";
import { withKills } from "./kills.ts";
import { countUnpriced, launchesOf } from "./launches.ts";
import type { LeftOut } from "./left_out.ts";
import type { EntryOf, JobState, JournalEntry, RunEvent } from "./run_event.ts";
import { type TaskKeys, taskKeys } from "./task_report.ts";
import { journalCost, secondsOf } from "./totals.ts";

export interface ReportJob {
  id: string;
  title: string;
  state: JobState;
  branch: string | null;
  detail: string;
}

/** What a run did, as `ralph report --json` prints it. */
export interface Report extends TaskKeys {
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
  pr_url?: string | null;
  /** The branch that jobs landed on, where that was not the checkout's. */
  branch?: string | null;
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
  /** What the user has done to the task since the run ended. The run's own keys do not follow that. */
  since_run?: "changed" | "new_plan" | null;
  /** The uncommitted files that changed while an agent worked, and may be anyone's. */
  unclear?: string[];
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
  /** The windows of the subscriptions that this run's agents reported. */
  allowances?: Allowance[];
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
  /** The settings that an agent has changed, each with its file. Their earlier values still count. */
  not_adopted?: string[];
  /** What `ralph task accept` has agreed to on this task. */
  accepted?: string[];
  /** The user's work that an agent destroyed: what is back, and what had no copy. */
  put_back?: UsersThings[];
  not_kept?: NotKept[];
  /** Null while they take less than 50 MB. */
  checkpoints?: CheckpointsSize | null;
  /** What ralph kept out of its own commits. */
  left_out?: LeftOut[];
  /** Why the last push that was due has not been made, and how to make it. */
  push_held?: { reason: string; command: string; failed?: true } | null;
  jobs: ReportJob[];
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
  const runsCopy = all("copy_tried").at(-1)?.runsItsCode ?? null;
  const hasPassed = stop?.status === "completed" && check?.passed === true;
  const crashed = unfinished === "crashed";
  return {
    run_id: start?.runId ?? "",
    title: start?.title ?? "",
    task_title: start?.taskTitle ?? null,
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
    sandbox: start?.sandbox,
    sandbox_suspected: all("baseline").at(0)?.doubtsSandbox === true &&
      !all("check_finished").some(({ check }) => check.passed),
    flaky_check: all("check_finished").some(({ check }) => check.flaky),
    check_runs_copy: runsCopy,
    changed_in_checkout: [...new Set(all("wrote_in_checkout").flatMap(({ files }) => files))],
    ...taskKeys(wholeTask, boxes, all("ticked"), check),
    since_run: null,
    unclear: [...new Set(all("unclear").flatMap(({ files }) => files))],
    started_at: isoTime(journal[0]?.at ?? 0),
    seconds: secondsOf(withKills(journal)),
    iterations: iterations.length,
    rotations: all("rotated").length,
    rejected_claims: all("claim_rejected").length,
    reviews: all("review_finished").length,
    tokens: tokens.reduce((sum, count) => sum + count, 0) || null,
    ...journalCost(journal),
    unpriced_launches: countUnpriced(launchesOf(withKills(journal, crashed ? {} : undefined))),
    allowances: all("allowance").reduce(withReading, []),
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
    not_adopted: findings?.notAdopted ?? [],
    accepted: findings?.accepted ?? [],
    put_back: all("put_back").map(({ kind, names, count }) => ({ kind, names, count })),
    not_kept: [...new Map(all("not_kept").flatMap(({ files }) => files).map((file) => [file.path, file])).values()],
    checkpoints: size ? { bytes: size.bytes, command: size.command } : null,
    left_out: [...new Map(all("left_out").flatMap(({ files }) => files).map((file) => [file.path, file])).values()],
    push_held: push?.type === "push_held"
      ? { reason: push.reason, command: push.command, failed: push.hasFailed }
      : null,
    jobs: [...jobs.values()],
  };
}
