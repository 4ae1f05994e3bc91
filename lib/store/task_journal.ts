import { join } from "node:path";
import type { Kept } from "../core/record/kept.ts";
import { stillKept } from "../core/record/report.ts";
import type { JournalEntry, RunEvent } from "../core/record/run_event.ts";
import { CappedLog } from "../system/capped_log.ts";
import { listFolder, remove, statOf } from "../system/files.ts";
import { maskAll } from "../system/secrets.ts";
import type { Project } from "./project.ts";
import { readJournalAt } from "./runs.ts";

const TASKS_KEPT = 20;

const LEFT_OUT: RunEvent["type"][] = [
  "calls",
  "allowance",
  "boxes",
  "check_started",
  "circuit",
  "model",
  "notice",
  "job",
];

/** The events of all of a task's runs, out of reach of `git clean` and of the pruning of runs. */
export const taskJournal = ({ privateDir }: Project, taskId: string): string =>
  join(privateDir, "tasks", `${taskId}.jsonl`);

/** As much of an event as a task's report needs, if any. */
export function forTaskJournal(event: RunEvent): RunEvent | undefined {
  if (event.type === "check_finished") return { ...event, check: { ...event.check, output: "" } };
  return LEFT_OUT.includes(event.type) ? undefined : event;
}

export const readTaskJournal = (project: Project, taskId: string): JournalEntry[] =>
  readJournalAt(taskJournal(project, taskId));

/** The one that was added to last comes first. */
function allJournals({ privateDir }: Project): string[] {
  const paths = listFolder(join(privateDir, "tasks")).map((name) => join(privateDir, "tasks", name));
  const changedAt = (path: string): number => statOf(path)?.mtimeMs ?? 0;
  return paths.sort((a, b) => changedAt(b) - changedAt(a));
}

/** The latest task's runs, each with its part of the journal. */
export function runsOfLatestTask(project: Project): Map<string, JournalEntry[]> {
  let id = "";
  const entries = allJournals(project).slice(0, 1).flatMap(readJournalAt);
  const runs = Map.groupBy(entries, (entry) => id = entry.type === "run_started" ? entry.runId : id);
  runs.delete("");
  return runs;
}

/** The copies of the user's work that another task's run made just before this one, and never got to report. */
export function unreportedCopies(project: Project, taskId: string): Kept[] {
  const [latest] = allJournals(project);
  if (!latest || latest === taskJournal(project, taskId)) return [];
  const entries = readJournalAt(latest);
  return stillKept(entries.slice(entries.findLastIndex(({ type }) => type === "run_finished") + 1));
}

/** For what happens between runs. */
export function addToTaskJournal(project: Project, taskId: string, event: RunEvent): void {
  const log = new CappedLog(taskJournal(project, taskId));
  log.append(`\n${JSON.stringify({ ...maskAll(event), at: Date.now() })}\n`);
  log.close();
}

export function pruneTaskJournals(project: Project): void {
  for (const path of allJournals(project).slice(TASKS_KEPT)) remove(path);
}
