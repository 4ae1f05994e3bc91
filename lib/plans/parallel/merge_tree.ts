import { join } from "node:path";
import { namesDependencies } from "../../core/checks/lock_files.ts";
import type { CheckResult } from "../../core/loop/outcome.ts";
import type { Grounds } from "../../core/loop/proof.ts";
import { commitSubject } from "../../core/text/format.ts";
import { UserError } from "../../core/user_error.ts";
import { Copy } from "../../engine/copy/copy.ts";
import type { WorktreeCopy } from "../../engine/copy/worktree_copy.ts";
import { openWorktree } from "../../engine/workspace/open_workspace.ts";
import { TestGuard, untouchedTests } from "../../engine/workspace/test_guard.ts";
import type { Workspace } from "../../engine/workspace/workspace.ts";
import { openProject } from "../../store/project.ts";
import { remove, writeAtomic } from "../../system/files.ts";
import { git, tryGit } from "../../system/git.ts";
import { commitTree } from "../../system/git_commit.ts";
import { committedPaths } from "../../system/git_snapshot.ts";
import { conflictedPaths, MECHANICAL, stageAnyway } from "../../system/git_worktree.ts";
import type { TasksAtCommit } from "./committed_tasks.ts";
import type { Job } from "./job.ts";
import { agentsMessage, landingMessage } from "./job_branch.ts";
import { worktreeOf } from "./job_tree.ts";
import type { ParallelRun } from "./parallel_run.ts";
import { setupFailure } from "./setup.ts";
import { fillSubmodules } from "./submodules.ts";

export type Merge = { conflicts: string[] } | { commit: string; weakened: string[] };

/** A scratch worktree on no branch, where merges are made and checked. Nothing that happens here can harm a branch. */
export class MergeTree {
  private worktree?: WorktreeCopy;
  /** The commit that is checked out and set up, and that nothing has touched since. */
  readyAt?: string;

  constructor(private readonly parallel: ParallelRun) {}

  /** Makes one commit that merges a job's `tip` and ticks its box, so that no crash can part the two. */
  async merge(atCommit: TasksAtCommit, job: Job, tip: string, grounds: Grounds): Promise<Merge> {
    const { tasks, run: { workspace: { tamperCheck }, spec: { project } } } = this.parallel;
    const dir = await this.checkOut(atCommit.commit);
    const tests = new TestGuard(dir, untouchedTests(), () => tamperCheck.guardedChecks);
    tests.beforeWork([]);

    const flags = ["--no-ff", "--no-commit", "--no-verify-signatures", "--no-rerere-autoupdate"];
    const merging = await tryGit(dir, [...MECHANICAL, "merge", ...flags, tip]);
    if (!merging.ok && (await conflictedPaths(dir)).length === 0) throw new UserError(merging.stderr);
    await git(dir, [...MECHANICAL, "reset", "--quiet", atCommit.commit, "--", ...tasks.guarded]);
    const conflicts = merging.ok ? [] : await conflictedPaths(dir);
    if (conflicts.length > 0) return { conflicts };

    const unticked = await git(dir, ["write-tree"]);
    await this.stageTask(dir, tasks.withTicks(atCommit, job));
    const ticked = await git(dir, ["write-tree"]);
    const paths = await committedPaths(dir, project.repo!.prefix, atCommit.commit, ticked);
    await tests.afterWork(paths, atCommit.commit);
    tests.excuse(grounds);
    const { weakened } = tests;
    const words = this.parallel.isAlone ? await agentsMessage(dir, atCommit.commit, tip) : undefined;
    // A rebase, as by `git pull --rebase`, drops every merge. So the tick is also a plain commit, which the merge takes in.
    const joined = await this.join(dir, tip, atCommit.commit, unticked);
    const tick = await commitTree(dir, ticked, [joined], commitSubject(`tick ${job.id}`));
    const commit = await commitTree(dir, ticked, [atCommit.commit, tick], landingMessage(job, tip, weakened, words));
    if (paths.some(namesDependencies)) this.parallel.ignored.noteInstall(commit, await worktreeOf(this.parallel, job));
    return { commit, weakened };
  }

  /** Puts the worktree on a branch, for programs that go by HEAD. Returns the project's folder there. */
  async onBranch(branch: string): Promise<string> {
    const dir = await this.checkOut(`refs/heads/${branch}`);
    await git(dir, [...MECHANICAL, "switch", "--quiet", "--ignore-other-worktrees", branch]);
    return dir;
  }

  /** The worktree at a commit, for trials to copy. */
  async workspaceAt(commit: string): Promise<Workspace> {
    const { spec: { config }, workspace: { record, check, checkpointRefs } } = this.parallel.run;
    const copy = await this.setUp(commit);
    if (!(copy instanceof Copy)) throw new UserError("--setup fails.");
    const borrowed = { record, check, checkpoints: `${checkpointRefs}/merge` };
    return await openWorktree({ project: await openProject(copy.dir), config }, borrowed, {});
  }

  async discard(): Promise<void> {
    if (this.worktree) await this.parallel.run.copies.worktrees.remove(this.worktree.root);
    this.worktree = undefined;
  }

  /** Returns the copy at a commit, ready for a check. Or else the result of --setup, if that fails. */
  async setUp(commit: string, jobId?: string): Promise<Copy | CheckResult> {
    if (this.worktree && this.readyAt === commit) return this.worktree.copy;
    const worktree = await this.worktreeAt(commit);
    await this.parallel.ignored.giveTo(worktree);
    await fillSubmodules(this.parallel, worktree.root);
    await worktree.redirectTracked();
    const failure = await setupFailure(this.parallel.run, worktree.copy.dir, jobId);
    if (!failure) this.readyAt = commit;
    return failure ?? worktree.copy;
  }

  /** A commit that has both a job's `tip` and `base`. A tick made on `tip` alone would conflict with that of the next box. */
  private async join(dir: string, tip: string, base: string, tree: string): Promise<string> {
    const heads = (await git(dir, ["merge-base", "--independent", tip, base])).split("\n");
    if (heads.length === 1) return heads[0];
    return await commitTree(dir, tree, [tip, base], commitSubject(`merge ${this.parallel.target.name}`));
  }

  private async stageTask(dir: string, bytes: Uint8Array): Promise<void> {
    const { path } = this.parallel.tasks;
    // A job may have put a link in its place.
    remove(join(dir, path));
    writeAtomic(join(dir, path), bytes);
    await stageAnyway(dir, path);
  }

  /** Returns the project's folder. */
  private async checkOut(commit: string): Promise<string> {
    return (await this.worktreeAt(commit)).copy.dir;
  }

  private async worktreeAt(commit: string): Promise<WorktreeCopy> {
    this.readyAt = undefined;
    if (this.worktree?.isWhole) await this.worktree.checkOut(commit);
    else {
      await this.discard();
      this.worktree = await this.parallel.run.copies.worktrees.at(commit, "merge");
    }
    return this.worktree;
  }
}
