// The records of all of a project's tasks.
import { join } from "node:path";
import type { Kept } from "../core/record/kept.ts";
import { stillKept } from "../core/record/task_report.ts";
import type { JournalEntry } from "../core/record/run_event.ts";
import { listFolder, remove, statOf } from "../system/files.ts";
import { readJournalAt } from "./journal.ts";
import type { Project } from "./project.ts";
import { newRunId } from "./runs.ts";
import { recordPath, recordsFolder, TaskRecord } from "./task_record.ts";

const TASKS_KEPT = 20;

/** The record that was added to last comes first. */
function allRecords(project: Project): string[] {
  const folder = recordsFolder(project);
  const changedAt = (path: string): number => statOf(path)?.mtimeMs ?? 0;
  return listFolder(folder).map((name) => join(folder, name)).sort((a, b) => changedAt(b) - changedAt(a));
}

/** The latest task's runs, each with its part of the record. */
export function runsOfLatestTask(project: Project): Map<string, JournalEntry[]> {
  let id = "";
  const entries = allRecords(project).slice(0, 1).flatMap(readJournalAt);
  const runs = Map.groupBy(entries, (entry) => id = entry.type === "run_started" ? entry.runId : id);
  runs.delete("");
  return runs;
}

/** The copies of the user's work that another task's run made just before this one, and never got to report. */
export function unreportedCopies(project: Project, taskId: string): Kept[] {
  const [latest] = allRecords(project);
  if (!latest || latest === recordPath(project, taskId)) return [];
  const entries = readJournalAt(latest);
  return stillKept(entries.slice(entries.findLastIndex(({ type }) => type === "run_finished") + 1));
}

/** Removes the oldest records, but for those of `unfinishedTasks`, which hold the user's answers. */
export function pruneRecords(project: Project, unfinishedTasks: () => string[]): void {
  const old = allRecords(project).slice(TASKS_KEPT);
  if (old.length === 0) return;
  const needed = new Set(unfinishedTasks().map((taskId) => recordPath(project, taskId)));
  for (const path of old) if (!needed.has(path)) remove(path);
}

/**
 * Gives a task's state on another branch a record of its own, so that what is done on one branch says nothing of the
 * other. An iteration that is `inFlight` stays out of the copy. Returns the copy's id.
 */
export function copyRecord(project: Project, { taskId, inFlight }: { taskId?: string; inFlight: boolean }): string {
  const entries = taskId ? readJournalAt(recordPath(project, taskId)) : [];
  const lastBegun = entries.findLastIndex(({ type }) => type === "work_began");
  const id = newRunId(Date.now());
  const copy = new TaskRecord(recordPath(project, id));
  copy.startWith(inFlight && lastBegun >= 0 ? entries.slice(0, lastBegun) : entries);
  copy.flush();
  copy.log.close();
  return id;
}
