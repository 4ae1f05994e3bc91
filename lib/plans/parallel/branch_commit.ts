import { join } from "node:path";
import process from "node:process";
import type { Box } from "../../core/tasks/box.ts";
import { byLine, editPlan, type PlanEdit } from "../../core/tasks/plan_edit.ts";
import { commitSubject } from "../../core/text/format.ts";
import { fromRoot } from "../../core/text/project_path.ts";
import { UserError } from "../../core/user_error.ts";
import { describeEdit } from "../../engine/run/users_changes.ts";
import type { Project } from "../../store/project.ts";
import { git } from "../../system/git.ts";
import { type Entry, writeBlob, writeTree } from "../../system/git_objects.ts";
import { commitTree } from "../../system/git_commit.ts";
import { MECHANICAL } from "../../system/git_worktree.ts";
import type { CommittedTasks, TasksAtCommit } from "./committed_tasks.ts";
import type { Target } from "./target.ts";

/** Makes a commit on `base` that changes only these files, and needs no worktree. Paths start at the project. */
export async function commitFiles(
  { dir, repo, privateDir }: Project,
  base: string,
  files: Map<string, Uint8Array>,
  message: string,
): Promise<string> {
  const entries: [string, Entry][] = [];
  for (const [path, bytes] of files) {
    const mode = await git(dir, [...MECHANICAL, "ls-tree", base, "--", path]).then((row) => row.split(" ")[0]);
    entries.push([fromRoot(repo!.prefix, path), `${mode || "100644"} ${await writeBlob(dir, bytes)}`]);
  }
  const tree = await writeTree(repo!, join(privateDir, `index-${process.pid}`), entries, base);
  return await commitTree(dir, tree, [base], message);
}

/** Commits the user's change to the plan on the target. Returns the boxes that it changed, and the plan after it. */
export async function commitPlanEdit(
  project: Project,
  tasks: CommittedTasks,
  target: Target,
  edit: PlanEdit,
): Promise<{ changed: Box[]; after: TasksAtCommit }> {
  const { commit: base, bytes, boxes } = await tasks.at(await target.tip());
  const [edited, changed] = editPlan(tasks.name, bytes, byLine(edit, boxes));
  const message = commitSubject(describeEdit(edit, changed));
  const commit = await commitFiles(project, base, new Map([[tasks.path, edited]]), message);
  const obstacle = await target.advance(base, commit);
  if (obstacle) throw new UserError(`${target.name} could not take the change: ${obstacle}`);
  return { changed, after: await tasks.at(commit) };
}
