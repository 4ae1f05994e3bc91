import { join } from "node:path";
import { tellsLossOf } from "../../core/checks/weakened_tests.ts";
import type { CheckResult } from "../../core/loop/outcome.ts";
import { isTicked } from "../../core/tasks/box.ts";
import { UserError } from "../../core/user_error.ts";
import { asTrial, runCheckTwice } from "../../engine/run/run_check.ts";
import { emptyBaseline } from "../../engine/workspace/test_baseline.ts";
import { TestWatch } from "../../engine/workspace/test_watch.ts";
import { WORKTREES } from "../../store/paths.ts";
import { isFile, remove, writeAtomic } from "../../system/files.ts";
import { git, tryGit } from "../../system/git.ts";
import { committedPaths } from "../../system/git_snapshot.ts";
import { addWorktree, conflictedPaths, discardWorktree, MECHANICAL, stageAnyway } from "../../system/git_worktree.ts";
import { mask } from "../../system/secrets.ts";
import type { TasksAtCommit } from "./committed_tasks.ts";
import type { Job } from "./job.ts";
import { groundsAt, landingMessage } from "./job_branch.ts";
import { projectIn } from "./job_tree.ts";
import type { ParallelRun } from "./parallel_run.ts";
import { setupFailure } from "./setup.ts";
import { emptySubmodules, fillSubmodules } from "./submodules.ts";

export type Merge = { conflicts: string[] } | { commit: string; weakened: string[] };

/** A scratch worktree on no branch, where merges are made and checked. Nothing that happens here can harm a branch. */
export class MergeTree {
  private readonly root: string;
  private made = false;
  private readonly verdicts = new Map<string, CheckResult>();
  private latest?: CheckResult;

  constructor(private readonly parallel: ParallelRun) {
    this.root = join(parallel.dir, WORKTREES, "merge");
  }

  /** Makes one commit that merges a job's `tip` and ticks its box, so that no crash can part the two. */
  async merge(atCommit: TasksAtCommit, job: Job, tip: string): Promise<Merge> {
    const { tasks, run: { workspace: { check }, spec: { project } } } = this.parallel;
    const dir = await this.checkOut(atCommit.commit);
    const tests = new TestWatch(dir, emptyBaseline());
    tests.noteOriginals([], check);

    const flags = ["--no-ff", "--no-commit", "--no-verify-signatures", "--no-rerere-autoupdate"];
    const merging = await tryGit(dir, [...MECHANICAL, "merge", ...flags, tip]);
    if (!merging.ok && (await conflictedPaths(dir)).length === 0) throw new UserError(merging.stderr);
    await git(dir, [...MECHANICAL, "reset", "--quiet", atCommit.commit, "--", ...tasks.guarded]);
    const conflicts = merging.ok ? [] : await conflictedPaths(dir);
    if (conflicts.length > 0) return { conflicts };

    await this.stageTask(dir, tasks.withTicks(atCommit, job));
    const paths = await committedPaths(dir, project.repo!.prefix, atCommit.commit, await git(dir, ["write-tree"]));
    const { moved = [] } = await groundsAt(dir, tip);
    const weakened = (await tests.findings(paths, atCommit.commit, check)).weakened
      .filter((text) => !moved.some((path) => tellsLossOf(text, path)));
    await git(dir, [...MECHANICAL, "commit", "--quiet", "-m", landingMessage(job, tip, weakened)]);
    return { commit: await git(dir, ["rev-parse", "HEAD"]), weakened };
  }

  /** Makes a commit on `base` that changes the task file alone. */
  async commitTask(base: string, bytes: Uint8Array, message: string): Promise<string> {
    const dir = await this.checkOut(base);
    await this.stageTask(dir, bytes);
    await git(dir, [...MECHANICAL, "commit", "--quiet", "--allow-empty", "-m", message]);
    return await git(dir, ["rev-parse", "HEAD"]);
  }

  /** The check's result on a commit, which is asked for only once. Nothing when there is no check. */
  async verdict(commit: string, jobId?: string): Promise<CheckResult | undefined> {
    const { run, run: { workspace: { check } } } = this.parallel;
    if (check === undefined || this.verdicts.has(commit)) return this.verdicts.get(commit);
    const dir = await this.checkOut(commit);
    await fillSubmodules(this.parallel, this.root);
    const result = await setupFailure(run, dir, jobId) ??
      await runCheckTwice(run, check, dir, run.events.emitter(jobId), jobId);
    if (!run.signal.aborted) this.verdicts.set(commit, result);
    return this.latest = result;
  }

  /** The first of the boxes' own checks that fails on a commit. */
  async failingOwnCheck({ commit, boxes }: TasksAtCommit): Promise<CheckResult | undefined> {
    const { run } = this.parallel;
    const commands = new Set(boxes.filter(isTicked).flatMap((box) => run.workspace.ownCheckOf(box) ?? []));
    if (commands.size === 0) return undefined;
    const dir = await this.checkOut(commit);
    await fillSubmodules(this.parallel, this.root);
    let result = await setupFailure(run, dir);
    for (const command of commands) {
      if (result?.passed !== false) result = await runCheckTwice(run, command, dir, asTrial(mask(command), run.emit));
    }
    return result?.passed ? undefined : result;
  }

  /** The report shows the last check, which must not be that of a merge which was thrown away. */
  restate(commit: string): void {
    const check = this.verdicts.get(commit);
    if (check && check !== this.latest) this.parallel.run.emit({ type: "check_finished", check: this.latest = check });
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

  private async stageTask(dir: string, bytes: Uint8Array): Promise<void> {
    const { path } = this.parallel.tasks;
    // A job may have put a link in its place.
    remove(join(dir, path));
    writeAtomic(join(dir, path), bytes);
    await stageAnyway(dir, path);
  }

  private async checkOut(commit: string): Promise<string> {
    const { parallel, root } = this;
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
