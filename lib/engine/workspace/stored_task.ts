import { relative } from "node:path";
import { agentsSettingsFile, readAgentsSettings } from "../../store/agents_settings.ts";
import { readJournalAt } from "../../store/journal.ts";
import type { Project } from "../../store/project.ts";
import { recordPath, TaskRecord } from "../../store/task_record.ts";
import { copyRecord } from "../../store/task_records.ts";
import { workBranchFile } from "../../store/work_branch.ts";
import { currentBranch, isAncestor } from "../../system/git.ts";
import { forgetAgentsEnd } from "./agents_time.ts";
import { carryOverCheckout, leaveSharedRecord } from "./format_1.ts";
import { emptyTaskState, lastBranchFile, type TaskState, taskStateFile } from "./task_state.ts";

/** A task's state and record, as a branch's last run left them. */
export interface StoredTask {
  branch?: string;
  state: TaskState;
  /** Missing where no run has begun one. */
  record?: TaskRecord;
}

function readOnBranch(project: Project, taskFile: string | undefined, branch?: string): StoredTask | undefined {
  const file = taskStateFile(project, taskFile, branch);
  const state = file.read();
  if (!state?.taskId) return state && { branch, state };
  const history = leaveSharedRecord(project, file.path, state);
  const record = new TaskRecord(recordPath(project, state.taskId));
  record.startWith(history);
  carryOverCheckout(file.path, branch, record);
  return { branch, state, record };
}

/** For a look that opens no workspace. Returns undefined where the task has never been run. */
export const readStoredTask = (project: Project, taskFile: string | undefined): StoredTask | undefined =>
  readOnBranch(project, taskFile, lastBranchFile(project, taskFile).read()?.branch);

function store(project: Project, taskFile: string | undefined, { branch, state, record }: StoredTask): void {
  record?.flush();
  record?.log.close();
  taskStateFile(project, taskFile, branch).write(state);
}

/** A branch that is made from another has the same task, and so takes over what stands against it. */
export function inheritTask(
  project: Project,
  taskFile: string | undefined,
  from: string | undefined,
  to: string,
): void {
  const stored = readOnBranch(project, taskFile, from);
  if (stored) store(project, taskFile, stored);
  const state = stored?.state ?? emptyTaskState();
  // The new branch is the one that carries on, so an iteration that a crash cut short goes with it.
  const taskId = copyRecord(project, { taskId: state.taskId, inFlight: false });
  taskStateFile(project, taskFile, to).write({ ...state, madeFrom: from, taskId });
}

/** Whether HEAD has the commit of the last box that was ticked on `branch`. */
async function isMerged(project: Project, taskFile: string | undefined, branch: string | undefined): Promise<boolean> {
  const record = readOnBranch(project, taskFile, branch)?.record;
  const commit = record && readJournalAt(record.path).findLast((entry) => entry.type === "ticked")?.boxes[0]?.commit;
  return commit ? await isAncestor(project.dir, commit, "HEAD") : false;
}

/**
 * A task's record follows the user from the branch of its last run to one into which they have merged that. Where jobs
 * land on a work branch, it follows them to any branch that has no record of its own.
 */
export async function carryTaskHere(project: Project, taskFile: string | undefined): Promise<void> {
  const here = await currentBranch(project.dir);
  const last = lastBranchFile(project, taskFile).read();
  if (!here || !last || last.branch === here) return;
  const isNewHere = workBranchFile(project, taskFile).read() && !taskStateFile(project, taskFile, here).read();
  if (isNewHere || await isMerged(project, taskFile, last.branch)) inheritTask(project, taskFile, last.branch, here);
}

/** Has the next run take what has changed since the last for an agent's doing, as it would after a crash. */
export function reopenIteration(project: Project, taskFile: string | undefined): void {
  const stored = readStoredTask(project, taskFile);
  forgetAgentsEnd(project.privateDir);
  if (!stored) return;
  store(project, taskFile, { ...stored, state: { ...stored.state, inFlight: true } });
  const { branch, state: { boxes, head } } = stored;
  const inFlight = { plan: taskFile && relative(project.dir, taskFile), boxes, branch, head };
  agentsSettingsFile(project).write({ ...readAgentsSettings(project), inFlight });
}
