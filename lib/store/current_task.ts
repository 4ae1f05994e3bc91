import { resolve } from "node:path";
import { type Tally, tally } from "../core/box.ts";
import { isActive, type Status } from "../core/status.ts";
import { UserError } from "../core/user_error.ts";
import { isFile } from "../system/files.ts";
import { findWork, type FoundWork, isTemplate } from "./find_work.ts";
import { readConfig } from "./settings.ts";
import { readTaskFile } from "./task_file.ts";

/** The work that a status speaks of: the running loop's, else what bare `ralph` would find, else the last run's. */
export function currentWork(dir: string, status: Status): FoundWork | undefined {
  const lastUsed = status.live?.task_file ? { taskFile: resolve(dir, status.live.task_file) } : undefined;
  if (lastUsed && isActive(status)) return lastUsed;
  try {
    return findWork(readConfig({ dir, flags: {} }));
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return lastUsed && isFile(lastUsed.taskFile) ? lastUsed : undefined;
  }
}

export function currentTally(dir: string, status: Status): Tally {
  const work = currentWork(dir, status);
  const { boxes } = readTaskFile(work && !isTemplate(work) ? work.taskFile : undefined);
  return tally(boxes.filter(({ optional }) => !(optional && work?.promptFile)));
}
