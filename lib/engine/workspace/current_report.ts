// A run's report says how that run ended. This brings it up to date with the plan and the record as they are now.
import { resolve } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { waitingOn } from "../../core/loop/box_state.ts";
import { withRecordsKeys } from "../../core/record/box_stories.ts";
import { withKills } from "../../core/record/kills.ts";
import type { RecordState } from "../../core/record/record_state.ts";
import { foldRecord } from "../../core/record/fold.ts";
import type { Report } from "../../core/record/report.ts";
import type { EntryOf, JournalEntry } from "../../core/record/run_event.ts";
import { taskKeys } from "../../core/record/task_report.ts";
import { type Box, countedBoxes, isOpen, isTicked } from "../../core/tasks/box.ts";
import { carryKeys } from "../../core/tasks/box_changes.ts";
import { isNewTask } from "../../core/tasks/dropped.ts";
import { readJournalAt } from "../../store/journal.ts";
import type { Project } from "../../store/project.ts";
import { type Journals, StoredRun } from "../../store/reports.ts";
import { readTaskFile, taskTitleOf } from "../../store/task_file.ts";
import { planOnBranch } from "../../store/work_branch.ts";
import { askGit, isAncestor } from "../../system/git.ts";
import { maskAll } from "../../system/secrets.ts";
import { agentsEnd } from "./agents_time.ts";
import { withoutDoneByHand } from "./done_by_hand.ts";
import { readStoredTask, type StoredTask } from "./stored_task.ts";

/** A report, and the events that its boxes' stories and its timeline are made from. */
export interface Reading {
  report: Report;
  journal: JournalEntry[];
}

const startOf = (journal: JournalEntry[]): EntryOf<"run_started"> | undefined =>
  journal.findLast((entry) => entry.type === "run_started");

function withCrash({ privateDir }: Project, { status }: Report, journal: JournalEntry[]): JournalEntry[] {
  const crash = status === "crashed" && { agentsEnd: agentsEnd(privateDir, startOf(journal)?.taskId) };
  return withKills(journal, crash || undefined);
}

/** A run as it ended, with the plan that the user's commands are about now. */
interface EndedRun {
  report: Report;
  journals: Journals;
  taskFile?: string;
  plan: Box[];
  /** The plan is that of the branch that jobs landed on, and not the checkout's. */
  isOnBranch?: boolean;
}

async function readRun(project: Project, runId?: string): Promise<EndedRun | undefined> {
  const run = StoredRun.find(project, Date.now(), runId);
  const report = run?.report();
  if (!run || !report) return undefined;
  const { journals } = run;
  const taskFile = report.task_file ? resolve(project.dir, report.task_file) : undefined;
  const onBranch = report.branch ? await planOnBranch(project, taskFile) : undefined;
  if (!onBranch) return { report, journals, taskFile, plan: readTaskFile(taskFile).boxes };
  return { report: run.report(onBranch.boxes) ?? report, journals, taskFile, plan: onBranch.boxes, isOnBranch: true };
}

/** One run, as it ended. */
export async function reportOfRun(project: Project, runId: string): Promise<Reading | undefined> {
  const ended = await readRun(project, runId);
  return ended && { report: ended.report, journal: withCrash(project, ended.report, ended.journals.run) };
}

/** The task as the user's commands will find it, unless they would no longer carry that run on. */
function storedTaskOf(
  project: Project,
  { report, journals, taskFile }: EndedRun,
): (StoredTask & { entries: JournalEntry[] }) | undefined {
  const stored = readStoredTask(project, taskFile);
  if (!stored?.record) return undefined;
  // On another branch, as after a merge, the task carries on in a copy of its record.
  const isCopy = stored.state.taskId !== startOf(journals.run)?.taskId;
  const entries = isCopy ? maskAll(readJournalAt(stored.record.path)) : journals.task;
  return startOf(entries)?.runId === report.run_id ? { ...stored, entries } : undefined;
}

