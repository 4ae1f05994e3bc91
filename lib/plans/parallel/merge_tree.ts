import { join } from "node:path";
import { namesDependencies } from "../../core/checks/lock_files.ts";
import { type FailedOwnCheck, firstFailingOwnCheck } from "../../core/judge/own_check.ts";
import type { CheckResult } from "../../core/loop/outcome.ts";
import type { Grounds } from "../../core/loop/proof.ts";
import type { Emit } from "../../core/record/run_event.ts";
import { type Box, isTicked } from "../../core/tasks/box.ts";
import { commitSubject } from "../../core/text/format.ts";
import { UserError } from "../../core/user_error.ts";
import { Copy } from "../../engine/copy/copy.ts";
import { noticesFailingCode } from "../../engine/copy/failing_code.ts";
import type { WorktreeCopy } from "../../engine/copy/worktree_copy.ts";
import { asOwnCheck, asTrial, runCheck, runCheckTwice } from "../../engine/run/run_check.ts";
import { CheckResults } from "../../engine/workspace/check_results.ts";
import { openWorktree } from "../../engine/workspace/open_workspace.ts";
import { TestGuard, untouchedTests } from "../../engine/workspace/test_guard.ts";
import type { Workspace } from "../../engine/workspace/workspace.ts";
import { openProject } from "../../store/project.ts";
import { remove, writeAtomic } from "../../system/files.ts";
import { git, tryGit } from "../../system/git.ts";
import { committedPaths } from "../../system/git_snapshot.ts";
import { conflictedPaths, MECHANICAL, stageAnyway } from "../../system/git_worktree.ts";
import { commitTree } from "./branch_commit.ts";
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
  private readonly results = new CheckResults();
  /** The commit that is checked out and set up, and that no merge has touched since. */
  private readyAt?: string;
  private latest?: CheckResult;
  /** What `runsItsOwnCode` last found, and on which commit. */
  private tried?: { commit: string; notices?: boolean };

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

  /** The check's result on a commit. Returns undefined when there is no check. */
  async verdict(commit: string, jobId?: string): Promise<CheckResult | undefined> {
    const { events, workspace: { check } } = this.parallel.run;
    if (check === undefined) return undefined;
    return this.results.of(commit, check) ??
      (this.latest = await this.resultOf(commit, check, events.emitter(jobId), jobId));
  }

  /** Whether the check, which passes on a commit, runs the copy's code. Once it has been seen to, it is not tried again. */
  async runsItsOwnCode(commit: string): Promise<boolean | undefined> {
    const { run, run: { emit, workspace: { check } } } = this.parallel;
    if (check === undefined || this.tried?.notices || this.tried?.commit === commit) return this.tried?.notices;
    const copy = await this.setUp(commit);
    if (!(copy instanceof Copy)) return this.tried?.notices;
    this.readyAt = undefined;
    const trial = asTrial("the check in a copy, with code that must fail", emit);
    const found = await noticesFailingCode(
      copy,
      check,
      () => runCheck(run, check, { cwd: copy.dir, label: "copy" }, trial),
    );
    if (found !== undefined && found !== this.tried?.notices) emit({ type: "copy_tried", runsItsCode: found });
    this.tried = { commit, notices: found ?? this.tried?.notices };
    return this.tried.notices;
  }

  /** The first of the ticked `boxes` whose own check fails on a commit. */
  failingOwnCheck(commit: string, boxes: Box[]): Promise<FailedOwnCheck | undefined> {
    const { workspace, emit } = this.parallel.run;
    const ownCheck = (command: string): Promise<CheckResult> =>
      this.resultOf(commit, command, asOwnCheck(command, emit));
    return firstFailingOwnCheck(workspace.withOwnChecks(boxes.filter(isTicked)), { ownCheck });
  }

  /** A command's result on a commit, or that of --setup if it fails there. Neither is run twice. */
  private async resultOf(commit: string, command: string, emit: Emit, jobId?: string): Promise<CheckResult> {
    const known = this.results.of(commit, command);
    if (known) return known;
    const ready = await this.setUp(commit, jobId);
    const result = ready instanceof Copy
      ? await runCheckTwice(this.parallel.run, command, { cwd: ready.dir, label: jobId }, emit)
      : ready;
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
  private async setUp(commit: string, jobId?: string): Promise<Copy | CheckResult> {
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
