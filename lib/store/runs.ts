import { randomBytes } from "node:crypto";
import { join } from "node:path";
import type { JournalEntry } from "../core/record/run_event.ts";
import { isoTime } from "../core/text/format.ts";
import { listFolder, remove } from "../system/files.ts";
import { readJournalAt } from "./journal.ts";
import { RUNS } from "./paths.ts";

export const JOURNAL = "journal.jsonl";
export const REPORT = "report.json";

const RUNS_KEPT = 20;
const RUNS_WITH_STREAMS = 3;

/** Ids sort by the time of their making. */
export function newRunId(now: number): string {
  const [date, time] = isoTime(now).replace(/[-:.Z]/g, "").split("T");
  return `${date}-${time}${randomBytes(1).toString("hex")}`;
}

export const runFile = (dir: string, id: string, name: string): string => join(dir, RUNS, id, name);

export const listRuns = (dir: string): string[] =>
  listFolder(join(dir, RUNS)).filter((name) => /^\d{8}-\w+$/.test(name));

export const readJournal = (dir: string, id: string): JournalEntry[] => readJournalAt(runFile(dir, id, JOURNAL));

/** Makes room for a new run. Raw streams and the output of checks are the bulk, so they go first. */
export function pruneRuns(dir: string): void {
  for (const [age, id] of listRuns(dir).reverse().entries()) {
    const folder = join(dir, RUNS, id);
    if (age + 1 >= RUNS_KEPT) remove(folder);
    else if (age + 1 >= RUNS_WITH_STREAMS) {
      for (const name of listFolder(folder)) if (/^(stream|check)/.test(name)) remove(join(folder, name));
    }
  }
}
