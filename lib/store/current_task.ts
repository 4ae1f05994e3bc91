import { resolve } from "node:path";
import { isActive, type Status } from "../core/record/status.ts";
import { type Box, countedBoxes } from "../core/tasks/box.ts";
import { UserError } from "../core/user_error.ts";
import { isFile } from "../system/files.ts";
import { findWork, type FoundWork, isTemplate } from "./find_work.ts";
import type { Project } from "./project.ts";
import { readConfig } from "./settings.ts";
import { readTaskFile } from "./task_file.ts";

/** The task file of the last run, if it is still there. */
export function lastWork(dir: string, { live }: Status): FoundWork | undefined {
  const taskFile = live?.task_file && resolve(dir, live.task_file);
  return taskFile && isFile(taskFile) ? { taskFile } : undefined;
}

/** The work that a status speaks of: the running loop's, else what bare `ralph` would find, else the last run's. */
export function currentWork(project: Project, status: Status): FoundWork | undefined {
  const lastUsed = lastWork(project.dir, status);
  if (lastUsed && isActive(status)) return lastUsed;
  try {
    const found = findWork(readConfig({ project, flags: {} }));
    return isTemplate(found) ? lastUsed ?? found : found;
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return lastUsed;
  }
}

/** A template has none, and a prompt project's optional ones do not count. */
export function requiredBoxesOf(work: FoundWork | undefined): Box[] {
  const { boxes } = readTaskFile(work && !isTemplate(work) ? work.taskFile : undefined);
  return countedBoxes(boxes, work?.promptFile !== undefined);
}
