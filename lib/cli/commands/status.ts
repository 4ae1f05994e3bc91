import { join, relative } from "node:path";
import { isActive, type Status } from "../../core/record/status.ts";
import { tally } from "../../core/tasks/box.ts";
import { selectBox } from "../../core/tasks/select_box.ts";
import { formatCost } from "../../core/text/format.ts";
import { UserError } from "../../core/user_error.ts";
import { readIteration } from "../../store/counters.ts";
import { currentWork, requiredBoxesOf } from "../../store/current_task.ts";
import { RALPH_DIR } from "../../store/paths.ts";
import { projectDir } from "../../store/project.ts";
import { readStatus } from "../../store/status_file.ts";
import { isFolder } from "../../system/files.ts";
import { crashAdvice, crashedLoop } from "../../ui/crash.ts";
import { factTable, print, table } from "../../ui/terminal.ts";
import { type Call, NOT_SET_UP } from "../command.ts";
import { loopRows } from "../named/list.ts";
import { printStatusJson } from "./status_json.ts";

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

export async function status({ args: [path], options }: Call): Promise<number> {
  const dir = projectDir(path, NOT_SET_UP);
  if (options.json) return await printStatusJson(dir);
  print(describeStatus(dir));
  return 0;
}
