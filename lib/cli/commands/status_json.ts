// `ralph --status`. Programs call it often, so it loads nothing that only people need.
import { resolve } from "node:path";
import { boxesEvent } from "../../core/record/run_event.ts";
import type { Status } from "../../core/record/status.ts";
import { showBoxes } from "../../core/record/update_status.ts";
import { carryKeys } from "../../core/tasks/box_changes.ts";
import { currentWork, lastWork, requiredBoxesOf } from "../../store/current_task.ts";
import type { FoundWork } from "../../store/find_work.ts";
import { lastTaskFile } from "../../store/last_run.ts";
import { openProject, type Project, projectDir } from "../../store/project.ts";
import { readQueue } from "../../store/queue_file.ts";
import { readStatus, statusJson } from "../../store/status_file.ts";
import { planOnBranch } from "../../store/work_branch.ts";
import { isFolder, statOf } from "../../system/files.ts";
import { print } from "../../ui/terminal.ts";
import { type Call, NOT_SET_UP } from "../command.ts";

/** Whether the boxes that a status counted are those of the task file as it is now. */
function countsAreCurrent(dir: string, { live, timestamp }: Status): boolean {
  if (!live?.task_file) return live !== null;
  return (statOf(resolve(dir, live.task_file))?.mtimeMs ?? Infinity) <= Date.parse(timestamp) || live.ended_at === null;
}

/** The last run's, so that its verdict never stands beside the boxes of another task. */
function workOfStatus(project: Project, status: Status): FoundWork | undefined {
  const [last, current] = [lastWork(project.dir, status), currentWork(project, status)];
  if (last && last.taskFile !== current?.taskFile) return last;
  const taskFile = status.live ? undefined : lastTaskFile(project);
  return current ?? (taskFile ? { taskFile } : undefined);
}

export async function currentStatus(dir: string): Promise<Status> {
  const status = readStatus(dir, Date.now());
  if (countsAreCurrent(dir, status)) return status;
  const project = await openProject(dir);
  const work = workOfStatus(project, status);
  const boxes = (await planOnBranch(project, work?.taskFile))?.boxes ?? requiredBoxesOf(work);
  // The record outlasts a `git clean`, which the status file does not.
  const stored = work && isFolder(project.privateDir)
    ? (await import("../../engine/workspace/stored_task.ts")).readStoredTask(project, work.taskFile)
    : undefined;
  const states = stored?.record?.boxes ?? new Map();
  showBoxes(status, boxesEvent(stored && states.size > 0 ? carryKeys(stored.state.boxes, boxes, []) : boxes, states));
  return status;
}

export async function statusAsJson({ args: [path] }: Call): Promise<number> {
  const dir = projectDir(path, NOT_SET_UP);
  print(statusJson(await currentStatus(dir), readQueue(dir)).trimEnd());
  return 0;
}
