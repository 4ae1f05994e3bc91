import { join } from "node:path";
import { listSome } from "../../core/format.ts";
import { oneLine } from "../../core/plain_text.ts";
import { ORDINARY } from "../../core/policy.ts";
import { notice } from "../../core/run_event.ts";
import { isDone, type Stop } from "../../core/stop.ts";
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

export interface JobEnd {
  end: Stop;
  /** The tip of its finished branch, when the job is done. */
  tip?: string;
}

/** An ordinary loop for one job, in its worktree. `base` is the target's tip as the loop begins. */
export class JobLoop {
  /** Where the branch left the target, and what it has changed since. */
  private changes = { fork: "", paths: [] as string[] };

  constructor(
    private readonly site: Site,
    private readonly job: Job,
    private readonly tree: JobTree,
    private readonly base: string,
  ) {}

  work(): Promise<JobEnd> {
    return this.loop(ATTEMPTS);
  }

  /** Brings the branch up to the base, conflicts and all, for one more iteration. */
  async repair(refusal: string): Promise<JobEnd> {
    const { dir } = this.tree.project;
    const { ok, stderr } = await tryGit(dir, [...MECHANICAL, "merge", "--ff", "--no-edit", this.base]);
    if (!ok && !this.isMerging()) throw new UserError(`${this.site.target.name} could not be merged in: ${stderr}`);
    return await this.loop(1, refusal);
  }

  private async loop(attempts: number, refusal?: string): Promise<JobEnd> {
    const { site: { run, dir, name: runName, board }, job, tree: { project, setupFiles } } = this;
    const { config } = run.spec;
    const workspace = await Workspace.open({ project, config });
    workspace.check = run.workspace.check;
    // Whatever else is uncommitted here, a conflict included, is the agent's to finish.
    workspace.ledger.usersFiles = { ...setupFiles };
    const plan: Plan = {
      next: ({ check }) => ({
        kind: "work",
        prompt: jobPrompt(job, { dir, runName, taskPath: board.path, check, refusal }),
      }),
      objection: () => this.objection(workspace),
    };
    const policy = { ...config.settings, ...ORDINARY, checkFirst: false, runsCheck: false, attempts, pushEvery: 0 };
    const end = await runLoop(run, { plan, policy, workspace, job: job.id });
    workspace.close(false);
    if (isDone(end)) return { end, tip: await this.seal(workspace) };
    return { end: end.reason === "max_iterations" ? { ...end, headline: "Out of attempts" } : end };
  }

  /** Commits what the agent left, takes back what was not its to change, and marks the branch finished. */
  private async seal(workspace: Workspace): Promise<string> {
    const { site: { run, board, records, name }, job, changes: { fork, paths } } = this;
    const { dir, snapshot: { dirty }, ledger: { weakened } } = workspace;
    const report = reportPath(name, job);
    await this.commitLeftovers(workspace, [report, ...board.guarded]);
    const meddled = board.guarded.filter((path) => paths.includes(path) || dirty.has(path));
    if (meddled.length > 0) {
      await tryGit(dir, [...MECHANICAL, "add", "--", ...meddled.filter((path) => dirty.has(path))]);
      await tryGit(dir, [...MECHANICAL, "restore", `--source=${fork}`, "--staged", "--worktree", "--", ...meddled]);
      const text = `a job may not change ${listSome(meddled)}, so that is left out`;
      run.chronicle.emitter(job.id)(notice("warn", "REFUSED", text));
    }
    createFile(join(dir, report), `# ${oneLine(job.box.description)}\n\nThe agent wrote no report.\n`);
    await git(dir, [...MECHANICAL, "add", "--force", "--", report]);
    const message = finishMessage(job, records.lastIteration(job), weakened);
    await git(dir, [...MECHANICAL, "commit", "--quiet", "--allow-empty", "-m", message]);
    return await git(dir, ["rev-parse", "HEAD"]);
  }

  /** All in the worktree is the job's, whoever put it there, but for what --setup made. */
  private async commitLeftovers({ dir, snapshot, publisher }: Workspace, except: string[]): Promise<void> {
    const { site: { run }, job: { id }, tree: { setupFiles } } = this;
    const left = [...snapshot.dirty.keys()].filter((path) =>
      !except.includes(path) && setupFiles[path] !== snapshot.dirty.get(path)
    );
    if (left.length === 0) return;
    if (await publisher.commit(left, `ralph: what ${id} left uncommitted`, run.chronicle.emitter(id))) return;
    // What a hook refused is still staged, and ralph's next commit runs no hook.
    if (!(await tryGit(dir, [...MECHANICAL, "diff", "--cached", "--quiet"])).ok) {
      throw new UserError(`git would not commit what its agent left: ${listSome(left)}`);
    }
  }

  private isMerging(): boolean {
    return isFile(join(this.tree.project.repo!.gitDir, "MERGE_HEAD"));
  }

  private async objection({ dir, snapshot, tree: { isOwn } }: Workspace): Promise<string | undefined> {
    const { site: { board }, job, base, tree: { project } } = this;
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
