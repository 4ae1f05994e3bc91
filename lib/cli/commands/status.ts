import { join, relative, resolve } from "node:path";
import { formatSpent } from "../../core/record/cost.ts";
import { boxesEvent } from "../../core/record/run_event.ts";
import { isActive, type Status } from "../../core/record/status.ts";
import { showBoxes } from "../../core/record/update_status.ts";
import { boxId, findBox, isOpen, quoteTitle, stableId, tally } from "../../core/tasks/box.ts";
import { carryKeys } from "../../core/tasks/box_changes.ts";
import { selectBox } from "../../core/tasks/select_box.ts";
import { formatClock } from "../../core/text/format.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { UserError } from "../../core/user_error.ts";
import { readIteration } from "../../store/counters.ts";
import { currentWork, lastWork, requiredBoxesOf } from "../../store/current_task.ts";
import type { FoundWork } from "../../store/find_work.ts";
import { lastTaskFile } from "../../store/last_run.ts";
import { RALPH_DIR } from "../../store/paths.ts";
import { openProject, type Project, projectDir } from "../../store/project.ts";
import { readQueue } from "../../store/queue_file.ts";
import { readStatus, statusJson } from "../../store/status_file.ts";
import { planOnBranch } from "../../store/work_branch.ts";
import { isFolder, statOf } from "../../system/files.ts";
import { crashAdvice, crashedLoop } from "../../ui/crash.ts";
import { renderQueue } from "../../ui/queue/text.ts";
import { factTable, print, table } from "../../ui/terminal.ts";
import { type Call, NOT_SET_UP } from "../command.ts";
import { loopRows } from "../named/list.ts";

function stateOf(dir: string, status: Status): string {
  if (isActive(status)) {
    const until = status.waiting_until ? `, until ${formatClock(Date.parse(status.waiting_until))}` : "";
    const pause = status.live!.pause_requested ? ", to pause after this iteration" : "";
    return `${status.status} (pid ${status.pid})${pause}: ${status.last_action}${until}`;
  }
  if (status.status === "crashed") {
    return `crashed: pid ${status.pid} is gone. ${crashAdvice(crashedLoop(dir, status))}`;
  }
  return status.live?.last_line ? `${status.status}. ${status.live.last_line}` : "not started";
}

export async function describeStatus(dir: string): Promise<string> {
  const status = await currentStatus(dir);
  const project = await openProject(dir);
  const work = currentWork(project, status);
  const taskFile = work?.taskFile;
  if (!taskFile && !isFolder(join(dir, RALPH_DIR))) {
    throw new UserError("Nothing is set up here. Run `ralph init`.", NOT_SET_UP);
  }
  const onBranch = await planOnBranch(project, taskFile);
  const boxes = onBranch?.boxes ?? requiredBoxesOf(work);
  const { done, total } = tally(boxes);
  const lastFile = status.live?.task_file;
  const isOfOtherTask = lastFile && resolve(dir, lastFile) !== taskFile;
  const parked = isOfOtherTask ? [] : status.live?.parked ?? [];
  const asked = status.questions.map(({ id, text }): [string, string] => {
    const box = isOfOtherTask ? undefined : findBox(boxes, id);
    return box ? [stableId(box), `${quoteTitle(box)}: ${oneLine(text, 600)}`] : [oneLine(id), oneLine(text, 600)];
  });
  const state = stateOf(dir, status);
  const isReopened = status.status === "completed" && boxes.some(isOpen);
  const lastRun = isOfOtherTask ? `${lastFile}: ${state}` : state;
  const rows = {
    Task: taskFile && `${relative(dir, taskFile)}: ${done}/${total} done`,
    Branch: onBranch?.branch,
    Next: selectBox(boxes, (box) => parked.includes(boxId(box)))?.description,
    Iteration: String(readIteration(dir)),
    [isOfOtherTask || isReopened ? "Last run" : "State"]: lastRun,
    Circuit: status.circuit === "CLOSED" ? undefined : status.circuit,
    Cost: status.live && formatSpent(status),
  };
  const loops = loopRows(dir);
  const queue = readQueue(dir);
  return factTable(rows, 600) +
    (queue ? `\n\n${renderQueue(queue)}` : "") +
    (asked.length > 0 && !queue ? `\n\nQuestions, for \`ralph answer ID "..."\`\n${table(asked)}` : "") +
    (loops.length > 0 ? `\n\nNamed loops\n${table(loops)}` : "");
}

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

async function currentStatus(dir: string): Promise<Status> {
  const status = readStatus(dir, Date.now());
  if (countsAreCurrent(dir, status)) return status;
  const project = await openProject(dir);
  const work = workOfStatus(project, status);
  const boxes = (await planOnBranch(project, work?.taskFile))?.boxes ?? requiredBoxesOf(work);
  // The record outlasts a `git clean`, which the status file does not.
  const stored = work && (await import("../../engine/workspace/stored_task.ts")).readStoredTask(project, work.taskFile);
  const states = stored?.record?.boxes ?? new Map();
  showBoxes(status, boxesEvent(stored && states.size > 0 ? carryKeys(stored.state.boxes, boxes, []) : boxes, states));
  return status;
}

export async function status({ args: [path], options }: Call): Promise<number> {
  const dir = projectDir(path, NOT_SET_UP);
  print(options.json ? statusJson(await currentStatus(dir), readQueue(dir)).trimEnd() : await describeStatus(dir));
  return 0;
}
