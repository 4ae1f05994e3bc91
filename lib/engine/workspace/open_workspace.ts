// Reads a folder's stored state, in any format, and makes its workspace. Nothing is written.
import type { Warn } from "../../store/state_file.ts";
import { readTaskFile } from "../../store/task_file.ts";
import { loadParser } from "../../system/grammars.ts";
import { carryOverCheck, carryOverCheckout, carryOverWorktree, leaveSharedRecord } from "./format_1.ts";
import { branchOfTaskState } from "./recovery.ts";
import type { Borrowed, WorkspaceSpec } from "./spec.ts";
import { TaskStateStore } from "./task_state_store.ts";
import { snapshotOf, WorkingTree } from "./working_tree.ts";
import { Workspace } from "./workspace.ts";

async function findFolder({ project, taskFile }: WorkspaceSpec): Promise<{ tree: WorkingTree; store: TaskStateStore }> {
  const [snapshot] = await Promise.all([snapshotOf(project), loadParser()]);
  const store = new TaskStateStore(project, taskFile, await branchOfTaskState(project, taskFile, snapshot));
  return { tree: new WorkingTree(project, taskFile, snapshot), store };
}

/** The user's checkout, as the last run there left it. */
export async function openWorkspace(spec: WorkspaceSpec, warn?: Warn): Promise<Workspace> {
  const { tree, store } = await findFolder(spec);
  const state = store.read(warn);
  const history = leaveSharedRecord(spec.project, store.path, state);
  const workspace = new Workspace(spec, tree, store, state);
  const { record, settings, tamperCheck: { hasNewTask } } = workspace;
  if (!hasNewTask) record.startWith(history);
  const hasNewCheck = hasNewTask && "test_command" in readTaskFile(spec.taskFile).frontMatter;
  if (!hasNewCheck) carryOverCheck(store.path, settings);
  await workspace.takeUp();
  if (!hasNewTask) carryOverCheckout(store.path, store.branch, record);
  return workspace;
}

/** All that is uncommitted in a worktree is its agents' work, but for `setupFiles`. */
export async function openWorktree(
  spec: WorkspaceSpec,
  borrowed: Borrowed,
  setupFiles: Record<string, string>,
): Promise<Workspace> {
  const { tree, store } = await findFolder(spec);
  const state = store.read();
  state.boxes = borrowed.boxes ?? state.boxes;
  const workspace = new Workspace(spec, tree, store, state, borrowed);
  await workspace.takeUp();
  carryOverWorktree(store.path, borrowed.record);
  workspace.tamperCheck.check = borrowed.check;
  state.usersFiles = { ...setupFiles };
  return workspace;
}
