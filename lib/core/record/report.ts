import type { Question } from "../loop/box_record.ts";
import { stopLine } from "../loop/stop.ts";
import { type Box, type BoxStatus, countedBoxes, isTicked, type Tally, tally } from "../tasks/box.ts";
import { matchBoxes } from "../tasks/box_changes.ts";
import { isoTime } from "../text/format.ts";
import type { Kept, NotKept, UsersThings } from "./kept.ts";
import type { LeftOut } from "./left_out.ts";
import type { JobState, Origin, RunEvent } from "./run_event.ts";
import { addCost } from "./update_status.ts";

export type JournalEntry = RunEvent & Origin;

export interface ReportBox {
  description: string;
  status: BoxStatus;
  /** Null for a box that this run did not tick. */
  iteration: number | null;
  commit: string | null;
}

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
  /** The run ended done, and ralph saw the check pass. */
  verified: boolean;
  started_at: string;
  seconds: number;
  iterations: number;
  rotations: number;
  rejected_claims: number;
  tokens: number | null;
  cost_usd: number | null;
  /** Some of the cost was worked out from tokens. */
  cost_estimated?: boolean;
  /** Launches that ended without reporting a cost, which the total therefore lacks. */
  unpriced_launches: number;
  tasks: Tally;
  boxes: ReportBox[];
  check: { command: string; passed: boolean; exit_code: number | null; output: string } | null;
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
  /** The user's work that an agent destroyed: what is back, what a command restores, and what had no copy. */
  put_back?: UsersThings[];
  kept?: Omit<Kept, "id">[];
  not_kept?: NotKept[];
  /** What ralph kept out of its own commits. */
  left_out?: LeftOut[];
  /** Why the last push that was due has not been made, and how to make it. */
  push_held?: { reason: string; command: string } | null;
  jobs: ReportJob[];
}

type Entry<Type> = Extract<JournalEntry, { type: Type }>;

/** Follows each tick to the box as it reads now, since agents add notes to boxes that they have finished. */
function creditBoxes(ticks: Entry<"ticked">[], boxes: readonly Box[]): ReportBox[] {
  const latest = new Map(
    ticks.flatMap(({ iteration, boxes }) => boxes.map((box) => [box.key, { ...box, iteration }] as const)),
  );
  const credits = new Map<Box, Pick<ReportBox, "iteration" | "commit">>();
  for (const [{ key }, now] of matchBoxes([...latest.values()], boxes.filter(isTicked))) {
    const { iteration, commit = null } = latest.get(key)!;
    credits.set(now, { iteration, commit });
  }
  const uncredited = { iteration: null, commit: null };
  return boxes.map((box) => ({ description: box.description, status: box.status, ...credits.get(box) ?? uncredited }));
}

function stillKept(journal: readonly JournalEntry[]): Omit<Kept, "id">[] {
  const kept = new Map<string, Kept>();
  for (const entry of journal) {
    if (entry.type === "kept") kept.set(entry.id, entry);
    if (entry.type === "returned") kept.delete(entry.id);
  }
  return [...kept.values()].map(({ kind, names, count, command }) => ({ kind, names, count, command }));
}

/** Time spent running: the gap between a crash and the restart does not count. */
function runningMs(journal: readonly JournalEntry[]): number {
  const gaps = journal.map((entry, i) => i === 0 || entry.type === "run_started" ? 0 : entry.at - journal[i - 1].at);
  return gaps.reduce((sum, gap) => sum + gap, 0);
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

/** `unfinished` says what became of a run whose journal has no end. */
export function buildReport(
  journal: readonly JournalEntry[],
  allBoxes: Box[],
  unfinished: "running" | "crashed" = "running",
): Report {
  const all = <Type extends RunEvent["type"]>(type: Type): Entry<Type>[] =>
    journal.filter((entry): entry is Entry<Type> => entry.type === type);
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
  const crashed = unfinished === "crashed";
  return {
    run_id: start?.runId ?? "",
    title: start?.title ?? "",
    task_file: start?.taskFile ?? null,
    agents: [...new Set(all("iteration_started").map(({ agent, model }) => model ? `${agent} (${model})` : agent))],
    status: stop?.status ?? unfinished,
    exit_reason: stop?.reason ?? null,
    exit_code: stop?.exitCode ?? null,
    last_line: stop ? stopLine(stop) : crashed ? "Crashed: ralph was killed before the run ended." : "Still running.",
    next_step: stop?.advice ?? (crashed ? "Run the same command again to carry on." : "Watch it with `ralph monitor`."),
    verified: stop?.status === "completed" && check?.passed === true,
    started_at: isoTime(journal[0]?.at ?? 0),
    seconds: Math.round(runningMs(journal) / 100) / 10,
    iterations: iterations.length,
    rotations: all("rotated").length,
    rejected_claims: all("claim_rejected").length,
    tokens: tokens.reduce((sum, count) => sum + count, 0) || null,
    ...journalCost(journal),
    unpriced_launches: unpricedLaunches(journal),
    tasks: tally(boxes),
    boxes: creditBoxes(all("ticked"), boxes),
    check: check
      ? { command: check.command, passed: check.passed, exit_code: check.exitCode, output: check.output }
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
    kept: stillKept(journal),
    not_kept: [...new Map(all("not_kept").flatMap(({ files }) => files).map((file) => [file.path, file])).values()],
    left_out: [...new Map(all("left_out").flatMap(({ files }) => files).map((file) => [file.path, file])).values()],
    push_held: push?.type === "push_held" ? { reason: push.reason, command: push.command } : null,
    jobs: [...jobs.values()],
  };
}
