import { join, relative } from "node:path";
import type { Box } from "../../core/tasks/box.ts";
import { carryKeys } from "../../core/tasks/box_changes.ts";
import { UserError } from "../../core/user_error.ts";
import { refsOfTask } from "../../engine/checkpoint/checkpoint_refs.ts";
import { Copies } from "../../engine/copy/copies.ts";
import { WorktreeCopy } from "../../engine/copy/worktree_copy.ts";
import type { OpenTask, PlanEditor } from "../../engine/run/users_changes.ts";
import { openWorktree } from "../../engine/workspace/open_workspace.ts";
import type { WorkspaceSpec } from "../../engine/workspace/spec.ts";
import { readStoredTask } from "../../engine/workspace/stored_task.ts";
import type { TaskState } from "../../engine/workspace/task_state.ts";
import type { Workspace } from "../../engine/workspace/workspace.ts";
import { openProject } from "../../store/project.ts";
import type { TaskRecord } from "../../store/task_record.ts";
import type { PlanOnBranch } from "../../store/work_branch.ts";
import { git } from "../../system/git.ts";
import { checkoutOf, MECHANICAL } from "../../system/git_worktree.ts";
import { commitPlanEdit } from "./branch_commit.ts";
import { CommittedTasks } from "./committed_tasks.ts";
import { localTarget, type Target } from "./target.ts";

/** A task whose plan is on its work branch, for the user's commands between runs. They leave the checkout as it is. */
export class BranchTask implements OpenTask {
  boxes: Box[];

  private constructor(
    readonly spec: WorkspaceSpec,
    readonly record: TaskRecord,
    private readonly state: TaskState,
    private readonly target: Target,
    plan: Box[],
  ) {
    this.boxes = this.withOwnKeys(plan);
  }

  static async open(spec: WorkspaceSpec, { branch, boxes }: PlanOnBranch): Promise<BranchTask> {
    const stored = readStoredTask(spec.project, spec.taskFile);
    if (!stored?.record) {
      throw new UserError(`ralph has no record of the work on ${branch}. Switch to it, and try again.`);
    }
    const target = await localTarget(spec.project.dir, branch);
    return new BranchTask(spec, stored.record, stored.state, target, boxes);
  }

  get boxesElsewhere(): Box[] {
    return this.boxes;
  }

  withOwnKeys = (boxes: readonly Box[]): Box[] => carryKeys(this.state.boxes, boxes, []);

  save(): void {
    this.record.flush();
  }

  editPlan: PlanEditor = async (edit) => {
    const { spec: { project, taskFile, config: { settings } }, target, withOwnKeys } = this;
    const tasks = new CommittedTasks(project, taskFile!, target.name, settings.defaultGroup, withOwnKeys);
    const { changed, after } = await commitPlanEdit(project, tasks, target, edit);
    this.boxes = after.boxes;
    return changed;
  };

  /** Opens a workspace that has the branch checked out, for as long as `act` takes. Only its commits outlast that. */
  async inWorktree<Result>(
    { worktrees }: Copies,
    act: (workspace: Workspace, worktree: WorktreeCopy) => Promise<Result>,
  ): Promise<Result> {
    const { spec, spec: { project: { dir, repo } }, target, record, state, boxes } = this;
    // A crash may have left one on the branch.
    await worktrees.removeSpares();
    const holder = await checkoutOf(dir, target.name);
    if (holder) {
      throw new UserError(`${target.name} is checked out in ${holder}. Switch that to another branch, and try again.`);
    }
    try {
      const worktree = await worktrees.at(await target.tip(), "branch");
      await git(worktree.root, [...MECHANICAL, "switch", "--quiet", target.name]);
      const project = await openProject(worktree.copy.dir);
      const taskFile = join(project.dir, relative(dir, spec.taskFile!));
      const checkpoints = `${refsOfTask({ repo: repo!, privateDir: spec.project.privateDir }, state.taskId!)}/branch`;
      const borrowed = { record, checkpoints, boxes, check: spec.config.settings.check };
      return await act(await openWorktree({ ...spec, project, taskFile }, borrowed, {}), worktree);
    } finally {
      await worktrees.removeSpares();
    }
  }
}