/** The branch that has the task's ticks, where the user has switched to one that has none of them. */
async function branchWithTicks(
  dir: string,
  journal: JournalEntry[],
  { boxes: states }: RecordState,
  boxes: Box[],
): Promise<string | undefined> {
  const standing = boxes.filter(({ key }) => states.get(key)?.stage.is === "stands");
  const commit = journal.findLast((entry) => entry.type === "ticked")?.boxes[0]?.commit;
  if (!commit || standing.length === 0 || standing.some(isTicked) || await isAncestor(dir, commit, "HEAD")) {
    return undefined;
  }
  const options = ["--count=1", "--format=%(refname:short)", "--contains", commit];
  return await askGit(dir, ["for-each-ref", ...options, "refs/heads", "refs/remotes"]) || undefined;
}

/** Nothing has run on the new plan, so of the task's keys only its boxes say anything. */
function ofNewPlan(report: Report, boxes: Box[], taskFile: string | undefined): Report {
  const { kept, git_changed } = report;
  return {
    ...report,
    ...taskKeys([], boxes, [], null),
    ...waitingOn(boxes, new Map()),
    task_title: taskTitleOf(taskFile) ?? null,
    dropped: [],
    weakened: [],
    test_changes: [],
    accepted: [],
    kept,
    git_changed,
    since_run: "new_plan",
  };
}

/** What `ralph task accept` has left of the guards' findings, if it came after the last run. */
function findingsSinceRun(journal: JournalEntry[]): Partial<Report> {
  const last = journal.findLast(({ type }) => type === "findings" || type === "run_started");
  if (last?.type !== "findings" || !last.betweenRuns) return {};
  const { dropped, weakened, signs = [], notAdopted = [], accepted } = last;
  return { dropped, weakened, test_changes: signs, not_adopted: notAdopted, accepted };
}

/** An undo changes the files, so the check that followed it outdates the run's. */
function checkSinceRun(journal: JournalEntry[]): Partial<Report> {
  const last = journal.findLast(({ type }) => type === "checked_after_undo" || type === "run_started");
  if (last?.type !== "checked_after_undo") return {};
  const { command, passed, exitCode, output } = last;
  return { check: { command, passed, exit_code: exitCode, output }, verified: false };
}

const standingOf = ({ tasks, parked = [], questions = [], dropped, weakened }: Report): unknown[] => [
  tasks,
  parked.length,
  questions.length,
  dropped,
  weakened,
];

async function withPlanAsItIs(project: Project, found: EndedRun): Promise<Reading> {
  const { report: ended, journals, taskFile } = found;
  const plan = maskAll(countedBoxes(found.plan, startOf(journals.run)?.optionalSections));
  const stored = storedTaskOf(project, found);
  const journal = withCrash(project, ended, stored?.entries ?? journals.task);
  if (journal.length === 0 || (plan.length === 0 && ended.boxes.length > 0)) return { report: ended, journal };

  const known = [ended.boxes.map((row, line) => ({ ...row, key: "", line, depth: 0 })), stored?.state.boxes ?? []];
  const isReplaced = ended.status !== "running" && known.some((boxes) => boxes.length > 0 && isNewTask(boxes, plan));
  if (isReplaced) return { report: ofNewPlan(ended, plan, taskFile), journal: [] };

  const boxes = stored ? carryKeys(stored.state.boxes, plan, []) : withRecordsKeys(journal, plan);
  const state = stored?.record?.state ?? foldRecord(journal);
  const branch = !found.isOnBranch && await branchWithTicks(project.dir, journal, state, boxes);
  if (branch) return { report: { ...ended, branch }, journal };

  const ticks = journals.run.filter((entry) => entry.type === "ticked");
  const report: Report = {
    ...ended,
    ...maskAll(taskKeys(journal, boxes, ticks, ended.check)),
    ...maskAll(waitingOn(boxes, state.boxes)),
    ...findingsSinceRun(journal),
    ...checkSinceRun(journal),
  };
  const isReopened = ended.status === "completed" && boxes.some(isOpen);
  const hasChanged = isReopened || !isDeepStrictEqual(standingOf(report), standingOf(ended));
  return { report: { ...report, since_run: ended.exit_reason && hasChanged ? "changed" : null }, journal };
}

/** All runs of the latest task, as things stand now: after any answer, tick, undo, restore, push or new plan. */
export async function currentReport(project: Project): Promise<Reading | undefined> {
  const found = await readRun(project);
  if (!found) return undefined;
  const { report, journal } = await withPlanAsItIs(project, found);
  return {
    report: project.repo ? await withoutDoneByHand(project.repo, report, found.journals.task) : report,
    journal,
  };
}
