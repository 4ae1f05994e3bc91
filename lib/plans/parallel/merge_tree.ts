import { join } from "node:path";
import { type FailedOwnCheck, firstFailingOwnCheck } from "../../core/judge/own_check.ts";
import type { CheckResult } from "../../core/loop/outcome.ts";
import type { Emit } from "../../core/record/run_event.ts";
import { type Box, isTicked } from "../../core/tasks/box.ts";
import { UserError } from "../../core/user_error.ts";
import { asTrial, runCheckTwice } from "../../engine/run/run_check.ts";
import { CheckResults } from "../../engine/workspace/check_results.ts";
import { TestGuard, untouchedTests } from "../../engine/workspace/test_guard.ts";
import { WORKTREES } from "../../store/paths.ts";
import { isFile, remove, writeAtomic } from "../../system/files.ts";
import { git, tryGit } from "../../system/git.ts";
import { committedPaths } from "../../system/git_snapshot.ts";
import { addWorktree, conflictedPaths, discardWorktree, MECHANICAL, stageAnyway } from "../../system/git_worktree.ts";
import { mask } from "../../system/secrets.ts";
import type { TasksAtCommit } from "./committed_tasks.ts";
import type { Job } from "./job.ts";
import { agentsMessage, landingMessage } from "./job_branch.ts";
import { projectIn } from "./job_tree.ts";
import type { ParallelRun } from "./parallel_run.ts";
import { setupFailure } from "./setup.ts";
import { emptySubmodules, fillSubmodules } from "./submodules.ts";

export type Merge = { conflicts: string[] } | { commit: string; weakened: string[] };

/** A scratch worktree on no branch, where merges are made and checked. Nothing that happens here can harm a branch. */
export class MergeTree {
  private readonly root: string;
  private made = false;
  private readonly results = new CheckResults();
  /** The commit that is checked out and set up, and that no merge has touched since. */
  private readyAt?: string;
  private latest?: CheckResult;

  constructor(private readonly parallel: ParallelRun) {
    this.root = join(parallel.dir, WORKTREES, "merge");
  }

  /** Makes one commit that merges a job's `tip` and ticks its box, so that no crash can part the two. */
  async merge(atCommit: TasksAtCommit, job: Job, tip: string, movedTests: string[]): Promise<Merge> {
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

    await this.stageTask(dir, tasks.withTicks(atCommit, job));
    const paths = await committedPaths(dir, project.repo!.prefix, atCommit.commit, await git(dir, ["write-tree"]));
    await tests.afterWork(paths, atCommit.commit);
    tests.clearMoved(movedTests);
    const { weakened } = tests;
    const words = this.parallel.isAlone ? await agentsMessage(dir, atCommit.commit, tip) : undefined;
    await git(dir, [...MECHANICAL, "commit", "--quiet", "-m", landingMessage(job, tip, weakened, words)]);
    return { commit: await git(dir, ["rev-parse", "HEAD"]), weakened };
  }

  /** The check's result on a commit. Returns undefined when there is no check. */
  async verdict(commit: string, jobId?: string): Promise<CheckResult | undefined> {
    const { events, workspace: { check } } = this.parallel.run;
    if (check === undefined) return undefined;
    return this.results.of(commit, check) ??
      (this.latest = await this.resultOf(commit, check, events.emitter(jobId), jobId));
  }

  /** The first of the ticked `boxes` whose own check fails on a commit. */
  failingOwnCheck(commit: string, boxes: Box[]): Promise<FailedOwnCheck | undefined> {
    const { workspace, emit } = this.parallel.run;
    const ownCheck = (command: string): Promise<CheckResult> =>
      this.resultOf(commit, command, asTrial(mask(command), emit));
    return firstFailingOwnCheck(workspace.withOwnChecks(boxes.filter(isTicked)), { ownCheck });
  }

  /** A command's result on a commit, or that of --setup if it fails there. Neither is run twice. */
  private async resultOf(commit: string, command: string, emit: Emit, jobId?: string): Promise<CheckResult> {
    const { run } = this.parallel;
    const site = { cwd: join(this.root, run.spec.project.repo!.prefix), label: jobId };
    const result = this.results.of(commit, command) ?? await this.setUp(commit, jobId) ??
      await runCheckTwice(run, command, site, emit);
    this.results.note(commit, command, result);
    return result;
  }

  /** The report shows the last check, which must not be that of a merge which was thrown away. */
  restate(commit: string): void {
    const { emit, workspace } = this.parallel.run;
    const check = workspace.check === undefined ? undefined : this.results.of(commit, workspace.check);
    if (check && check !== this.latest) emit({ type: "check_finished", check: this.latest = check });
  }

  /** Puts the worktree on a branch, for programs that go by HEAD. Returns the project's folder there. */
  async onBranch(branch: string): Promise<string> {
    const dir = await this.checkOut(`refs/heads/${branch}`);
    await git(dir, [...MECHANICAL, "switch", "--quiet", "--ignore-other-worktrees", branch]);
    return dir;
  }

  async discard(): Promise<void> {
    if (!await discardWorktree(this.parallel.dir, this.root)) remove(this.root);
    this.made = false;
  }

  /** Returns the result of --setup, if that fails. */
  private async setUp(commit: string, jobId?: string): Promise<CheckResult | undefined> {
    if (this.readyAt === commit) return undefined;
    const dir = await this.checkOut(commit);
    await fillSubmodules(this.parallel, this.root);
    const failure = await setupFailure(this.parallel.run, dir, jobId);
    if (!failure) this.readyAt = commit;
    return failure;
  }

  private async stageTask(dir: string, bytes: Uint8Array): Promise<void> {
    const { path } = this.parallel.tasks;
    // A job may have put a link in its place.
    remove(join(dir, path));
    writeAtomic(join(dir, path), bytes);
    await stageAnyway(dir, path);
  }

  private async checkOut(commit: string): Promise<string> {
    const { parallel, root } = this;
    this.readyAt = undefined;
    // Without its .git file, git would find the user's own checkout above it.
    if (this.made && isFile(join(root, ".git"))) {
      await emptySubmodules(root);
      await git(root, [...MECHANICAL, "checkout", "--quiet", "--force", "--detach", commit]);
      // Ignored files go too: what the check built from one commit could decide the next.
      await git(root, ["clean", "-ffdqx"]);
    } else {
      await this.discard();
      await addWorktree(parallel.dir, root, ["--detach", commit]);
      this.made = true;
    }
    return projectIn(parallel, root);
  }
}
