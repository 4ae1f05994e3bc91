import { join, relative, resolve } from "node:path";
import { isActive, type Status } from "../../core/record/status.ts";
import { tally } from "../../core/tasks/box.ts";
import { selectBox } from "../../core/tasks/select_box.ts";
import { formatCost } from "../../core/text/format.ts";
import { UserError } from "../../core/user_error.ts";
import { readIteration } from "../../store/counters.ts";
import { currentWork, requiredBoxesOf } from "../../store/current_task.ts";
import { RALPH_DIR } from "../../store/paths.ts";
import { projectDir } from "../../store/project.ts";
import { readStatus, statusJson } from "../../store/status_file.ts";
import { isFolder, statOf } from "../../system/files.ts";
import { crashAdvice, crashedLoop } from "../../ui/crash.ts";
import { factTable, print, table } from "../../ui/terminal.ts";
import { type Call, NOT_SET_UP } from "../command.ts";
import { loopRows } from "../named/list.ts";

function stateOf(dir: string, status: Status): string {
  if (isActive(status)) return `${status.status} (pid ${status.pid}): ${status.last_action}`;
  if (status.status === "crashed") {
    return `crashed: pid ${status.pid} is gone. ${crashAdvice(crashedLoop(dir, status))}`;
  }
  return status.live?.last_line ? `${status.status}. ${status.live.last_line}` : "not started";
}

export function describeStatus(dir: string): string {
  const status = readStatus(dir, Date.now());
  const work = currentWork(dir, status);
  const taskFile = work?.taskFile;
  if (!taskFile && !isFolder(join(dir, RALPH_DIR))) {
    throw new UserError("Nothing is set up here. Run `ralph init`.", NOT_SET_UP);
  }
  const boxes = requiredBoxesOf(work);
  const { done, total } = tally(boxes);
  const rows = {
    Task: taskFile && `${relative(dir, taskFile)}: ${done}/${total} done`,
    Next: selectBox(boxes)?.description,
    Iteration: String(readIteration(dir)),
    State: stateOf(dir, status),
    Circuit: status.circuit === "CLOSED" ? undefined : status.circuit,
    Cost: status.live && formatCost(status.cost_usd, status.cost_estimated),
  };
  const loops = loopRows(dir);
  return factTable(rows, 600) + (loops.length > 0 ? `\n\nNamed loops\n${table(loops)}` : "");
}

/** Whether the boxes that a status counted are those of the task file as it is now. */
function countsAreCurrent(dir: string, { live, timestamp }: Status): boolean {
  if (!live?.task_file) return live !== null;
  return (statOf(resolve(dir, live.task_file))?.mtimeMs ?? Infinity) <= Date.parse(timestamp) || live.ended_at === null;
}

function currentStatus(dir: string): Status {
  const status = readStatus(dir, Date.now());
  return countsAreCurrent(dir, status)
    ? status
    : { ...status, tasks: tally(requiredBoxesOf(currentWork(dir, status))) };
}

export function status({ args: [path], options }: Call): number {
  const dir = projectDir(path, NOT_SET_UP);
  print(options.json ? statusJson(currentStatus(dir)).trimEnd() : describeStatus(dir));
  return 0;
}
