import { join } from "node:path";
import { listSome } from "../../core/format.ts";
import { oneLine } from "../../core/plain_text.ts";
import { ORDINARY } from "../../core/policy.ts";
import { notice } from "../../core/run_event.ts";
import type { Stop } from "../../core/stop.ts";
import { UserError } from "../../core/user_error.ts";
import { runLoop } from "../../engine/loop.ts";
import type { Plan } from "../../engine/plan.ts";
import { Workspace } from "../../engine/workspace.ts";
import { createFile, isFile } from "../../system/files.ts";
import { git, tryGit } from "../../system/git.ts";
import { committedPaths } from "../../system/git_snapshot.ts";
import { conflictedPaths, MECHANICAL, pathsWithMarkers } from "../../system/git_worktree.ts";
import { type Job, reportPath } from "./job.ts";
import { finishMessage } from "./job_branch.ts";
import { jobPrompt } from "./job_prompt.ts";
import type { JobTree } from "./job_tree.ts";
import type { Site } from "./site.ts";

export const ATTEMPTS = 2;

/** An ordinary loop for one job, in its worktree. `base` is the target's tip as the loop begins. */
export class JobLoop {
  private workspace!: Workspace;
  /** Where the branch left the target, and what it has changed since. */
  private changes = { fork: "", paths: [] as string[] };

  constructor(
    private readonly site: Site,
    private readonly job: Job,
    private readonly tree: JobTree,
    private readonly base: string,
  ) {}

  work(): Promise<Stop> {
    return this.loop(ATTEMPTS);
  }

  /** Brings the branch up to the base, conflicts and all, for one more iteration. */
  async repair(refusal: string): Promise<Stop> {
    const { dir } = this.tree.project;
    const { ok, stderr } = await tryGit(dir, [...MECHANICAL, "merge", "--ff", "--no-edit", this.base]);
    if (!ok && !this.isMerging()) throw new UserError(`${this.site.target.name} could not be merged in: ${stderr}`);
    return await this.loop(1, refusal);
  }

  /** Commits what the agent left, takes back what was not its to change, and marks the branch finished. Returns its tip. */
  async seal(): Promise<string> {
    const { site: { run, board, name }, job, workspace, workspace: { dir } } = this;
    const emit = run.chronicle.emitter(job.id);
    const { fork, paths } = this.changes;
    const meddled = board.guarded.filter((path) => paths.includes(path) || workspace.snapshot.dirty.has(path));
    await workspace.commitLeftovers(`ralph: what ${job.id} left uncommitted`, emit);
    if (meddled.length > 0) {
      await tryGit(dir, [...MECHANICAL, "restore", `--source=${fork}`, "--staged", "--worktree", "--", ...meddled]);
      emit(notice("warn", "REFUSED", `a job may not change ${listSome(meddled)}, so that is left out`));
    }
    const report = reportPath(name, job);
    createFile(join(dir, report), `# ${oneLine(job.box.description)}\n\nThe agent wrote no report.\n`);
    await git(dir, [...MECHANICAL, "add", "--force", "--", report]);
    const message = finishMessage(job, workspace.ledger.weakened);
    await git(dir, [...MECHANICAL, "commit", "--quiet", "--allow-empty", "-m", message]);
    return await git(dir, ["rev-parse", "HEAD"]);
  }

  private async loop(attempts: number, refusal?: string): Promise<Stop> {
    const { site: { run, dir, name: runName, board }, job, tree: { project, setupFiles } } = this;
    const { config } = run.spec;
    const workspace = this.workspace = await Workspace.open({ project, config });
    workspace.check = run.workspace.check;
    // Whatever else is uncommitted here, a conflict included, is the agent's to finish.
    workspace.ledger.usersFiles = setupFiles;
    const plan: Plan = {
      next: ({ check }) => ({
        kind: "work",
        prompt: jobPrompt(job, { dir, runName, taskPath: board.path, check, refusal }),
      }),
      objection: () => this.objection(),
    };
    const policy = { ...config.settings, ...ORDINARY, checkFirst: false, runsCheck: false, attempts, pushEvery: 0 };
    const end = await runLoop(run, { plan, policy, workspace, job: job.id });
    workspace.close(false);
    return end.reason === "max_iterations" ? { ...end, headline: "Out of attempts" } : end;
  }

  private isMerging(): boolean {
    return isFile(join(this.tree.project.repo!.gitDir, "MERGE_HEAD"));
  }

  private async objection(): Promise<string | undefined> {
    const { site: { board }, job, base, workspace: { dir, snapshot, tree: { isOwn } }, tree: { project } } = this;
    const nothing = "the job has no commit beyond its report";
    if (snapshot.branch !== job.branch) return `the worktree is no longer on the branch ${job.branch}`;
    if (snapshot.head === base) return nothing;
    if (this.isMerging()) {
      const conflicts = await conflictedPaths(dir);
      return conflicts.length > 0 ? `${listSome(conflicts)} is still in conflict` : "the merge is not committed";
    }
    const fork = await git(dir, ["merge-base", base, "HEAD"]);
    const paths = await committedPaths(dir, project.repo!.prefix, fork, "HEAD");
    this.changes = { fork, paths };
    const marked = await pathsWithMarkers(dir, fork);
    if (marked.length > 0) return `conflict markers are left in ${listSome(marked)}`;
    const isWork = (path: string): boolean => !isOwn(path) && !path.startsWith("../") && !board.guarded.includes(path);
    return paths.some(isWork) ? undefined : nothing;
  }
}
