import pLimit from "p-limit";
import { endsTheRun } from "../../core/loop/stop.ts";
import { notice } from "../../core/record/run_event.ts";
import { listSome } from "../../core/text/format.ts";
import { messageOf } from "../../core/user_error.ts";
import { escalate, lineupFor } from "../../engine/loop/lineup.ts";
import { errorStop } from "../../engine/run/run.ts";
import type { PlanEditor } from "../../engine/run/users_changes.ts";
import { StoppedError, throwIfStopped } from "../../system/deadline.ts";
import { checkoutOf, filesInTheWay, isCommitted } from "../../system/git_worktree.ts";
import { commitPlanEdit } from "./branch_commit.ts";
import type { Job } from "./job.ts";
import { JobLoop } from "./job_loop.ts";
import type { JobTree } from "./job_tree.ts";
import { explain, type FailedLanding, land } from "./landing.ts";
import type { Merges } from "./merges.ts";
import type { ParallelRun } from "./parallel_run.ts";
import { WaitingLine } from "./waiting_line.ts";

/** What differs between jobs that ran here and jobs that came from a remote. */
export interface Branches {
  /** The worktree in which to repair a job that was finished at `tip`. */
  open(job: Job, tip: string): Promise<JobTree>;
  /** Clears away what a job has left, now that `landed` holds it. */
  clear(job: Job, landed: string): Promise<unknown>;
  /** Commits the user's edits to the plan, where the target is in their checkout. */
  takePlan?(): Promise<void>;
  /** Follows a target that the user has rewritten. Returns the job's tip, or undefined if the job must start afresh. */
  follow?(job: Job, tip: string): Promise<string | undefined>;
}

/** A job that only the target keeps from landing. */
interface Held {
  job: Job;
  tip: string;
  isRepaired: boolean;
  obstacle: string;
}

function describeObstacle({ target }: ParallelRun, obstacle: string): string {
  const files = filesInTheWay(obstacle);
  const why = files.length > 0
    ? `it would overwrite your uncommitted ${listSome(files)}. Commit or stash that, and it lands.`
    : obstacle;
  return `it is finished, but ${target.name} could not take it: ${why}`;
}

/** Runs one step of a job, so that an error in it ends that job alone. */
async function guarded(parallel: ParallelRun, job: Job, step: () => Promise<void>): Promise<void> {
  try {
    await step();
  } catch (error) {
    const stopped = parallel.run.signal.reason ?? (error instanceof StoppedError && error.stop);
    if (stopped) parallel.records.unfinished(job, stopped);
    else parallel.records.failed(job, messageOf(error));
  }
}

/** Lands finished jobs one at a time, while others still run. The checks of those that wait run meanwhile. */
export class MergeQueue {
  /** Whatever moves the target, or needs it to stand still, takes its turn here. */
  readonly inTurn = pLimit(1);
  private readonly refused: { job: Job; refusal: FailedLanding }[] = [];
  private readonly held = new Set<Held>();
  private readonly line: WaitingLine;

  constructor(
    private readonly parallel: ParallelRun,
    private readonly merges: Merges,
    private readonly branches: Branches,
  ) {
    this.line = new WaitingLine(parallel, merges);
  }

  /** The branches of the jobs that wait for a repair, or for the target to take them. */
  get waiting(): string[] {
    return [...this.refused, ...this.held].map(({ job }) => job.branch);
  }

  /** Resolves once the job has landed, has failed, or waits for its repair. */
  async add(job: Job, tip: string): Promise<void> {
    this.parallel.records.tell(job, "merging");
    this.line.join(job, tip);
    await this.enqueue(job, () => this.offer(job, tip, false));
    await this.line.leave(job);
  }

  /** For when no job is being added. Repairs come last, one by one, so that the base cannot move under a job's only chance. */
  async drain(): Promise<void> {
    for (const held of [...this.held]) await this.enqueue(held.job, () => this.retry(held));
    // A repair that fails may queue another, by the next agent.
    while (this.refused.length > 0) {
      for (const { job, refusal } of this.refused.splice(0)) await this.enqueue(job, () => this.repair(job, refusal));
    }
  }

