import { resolve } from "node:path";
import type { Question } from "../core/loop/box_state.ts";
import { withRecordsKeys } from "../core/record/box_stories.ts";
import { buildReport, type Report } from "../core/record/report.ts";
import type { JournalEntry } from "../core/record/run_event.ts";
import { isActive } from "../core/record/status.ts";
import { type Box, boxId, stableId } from "../core/tasks/box.ts";
import { pairBoxes } from "../core/tasks/box_pairing.ts";
import { parseJson } from "../core/text/json_text.ts";
import { readText } from "../system/files.ts";
import { writePrivate } from "../system/private_files.ts";
import { maskAll } from "../system/secrets.ts";
import { readJournalAt } from "./journal.ts";
import type { Project } from "./project.ts";
import { listRuns, readJournal, REPORT, runFile } from "./runs.ts";
import { versioned } from "./state_file.ts";
import { readStatus } from "./status_file.ts";
import { readTaskFile } from "./task_file.ts";
import { recordPath } from "./task_record.ts";
import { runsOfLatestTask } from "./task_records.ts";

export function saveReport(dir: string, report: Report): void {
  writePrivate(runFile(dir, report.run_id, REPORT), versioned(report));
}

/** The oldest first. The task's journal still has those whose folders are gone. */
export const knownRuns = (project: Project): string[] =>
  [...new Set([...listRuns(project.dir), ...runsOfLatestTask(project).keys()])].sort();

/** A run's journal, and that of its whole task. Release 0.1.0 kept only the first. */
export interface Journals {
  run: JournalEntry[];
  task: JournalEntry[];
}

function journalsOf(project: Project, id: string): Journals {
  const own = readJournal(project.dir, id);
  const run = maskAll(own.length > 0 ? own : runsOfLatestTask(project).get(id) ?? []);
  const taskId = run.findLast((entry) => entry.type === "run_started")?.taskId;
  const task = taskId ? maskAll(readJournalAt(recordPath(project, taskId))) : [];
  return { run, task: task.length > 0 ? task : run };
}

/** `line_N` must mean the same box here as in a command, also when the file has gained a line since. */
function withTodaysIds({ dir }: Project, report: Report, plan?: Box[]): Report {
  const then = report.boxes.map((row, index) => ({ ...row, key: "", line: index + 1, depth: 0 }));
  const { pairs } = pairBoxes(
    then,
    plan ?? readTaskFile(report.task_file ? resolve(dir, report.task_file) : undefined).boxes,
  );
  const boxes = report.boxes.map((row, index) => {
    const now = pairs.get(then[index]);
    return now && row.id ? { ...row, id: boxId(now), line: now.line, stable_id: row.stable_id ?? stableId(now) } : row;
  });
  const renamed = new Map(report.boxes.map(({ id }, index) => [id, boxes[index].id]));
  const follow = (items?: Question[]): Question[] | undefined =>
    items?.map(({ id, text }) => ({ id: renamed.get(id) ?? id, text }));
  const parked = report.parked?.map((id) => renamed.get(id) ?? id);
  return { ...report, boxes, parked, questions: follow(report.questions), yours: follow(report.yours) };
}

/** One run's files. Its journals are long, so they are read once, and only if they are needed. */
export class StoredRun {
  private read?: Journals;

  private constructor(
    private readonly project: Project,
    private readonly id: string,
    private readonly isRunning: boolean,
  ) {}

  /** By default the latest. */
  static find(project: Project, now: number, runId?: string): StoredRun | undefined {
    const status = readStatus(project.dir, now);
    const id = runId ?? status.live?.run_id ?? knownRuns(project).at(-1);
    return id === undefined ? undefined : new StoredRun(project, id, isActive(status) && id === status.live?.run_id);
  }

  get journals(): Journals {
    this.read ??= journalsOf(this.project, this.id);
    return this.read;
  }

  /**
   * As saved at the run's end, or else made now from its journal. `plan` has the boxes where they are on another branch
   * than the checkout's.
   */
  report(plan?: Box[]): Report | undefined {
    const { project, id } = this;
    const saved = parseJson(readText(runFile(project.dir, id, REPORT)) ?? "");
    if (saved instanceof Object && "run_id" in saved && "boxes" in saved) {
      return withTodaysIds(project, maskAll(saved as Report), plan);
    }
    const { run, task } = this.journals;
    if (run.length === 0) return undefined;
    const taskFile = run.findLast((entry) => entry.type === "run_started")?.taskFile;
    const boxes = withRecordsKeys(
      task,
      maskAll(plan ?? readTaskFile(taskFile && resolve(project.dir, taskFile)).boxes),
    );
    return buildReport(run, task, boxes, this.isRunning ? "running" : "crashed");
  }
}

/** A run's report as that run ended, by default the latest's. */
export const readReport = (project: Project, now: number, runId?: string): Report | undefined =>
  StoredRun.find(project, now, runId)?.report();
