import { ORDINARY } from "../../core/loop/policy.ts";
import { isDone, type Stop } from "../../core/loop/stop.ts";
import { notice } from "../../core/record/run_event.ts";
import { listSome } from "../../core/text/format.ts";
import { fromProject } from "../../core/text/project_path.ts";
import { UserError } from "../../core/user_error.ts";
import { agentWorker } from "../../engine/loop/agent_worker.ts";
import { runLoop } from "../../engine/loop/loop.ts";
import { Worktree } from "../../engine/place/worktree.ts";
import { blockedBy } from "../../engine/verifiers/verifier.ts";
import { openWorktree } from "../../engine/workspace/open_workspace.ts";
import type { Workspace } from "../../engine/workspace/workspace.ts";
import { treeOf } from "../../store/run_lock.ts";
import { confining } from "../../store/sandbox.ts";
import { git, isAncestor, tryGit } from "../../system/git.ts";
import { strayRepositories } from "../../system/git_nested.ts";
import { operationUnderWay } from "../../system/git_operation.ts";
import { committedPaths, pathsInCommits } from "../../system/git_snapshot.ts";
import { conflictedPaths, MECHANICAL, pathsWithMarkers } from "../../system/git_worktree.ts";
import { finishJobBranch } from "./finish_job_branch.ts";
import type { Job } from "./job.ts";
import { leftoversSubject } from "./job_branch.ts";
import { jobBrief } from "./job_prompt.ts";
import { checkpointsOf, type JobTree } from "./job_tree.ts";
import { lendNotes } from "./notes.ts";
import type { ParallelRun } from "./parallel_run.ts";
import { withoutSetupFiles } from "./setup.ts";
import type { Slot } from "./slots.ts";
import { fillSubmodules } from "./submodules.ts";

export const ATTEMPTS = 2;

export interface JobEnd {
  end: Stop;
  /** The tip of its finished branch, when the job is done. */
  tip?: string;
}

/** An ordinary loop for one job, in its worktree. `base` is the target's tip as the loop begins. */
export class JobLoop {
  constructor(
    private readonly parallel: ParallelRun,
    private readonly job: Job,
    private readonly tree: JobTree,
    private readonly base: string,
    /** Missing where no other job's agent can be running. */
    private readonly slot?: Slot,
  ) {}

  /** A job that an earlier run began goes on from today's base, which may have just what it lacked. */
  async work(): Promise<JobEnd> {
    const { parallel: { run }, job, tree: { project: { dir, repo } } } = this;
    if (!await isAncestor(dir, this.base, "HEAD") && !await operationUnderWay(repo!)) {
      // What a crashed agent did is judged first, so that it is not blamed for the merge.
      const workspace = await this.openWorkspace();
      await workspace.look();
      const emit = run.events.emitter(job.id);
      let obstacle = await this.mergeBase();
      if (
        obstacle &&
        await workspace.own.commitLeftovers(
          this.parallel.records.lastIteration(job),
          leftoversSubject(job.id),
          run.signal,
          emit,
        )
      ) {
        obstacle = await this.mergeBase();
      }
      if (obstacle) emit(notice("warn", "BEHIND", obstacle));
    }
    return await this.loop(ATTEMPTS);
  }

  /** Brings the branch up to the base for one more iteration. */
  async repair(refusal: string): Promise<JobEnd> {
    const obstacle = await this.mergeBase();
    if (obstacle) throw new UserError(obstacle);
    return await this.loop(1, refusal);
  }

  /** Conflicts are left to the agent. Says why, if git would not even begin. */
  private async mergeBase(): Promise<string | undefined> {
    const { dir, repo } = this.tree.project;
    const { ok, stderr } = await tryGit(dir, [...MECHANICAL, "merge", "--ff", "--no-edit", this.base]);
    if (!ok && !await this.isMerging()) return `${this.parallel.target.name} could not be merged in: ${stderr}`;
    // A submodule that stayed behind would be committed as a step back.
    await fillSubmodules(this.parallel, repo!.root);
    return undefined;
  }

  private openWorkspace(): Promise<Workspace> {
    const { parallel: { run: { workspace, spec } }, job, tree: { project, setupFiles } } = this;
    const { config, sandbox, refusesPush } = spec;
    const checkpoints = checkpointsOf(this.parallel, job);
    const writable = confining(sandbox)?.writableInWords("this worktree");
    const { record, check, tamperCheck: { guardedChecks } } = workspace;
    return openWorktree(
      { project, config, writable, refusesPush },
      { record, checkpoints, check, guardedChecks },
      setupFiles,
    );
  }

