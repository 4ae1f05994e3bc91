import { join } from "node:path";
import type { CheckResult } from "../../core/outcome.ts";
import { UserError } from "../../core/user_error.ts";
import { runCheck } from "../../engine/check.ts";
import { TestWatch } from "../../engine/test_watch.ts";
import { WORKTREES } from "../../store/paths.ts";
import { isFile, remove, writeAtomic } from "../../system/files.ts";
import { git, tryGit } from "../../system/git.ts";
import { committedPaths } from "../../system/git_snapshot.ts";
import { addWorktree, conflictedPaths, discardWorktree, MECHANICAL, stageAnyway } from "../../system/git_worktree.ts";
import type { Sheet } from "./board.ts";
import type { Job } from "./job.ts";
import { landingMessage } from "./job_branch.ts";
import { projectIn } from "./job_tree.ts";
import { setupFailure } from "./setup.ts";
import type { Site } from "./site.ts";
import { emptySubmodules, fillSubmodules } from "./submodules.ts";

export type Merge = { conflicts: string[] } | { commit: string; weakened: string[] };

/** A scratch worktree on no branch, where merges are made and checked. Nothing that happens here can harm a branch. */
export class MergeTree {
  private readonly root: string;
  private made = false;
  private readonly verdicts = new Map<string, CheckResult>();
  private latest?: CheckResult;

  constructor(private readonly site: Site) {
    this.root = join(site.dir, WORKTREES, "merge");
  }

  /** Makes one commit that merges a job's `tip` and ticks its box, so that no crash can part the two. */
  async merge(sheet: Sheet, job: Job, tip: string): Promise<Merge> {
    const { board, run: { workspace: { check }, spec: { project } } } = this.site;
    const dir = await this.checkOut(sheet.commit);
    const tests = new TestWatch(dir, { tests: {}, definition: {} });
    tests.noteOriginals([], check);

    const merging = await tryGit(dir, [
      ...MECHANICAL,
      "merge",
      "--no-ff",
      "--no-commit",
      "--no-verify-signatures",
      "--no-rerere-autoupdate",
      tip,
    ]);
    if (!merging.ok && (await conflictedPaths(dir)).length === 0) throw new UserError(merging.stderr);
    await git(dir, [...MECHANICAL, "reset", "--quiet", sheet.commit, "--", ...board.guarded]);
    const conflicts = merging.ok ? [] : await conflictedPaths(dir);
    if (conflicts.length > 0) return { conflicts };

    // The job may have put a link in its place.
    remove(join(dir, board.path));
    writeAtomic(join(dir, board.path), board.withTicks(sheet, job));
    await stageAnyway(dir, board.path);
    const paths = await committedPaths(dir, project.repo!.prefix, sheet.commit, await git(dir, ["write-tree"]));
    const weakened = await tests.findings(paths, sheet.commit, check);
    await git(dir, [...MECHANICAL, "commit", "--quiet", "-m", landingMessage(job, tip, weakened)]);
    return { commit: await git(dir, ["rev-parse", "HEAD"]), weakened };
  }

  /** The check's result on a commit, which is asked for only once. Nothing when there is no check. */
  async verdict(commit: string, jobId?: string): Promise<CheckResult | undefined> {
    const { run, run: { workspace: { check } } } = this.site;
    if (check === undefined || this.verdicts.has(commit)) return this.verdicts.get(commit);
    const dir = await this.checkOut(commit);
    await fillSubmodules(this.site, this.root);
    const result = await setupFailure(run, dir, jobId) ??
      await runCheck(run, check, dir, run.chronicle.emitter(jobId), jobId);
    if (!run.signal.aborted) this.verdicts.set(commit, result);
    return this.latest = result;
  }

  /** The receipt shows the last check, which must not be that of a merge which was thrown away. */
  restate(commit: string): void {
    const check = this.verdicts.get(commit);
    if (check && check !== this.latest) this.site.run.emit({ type: "check_finished", check: this.latest = check });
  }

  /** Puts the worktree on a branch, for programs that go by HEAD. Returns the project's folder there. */
  async onBranch(branch: string): Promise<string> {
    const dir = await this.checkOut(`refs/heads/${branch}`);
    await git(dir, [...MECHANICAL, "switch", "--quiet", "--ignore-other-worktrees", branch]);
    return dir;
  }

  async discard(): Promise<void> {
    if (!await discardWorktree(this.site.dir, this.root)) remove(this.root);
    this.made = false;
  }

  private async checkOut(commit: string): Promise<string> {
    const { site, root } = this;
    // Without its .git file, git would find the user's own checkout above it.
    if (this.made && isFile(join(root, ".git"))) {
      await emptySubmodules(root);
      await git(root, [...MECHANICAL, "checkout", "--quiet", "--force", "--detach", commit]);
      // Ignored files go too: what the check built from one commit could decide the next.
      await git(root, ["clean", "-ffdqx"]);
    } else {
      await this.discard();
      await addWorktree(site.dir, root, ["--detach", commit]);
      this.made = true;
    }
    return projectIn(site, root);
  }
}
