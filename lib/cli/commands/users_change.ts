import { resolve } from "node:path";
import { waitingOn } from "../../core/loop/box_state.ts";
import type { Status } from "../../core/record/status_schema.ts";
import { isOpen, tally } from "../../core/tasks/box.ts";
import type { PlanEdit } from "../../core/tasks/plan_edit.ts";
import { UserError } from "../../core/user_error.ts";
import { openCheckout } from "../../engine/place/after_crash.ts";
import { applyChange, betweenRuns, changeBoxes, describeEdit, type OpenTask } from "../../engine/run/users_changes.ts";
import type { WorkspaceSpec } from "../../engine/workspace/spec.ts";
import { carryTaskHere, readStoredTask } from "../../engine/workspace/stored_task.ts";
import { BranchTask } from "../../plans/parallel/branch_task.ts";
import { type Asked, postRequest, readRequests, removeRequest } from "../../store/inbox.ts";
import { readLoops, saveLoop, taskFileOf } from "../../store/named/loops.ts";
import type { Project } from "../../store/project.ts";
import { runningQueue, updateAsks } from "../../store/queue_file.ts";
import { isInsideLoop, runningLoop, withRunLock } from "../../store/run_lock.ts";
import { readStatus, statusFile } from "../../store/status_file.ts";
import { editTaskFile } from "../../store/task_file.ts";
import { branchBoxesFile, type PlanOnBranch, planOnBranch } from "../../store/work_branch.ts";
import { sleep } from "../../system/clock.ts";
import { maskAll } from "../../system/secrets.ts";
import { complain } from "../../ui/terminal.ts";

const POLL_MS = 50;

/** The running loop's reply. Nothing if it ended first. */
async function askLoop(project: Project, asked: Asked, signal: AbortSignal): Promise<Asked["reply"]> {
  const id = postRequest(project, asked);
  const current = (): Asked | undefined => readRequests(project).find((request) => request.id === id);
  while (current() && !current()!.reply && runningLoop(project) && !signal.aborted) await sleep(POLL_MS, signal);
  const reply = current()?.reply;
  removeRequest(project, id);
  if (!reply && signal.aborted) throw new UserError("The loop has not answered yet.", signal.reason.exitCode);
  return reply;
}

/** The dashboard shows the last run's status, in which a box that is answered now would still ask. */
function updateQuestions(workspace: OpenTask): void {
  const file = statusFile(workspace.spec.project.dir);
  const status = file.read();
  if (!status || !isAbout(workspace.spec, status)) return;
  const { parked, questions } = waitingOn(workspace.boxes, workspace.record.boxes);
  const { boxesElsewhere: boxes, spec: { project } } = workspace;
  if (boxes) branchBoxesFile(project.dir, status.live!.run_id).write({ boxes: maskAll(boxes) });
  file.write({
    ...status,
    tasks: { ...status.tasks, ...boxes && tally(boxes), parked: parked.length },
    questions,
    live: { ...status.live!, parked },
  });
}

/** The dashboard shows how the check last came out, also where that was after the run. */
export function updateLastCheck({ spec }: OpenTask, passed: boolean): void {
  const file = statusFile(spec.project.dir);
  const status = file.read();
  if (!status?.live || !isAbout(spec, status)) return;
  file.write({ ...status, live: { ...status.live, last_check: { passed, at: Date.now() } } });
}

export function updateRecords(workspace: OpenTask): void {
  updateQuestions(workspace);
  const { boxes, spec: { project: { dir }, taskFile } } = workspace;
  if (taskFile) updateAsks(dir, taskFile, maskAll(waitingOn(boxes, workspace.record.boxes)), boxes);
  const loop = readLoops(dir).find((loop) => loop.status === "completed" && taskFileOf(dir, loop) === taskFile);
  if (loop && boxes.some(isOpen)) saveLoop(dir, { ...loop, status: "paused", completedAt: undefined });
}

const isAbout = ({ project, taskFile }: WorkspaceSpec, { live }: Status): boolean =>
  Boolean(live?.task_file) && resolve(project.dir, live!.task_file!) === taskFile;

/** Whether ralph holds a record that an edit of the file alone would contradict, or leave out of date. */
function hasRecord(spec: WorkspaceSpec): boolean {
  const { project, taskFile } = spec;
  if (runningLoop(project)) return isAbout(spec, readStatus(project.dir, Date.now()));
  const { state, record } = readStoredTask(project, taskFile) ?? {};
  return Boolean(state?.inFlight || record?.boxes.size);
}

async function changeOnBranch(spec: WorkspaceSpec, plan: PlanOnBranch, asked: Asked): Promise<string> {
  const task = await BranchTask.open(spec, plan);
  const told = await changeBoxes(task, asked, betweenRuns(task), task.editPlan);
  updateRecords(task);
  return `On ${plan.branch}: ${told}`;
}

/** Makes a change as the user's, and returns what to tell them. A running loop holds the record, so it is asked to. */
export async function changeAsUser(spec: WorkspaceSpec, asked: Asked, signal: AbortSignal): Promise<string> {
  const { project, taskFile } = spec;
  const isEdit = !["accept", "answer", "redo"].includes(asked.kind);
  // An agent's edit is judged like any other that it makes.
  if (isEdit && (isInsideLoop(project) || (!hasRecord(spec) && !await planOnBranch(project, taskFile)))) {
    return describeEdit(asked as PlanEdit, editTaskFile(taskFile!, asked as PlanEdit));
  }
  if (isInsideLoop(project)) {
    const what = asked.kind === "accept" ? "accept changes to the task" : asked.kind;
    throw new UserError(`Only the user can ${what}, not an agent that ralph started.`);
  }
  while (runningLoop(project)) {
    if (runningQueue(project) && !isAbout(spec, readStatus(project.dir, Date.now()))) {
      throw new UserError("The queue is at work on another plan. Try again when it has ended, or after `ralph stop`.");
    }
    const reply = await askLoop(project, asked, signal);
    if (reply?.ok) return reply.text;
    if (reply) throw new UserError(reply.text);
  }
  return await withRunLock(project, async () => {
    // What there is to accept is in the checkout.
    const plan = asked.kind === "accept" ? undefined : await planOnBranch(project, taskFile);
    if (plan) return await changeOnBranch(spec, plan, asked);
    await carryTaskHere(project, taskFile);
    const workspace = await openCheckout(spec, complain);
    const told = await applyChange(workspace, asked, betweenRuns(workspace));
    updateRecords(workspace);
    return told;
  });
}
