import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { listSome } from "../../core/format.ts";
import { notice } from "../../core/run_event.ts";
import { WORKTREES } from "../../store/paths.ts";
import { openProject, type Project } from "../../store/project.ts";
import { isFolder, listFolder, makeFolder } from "../../system/files.ts";
import { findRepository } from "../../system/git.ts";
import { nestedWork } from "../../system/git_nested.ts";
import { operationUnderWay } from "../../system/git_operation.ts";
import { takeSnapshot } from "../../system/git_snapshot.ts";
import {
  addWorktree,
  checkoutOf,
  deleteMergedBranch,
  discardWorktree,
  renameBranch,
  repairWorktree,
  widenIfSparse,
} from "../../system/git_worktree.ts";
import { type Job, runFolder } from "./job.ts";
import { setupFilesOf, setUpJob, withoutSetupFiles } from "./setup.ts";
import type { Site } from "./site.ts";
import { fillSubmodules } from "./submodules.ts";

export interface JobTree {
  /** The project's folder inside the worktree. */
  project: Project;
  /** Fingerprints of the uncommitted files that --setup made. They are nobody's work. */
  setupFiles: Record<string, string>;
}

/** The project's folder in the worktree at `root`. */
export function projectIn({ run }: Site, root: string): string {
  const dir = join(root, run.spec.project.repo!.prefix);
  makeFolder(dir);
  return dir;
}

/** The worktree that ralph made for a job, if it is still there. The user may have the branch checked out instead. */
async function findWorktree({ dir }: Site, job: Job): Promise<string | undefined> {
  const root = await checkoutOf(dir, job.branch);
  if (!root) return undefined;
  const here = join(dir, WORKTREES, basename(root));
  if (isFolder(root)) return root === here ? root : undefined;
  if (isFolder(here)) {
    // The project has been moved.
    await repairWorktree(dir, here);
    return here;
  }
  if (root.endsWith(join(WORKTREES, basename(root)))) await discardWorktree(dir, root);
  return undefined;
}

/** Git does not say that a branch is checked out where it is being rebased. */
async function findRebase({ dir }: Site, job: Job): Promise<string | undefined> {
  for (const name of listFolder(join(dir, WORKTREES))) {
    const repo = await findRepository(join(dir, WORKTREES, name));
    if (repo && (await operationUnderWay(repo))?.branch === job.branch) return repo.root;
  }
  return undefined;
}

async function makeWorktree({ dir, name }: Site, job: Job, start: string | undefined): Promise<string> {
  let root = join(dir, WORKTREES, `${name}-${job.id}`);
  // Once the task is edited, the number may be that of a job whose worktree was kept.
  while (existsSync(root)) root += "b";
  await addWorktree(dir, root, start ? ["--no-track", "-b", job.branch, start] : [job.branch]);
  return root;
}

/** Opens a job's worktree as it was left, or makes one. `start` is given when the branch is still to be made. */
export async function openJobTree(site: Site, job: Job, start?: string): Promise<JobTree> {
  const kept = start ? undefined : await findWorktree(site, job) ?? await findRebase(site, job);
  const root = kept ?? await makeWorktree(site, job, start);
  // Otherwise git would not let the agent commit its report.
  await widenIfSparse(root, site.run.spec.project.repo!.prefix + runFolder(site.name));
  await fillSubmodules(site, root);
  const project = await openProject(projectIn(site, root));
  return { project, setupFiles: await setUpJob(site.run, project, job.id) };
}

/** By their paths from the worktree's root. */
async function uncommittedWork(site: Site, root: string): Promise<string[]> {
  const { dirty } = await takeSnapshot(root, "");
  if (dirty.size === 0) return [];
  const project = await openProject(projectIn(site, root));
  const made = Object.entries(setupFilesOf(project)).map(([path, print]) => [project.repo!.prefix + path, print]);
  return withoutSetupFiles(dirty, Object.fromEntries(made));
}

/** Removes a job's worktree, unless it holds work that is nowhere else. */
export async function removeJobTree(site: Site, job: Job): Promise<void> {
  const root = await findWorktree(site, job);
  if (!root) return;
  const work = [...new Set([...await uncommittedWork(site, root), ...await nestedWork(root)])];
  if (work.length === 0) return void await discardWorktree(site.dir, root);
  site.run.chronicle.emitter(job.id)(
    notice("warn", "KEPT", `${root} has work that is nowhere else: ${listSome(work)}`),
  );
}

/** Removes a job's worktree and branch, as far as `holder` has all that is in them. True if the branch is gone. */
export async function clearJob(site: Site, job: Job, holder: string): Promise<boolean> {
  await removeJobTree(site, job);
  return await deleteMergedBranch(site.dir, job.branch, holder);
}

/** Frees the name of a job's branch. One with commits that `holder` lacks is renamed, never deleted. */
export async function retireBranch(site: Site, job: Job, holder: string): Promise<void> {
  if (await clearJob(site, job, holder)) return;
  const spare = `${job.branch}-kept-${site.run.chronicle.runId}`;
  await renameBranch(site.dir, job.branch, spare);
  site.run.chronicle.emitter(job.id)(notice("warn", "KEPT", `the branch ${spare} has work that was not merged`));
}
