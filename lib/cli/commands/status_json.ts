import { resolve } from "node:path";
import type { Status } from "../../core/record/status.ts";
import { quickStatus, statusJson } from "../../store/quick_status.ts";
import { statOf } from "../../system/files.ts";
import { quickPrint } from "../../ui/quick_print.ts";

/** Whether the boxes that a status counted are those of the task file as it is now. */
function countsAreCurrent(dir: string, { live, timestamp }: Status): boolean {
  if (!live?.task_file) return live !== null;
  return (statOf(resolve(dir, live.task_file))?.mtimeMs ?? Infinity) <= Date.parse(timestamp) || live.ended_at === null;
}

export async function printStatusJson(dir: string): Promise<number> {
  const now = Date.now();
  const status = quickStatus(dir, now) ?? (await import("../../store/status_file.ts")).readStatus(dir, now);
  // Reading Markdown would double the time that this takes, so it is done only when it must be.
  if (!countsAreCurrent(dir, status)) {
    status.tasks = (await import("../../store/current_task.ts")).currentTally(dir, status);
  }
  quickPrint(statusJson(status));
  return 0;
}
