import { join, relative, resolve } from "node:path";
import { formatSpent } from "../../core/record/cost.ts";
import { isActive, type Status } from "../../core/record/status.ts";
import { boxId, findBox, isOpen, quoteTitle, stableId, tally } from "../../core/tasks/box.ts";
import { selectBox } from "../../core/tasks/select_box.ts";
import { formatClock } from "../../core/text/format.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { UserError } from "../../core/user_error.ts";
import { readIteration } from "../../store/counters.ts";
import { currentWork, requiredBoxesOf } from "../../store/current_task.ts";
import { RALPH_DIR } from "../../store/paths.ts";
import { openProject, projectDir } from "../../store/project.ts";
import { readQueue } from "../../store/queue_file.ts";
import { planOnBranch } from "../../store/work_branch.ts";
import { isFolder } from "../../system/files.ts";
import { crashAdvice, crashedLoop } from "../../ui/crash.ts";
import { renderQueue } from "../../ui/queue/text.ts";
import { factTable, table } from "../../ui/layout.ts";
import { print } from "../../ui/terminal.ts";
import { type Call, NOT_SET_UP } from "../command.ts";
import { loopRows } from "../named/list.ts";
import { currentStatus, statusAsJson } from "./status_json.ts";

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

export async function status(call: Call): Promise<number> {
  if (call.options.json) return await statusAsJson(call);
  print(await describeStatus(projectDir(call.args[0], NOT_SET_UP)));
  return 0;
}
