import { resolve } from "node:path";
import { buildReport, type Report } from "../core/record/report.ts";
import { isActive } from "../core/record/status.ts";
import { parseJson } from "../core/text/json_text.ts";
import { readText } from "../system/files.ts";
import { writePrivate } from "../system/private_files.ts";
import { maskAll } from "../system/secrets.ts";
import { listRuns, readJournal, REPORT, runFile } from "./runs.ts";
import { versioned } from "./state_file.ts";
import { readStatus } from "./status_file.ts";
import { readTaskFile } from "./task_file.ts";

export function saveReport(dir: string, report: Report): void {
  writePrivate(runFile(dir, report.run_id, REPORT), versioned(report));
}

/** A run's report, by default the latest's: as saved at its end, or else made now from its journal. */
export function readReport(dir: string, now: number, runId?: string): Report | undefined {
  const status = readStatus(dir, now);
  const id = runId ?? status.live?.run_id ?? listRuns(dir).at(-1);
  if (id === undefined) return undefined;
  const saved = parseJson(readText(runFile(dir, id, REPORT)) ?? "");
  if (saved instanceof Object && "run_id" in saved && "boxes" in saved) return maskAll(saved as Report);
  const journal = readJournal(dir, id);
  const taskFile = journal.findLast((entry) => entry.type === "run_started")?.taskFile;
  const { boxes } = readTaskFile(taskFile && resolve(dir, taskFile));
  const isRunning = isActive(status) && id === status.live?.run_id;
  return journal.length > 0
    ? buildReport(maskAll(journal), maskAll(boxes), isRunning ? "running" : "crashed")
    : undefined;
}