  private async loop(attempts: number, refusal?: string): Promise<JobEnd> {
    const { parallel: { run, dir, name: runName, tasks, target, isAlone }, job, tree: { setupFiles } } = this;
    const { config, ownNotes } = run.spec;
    const returnNotes = isAlone ? await lendNotes(dir, this.tree.project.dir, ownNotes) : undefined;
    const workspace = await this.openWorkspace();
    const task = { ...await tasks.at(this.base), path: tasks.path };
    const box = task.boxes.find(({ key }) => key === job.box.key) ?? job.box;
    const { ownCheckOf } = run.workspace;
    const place = new Worktree(workspace, { box, plan: task, base: this.base, setupFiles, ownCheckOf });
    const traits = { checkFirst: false, runsCheck: false, keepsCircuit: false, attempts };
    const end = await runLoop(run, {
      plan: async (now) => {
        await this.slot?.take();
        return await jobBrief({ ...job, box }, now, {
          dir,
          worktree: workspace.dir,
          runName,
          task,
          latest: { ...await tasks.at(await target.tip()), path: tasks.path },
          refusal,
          isAlone,
          ownNotes,
          baseline: this.parallel.baseline,
        });
      },
      afterAgent: ({ markers }) => {
        // Work that is handed in needs no agent while it is judged, unless one is to review it.
        if (this.slot && markers.claim && !config.settings.review) {
          run.events.emitter(job.id)({ type: "slot_freed" });
          this.slot.free();
        }
        return Promise.resolve();
      },
      worker: this.parallel.checkout.watching(agentWorker),
      verifiers: [blockedBy("job", () => this.blocker(workspace, place))],
      policy: { ...config.settings, ...ORDINARY, ...traits, continue: false, pushEvery: 0 },
      workspace,
      place,
      job: job.id,
    });
    workspace.close(false);
    returnNotes?.();
    if (!isDone(end)) run.copies.discard(treeOf(workspace.spec.project));
    if (!isDone(end)) return { end: end.reason === "max_iterations" ? { ...end, headline: "Out of attempts" } : end };

    // Even what came between two iterations is the job's: nobody else works here.
    const uncommitted = withoutSetupFiles(workspace.snapshot.dirty, setupFiles);
    const finished = { workspace, ...await this.committedWork(), uncommitted, grounds: place.grounds };
    const tip = await finishJobBranch(this.parallel, job, finished);
    await this.holdIgnoredFiles(tip);
    return { end, tip };
  }

  /** The worktree has the user's ignored files, and an agent that rewrites `.gitignore` may well commit them. */
  private async holdIgnoredFiles(tip: string): Promise<void> {
    const { parallel: { run: { workspace } }, tree: { project: { dir, repo } } } = this;
    const ignored = await workspace.ignoredAtStart(await pathsInCommits(dir, repo?.prefix ?? "", this.base));
    if (ignored.length > 0) workspace.pusher.holdIgnored(tip, ignored);
  }

  /** Where the branch left the target, and the files that it has changed since. */
  private async committedWork(): Promise<{ fork: string; committed: string[] }> {
    const { dir, repo } = this.tree.project;
    const fork = await git(dir, ["merge-base", this.base, "HEAD"]);
    return { fork, committed: await committedPaths(dir, repo!.prefix, fork, "HEAD") };
  }

  private async isMerging(): Promise<boolean> {
    return (await operationUnderWay(this.tree.project.repo!))?.name === "merge";
  }

  /** Of a repository inside the worktree, only the id of a commit would land. */
  private async nestingBlocker(fork: string, dirty: ReadonlyMap<string, string>): Promise<string | undefined> {
    const { project: { repo }, setupFiles } = this.tree;
    const stray = (await strayRepositories(repo!.root, fork)).map((path) => fromProject(repo!.prefix, path))
      .filter((path) => !dirty.has(path) || dirty.get(path) !== setupFiles[path]);
    if (stray.length === 0) return undefined;
    return `the files in ${listSome(stray)} would not land, since git takes that for a repository of its own ` +
      "(move its .git folder out of the worktree, `git rm --cached` it if it was added, and commit its files)";
  }

  private async blocker({ dir, snapshot, isOwn }: Workspace, { grounds }: Worktree): Promise<string | undefined> {
    const { parallel: { tasks }, job, base } = this;
    const needsNone = grounds?.get(job.open[0].key)?.unchanged !== undefined;
    const nothing = needsNone ? undefined : "the job has no commit beyond its report";
    if (snapshot.branch !== job.branch) return `the worktree is no longer on the branch ${job.branch}`;
    if (snapshot.head === base && snapshot.dirty.size === 0 && nothing) return nothing;
    if (await this.isMerging()) {
      const conflicts = await conflictedPaths(dir);
      return conflicts.length > 0 ? `${listSome(conflicts)} is still in conflict` : "the merge is not committed";
    }
    const { fork, committed } = await this.committedWork();
    const nesting = await this.nestingBlocker(fork, snapshot.dirty);
    if (nesting) return nesting;
    const marked = await pathsWithMarkers(dir, fork);
    if (marked.length > 0) return `conflict markers are left in ${listSome(marked)}`;
    const isWork = (path: string): boolean => !isOwn(path) && !path.startsWith("../") && !tasks.guarded.includes(path);
    return committed.some(isWork) ? undefined : nothing;
  }
}
