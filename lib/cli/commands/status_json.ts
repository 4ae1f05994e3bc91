import { resolve } from "node:path";
import type { Status } from "../../core/record/status.ts";
import { readStatus, statusJson } from "../../store/status_file.ts";
import { statOf } from "../../system/files.ts";
import { write } from "../../ui/terminal.ts";

/** Whether the boxes that a status counted are those of the task file as it is now. */
function countsAreCurrent(dir: string, { live, timestamp }: Status): boolean {
  if (!live?.task_file) return live !== null;
  return (statOf(resolve(dir, live.task_file))?.mtimeMs ?? Infinity) <= Date.parse(timestamp) || live.ended_at === null;
}

export async function printStatusJson(dir: string): Promise<number> {
  const status = readStatus(dir, Date.now());
  if (!countsAreCurrent(dir, status)) {
    status.tasks = (await import("../../store/current_task.ts")).currentTally(dir, status);
  }
  write(statusJson(status));
  return 0;
}
