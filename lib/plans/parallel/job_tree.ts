import { basename, join } from "node:path";
import { notice } from "../../core/record/run_event.ts";
import { listSome } from "../../core/text/format.ts";
import type { WorktreeCopy } from "../../engine/copy/worktree_copy.ts";
import { WORKTREES } from "../../store/paths.ts";
import { openProject, type Project } from "../../store/project.ts";
import { isFolder, makeFolder } from "../../system/files.ts";
import { findRepository } from "../../system/git.ts";
import { nestedWork } from "../../system/git_nested.ts";
import { setRefs } from "../../system/git_objects.ts";
import { operationUnderWay } from "../../system/git_operation.ts";
import { takeSnapshot } from "../../system/git_snapshot.ts";
import {
  checkoutOf,
  deleteMergedBranch,
  renameBranch,
  repairWorktree,
  widenIfSparse,
} from "../../system/git_worktree.ts";
import { type Job, runFolder } from "./job.ts";
import type { ParallelRun } from "./parallel_run.ts";
import { setupFilesOf, setUpJob, withoutSetupFiles } from "./setup.ts";
import { fillSubmodules } from "./submodules.ts";

export interface JobTree {
  /** The project's folder inside the worktree. */
  project: Project;
  /** Fingerprints of the uncommitted files that --setup made. They are nobody's work. */
  setupFiles: Record<string, string>;
}

/** The project's folder in the worktree at `root`. */
export function projectIn({ run }: ParallelRun, root: string): string {
  const dir = join(root, run.spec.project.repo!.prefix);
  makeFolder(dir);
  return dir;
}

/** The worktree that ralph made for a job, if it is still there. The user may have the branch checked out instead. */
async function findWorktree({ run, dir }: ParallelRun, job: Job): Promise<string | undefined> {
  const root = await checkoutOf(dir, job.branch);
  if (!root?.includes(`/${WORKTREES}/`)) return undefined;
  const here = join(dir, root.slice(root.lastIndexOf(`/${WORKTREES}/`)));
  if (isFolder(root)) return root === here ? root : undefined;
  if (isFolder(here)) {
    // The project has been moved.
    await repairWorktree(dir, here);
    return here;
  }
  await run.copies.worktrees.remove(root);
  return undefined;
}

/** Git does not say that a branch is checked out where it is being rebased. */
async function findRebase({ run }: ParallelRun, job: Job): Promise<string | undefined> {
  for (const root of run.copies.worktrees.roots()) {
    const repo = await findRepository(root);
    if (repo && (await operationUnderWay(repo))?.branch === job.branch) return repo.root;
  }
  return undefined;
}

async function makeWorktree(parallel: ParallelRun, job: Job, start: string | undefined): Promise<string> {
  const { worktrees } = parallel.run.copies;
  const worktree = await worktrees.at(start ?? `refs/heads/${job.branch}`, parallel.name);
  await parallel.ignored.giveTo(worktree);
  await worktrees.assign(worktree, start ? ["--no-track", "--create", job.branch] : [job.branch]);
  return worktree.root;
}

/** Opens a job's worktree as it was left, or makes one. `start` is given when the branch is still to be made. */
export async function openJobTree(parallel: ParallelRun, job: Job, start?: string): Promise<JobTree> {
  const kept = start ? undefined : await findWorktree(parallel, job) ?? await findRebase(parallel, job);
  const root = kept ?? await makeWorktree(parallel, job, start);
  await parallel.run.copies.worktrees.open(root);
  // Otherwise git would not let the agent commit its report.
  await widenIfSparse(root, parallel.run.spec.project.repo!.prefix + runFolder(parallel.name));
  await fillSubmodules(parallel, root);
  const project = await openProject(projectIn(parallel, root));
  return { project, setupFiles: await setUpJob(parallel.run, project, job.id) };
}

/** The job's worktree, if this machine has it. */
export async function worktreeOf(parallel: ParallelRun, job: Job): Promise<WorktreeCopy | undefined> {
  const root = await findWorktree(parallel, job);
  return root ? await parallel.run.copies.worktrees.open(root) : undefined;
}

/** By their paths from the worktree's root. */
async function uncommittedWork(parallel: ParallelRun, root: string): Promise<string[]> {
  const { dirty } = await takeSnapshot(root, "");
  if (dirty.size === 0) return [];
  const project = await openProject(projectIn(parallel, root));
  const made = Object.entries(setupFilesOf(project)).map(([path, print]) => [project.repo!.prefix + path, print]);
  return withoutSetupFiles(dirty, Object.fromEntries(made));
}

/** Takes a job's worktree from it, unless it holds work that is nowhere else. */
export async function removeJobTree(parallel: ParallelRun, job: Job): Promise<void> {
  const root = await findWorktree(parallel, job);
  if (!root) return;
  const work = [...new Set([...await uncommittedWork(parallel, root), ...await nestedWork(root)])];
  if (work.length === 0) {
    return await parallel.run.copies.worktrees.release(root, { mayBeReused: !parallel.ignored.isSource(root) });
  }
  parallel.run.events.emitter(job.id)(
    notice("warn", "KEPT", `${root} has work that is nowhere else: ${listSome(work)}`),
  );
}

export const checkpointsOf = ({ run }: ParallelRun, job: Job): string =>
  `${run.workspace.checkpointRefs}/${basename(job.branch)}`;

/** Removes a job's worktree, branch and checkpoints, as far as `holder` has all that is in them. True if the branch is gone. */
export async function clearJob(parallel: ParallelRun, job: Job, holder: string): Promise<boolean> {
  await removeJobTree(parallel, job);
  if (!await deleteMergedBranch(parallel.dir, job.branch, holder)) return false;
  // A job that has landed is shown and undone by its commits.
  await setRefs(parallel.dir, [[checkpointsOf(parallel, job), undefined]]);
  return true;
}

/** Frees the name of a job's branch. One with commits that `holder` lacks is renamed, never deleted. */
export async function retireBranch(parallel: ParallelRun, job: Job, holder: string): Promise<void> {
  if (await clearJob(parallel, job, holder)) return;
  const spare = `${job.branch}-kept-${parallel.run.events.runId}`;
  await renameBranch(parallel.dir, job.branch, spare);
  parallel.run.events.emitter(job.id)(notice("warn", "KEPT", `the branch ${spare} has work that was not merged`));
}