  /** Parks the jobs that the target has not taken. They stay finished on their branches, for the next run to land. */
  parkHeld(): void {
    const { parallel } = this;
    for (const { job, obstacle } of this.held) {
      parallel.records.failed(
        job,
        `${describeObstacle(parallel, obstacle)} It needs no answer, only \`ralph resume\`.`,
      );
    }
    this.held.clear();
  }

  /** Commits the user's change to the plan on the target, between two merges. */
  editPlan: PlanEditor = (edit) =>
    this.inTurn(async () => {
      await this.branches.takePlan?.();
      const { run, target, tasks, records } = this.parallel;
      const { jobs } = await tasks.at(await target.tip());
      const { changed, after } = await commitPlanEdit(run.spec.project, tasks, target, edit);
      const closed = jobs.filter(({ id }) => !after.jobs.some((job) => job.id === id));
      records.tell(closed, edit.kind === "skip" ? "skipped" : "done", "you closed its box");
      records.showBoxes(after);
      return changed;
    });

  private enqueue(job: Job, step: () => Promise<void>): Promise<void> {
    // Even the failure may not be recordable, as on a full disk.
    return this.inTurn(() => guarded(this.parallel, job, step)).catch((error) =>
      this.parallel.run.abort(errorStop(error))
    );
  }

  private async offer(job: Job, tip: string, isRepaired: boolean): Promise<void> {
    const { records } = this.parallel;
    const refusal = await this.tryToLand(job, tip, isRepaired);
    if (!refusal) return;
    const why = `after its repair, ${refusal.reason}`;
    if (isRepaired && !this.escalate(job, why)) return records.failed(job, why);
    this.refused.push({ job, refusal });
    records.tell(job, "merging", `${refusal.reason} It waits for its repair.`);
  }

  /** Returns false if no other agent could have the job. */
  private escalate(job: Job, why: string): boolean {
    const { run, records } = this.parallel;
    const stuck = run.pool.current(Date.now(), lineupFor(run, job.box));
    return escalate(run, job.box, stuck, why, records.emitter(job));
  }

  /** A merge and its check are spent only once the user's files may be out of the way. */
  private async retry(held: Held): Promise<void> {
    const { dir, target } = this.parallel;
    const files = filesInTheWay(held.obstacle);
    await this.branches.takePlan?.();
    const checkout = await checkoutOf(dir, target.name);
    if (checkout && files.length > 0 && !await isCommitted(checkout, files)) return;
    this.held.delete(held);
    await this.offer(held.job, held.tip, held.isRepaired);
  }

  private async tryToLand(job: Job, finishedAt: string, isRepaired = false): Promise<FailedLanding | undefined> {
    const { parallel, parallel: { run, records }, branches } = this;
    throwIfStopped(run.signal);
    await branches.takePlan?.();
    const tip = branches.follow ? await branches.follow(job, finishedAt) : finishedAt;
    if (!tip) return undefined;
    this.line.lookAhead();
    const landed = await land(parallel, this.merges, job, tip, isRepaired);
    if (landed === undefined) return await this.tryToLand(job, tip, isRepaired);
    if (typeof landed === "string") {
      await branches.clear(job, landed).catch((error) => run.emit(notice("warn", "KEPT", messageOf(error))));
      return undefined;
    }
    if ("reason" in landed) return landed;
    this.held.add({ job, tip, isRepaired, obstacle: landed.obstacle });
    records.tell(job, "merging", describeObstacle(parallel, landed.obstacle));
    return undefined;
  }

  private async repair(job: Job, earlier: FailedLanding): Promise<void> {
    const { parallel, parallel: { run, records, target } } = this;
    // What has landed since may be just what it lacked.
    const refusal = await target.tip() === earlier.base ? earlier : await this.tryToLand(job, earlier.tip);
    if (!refusal) return;
    if (run.gate.closed) return records.unfinished(job, run.gate.closed);

    records.tell(job, "running", `repair: ${refusal.reason}`);
    const loop = new JobLoop(parallel, refusal.job, await this.branches.open(job, refusal.tip), refusal.base);
    const { end, tip: repaired } = await loop.repair(explain(refusal));
    if (!repaired) {
      const headline = endsTheRun(end) ? end.headline : `${refusal.reason} Its repair failed`;
      return records.unfinished(job, { ...end, headline });
    }
    records.tell(job, "merging");
    await this.offer(refusal.job, repaired, true);
  }
}
