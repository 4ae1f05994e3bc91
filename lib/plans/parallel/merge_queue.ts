import pLimit from "p-limit";
import { endsTheRun } from "../../core/loop/stop.ts";
import { notice } from "../../core/record/run_event.ts";
import { editPlan } from "../../core/tasks/plan_edit.ts";
import { commitSubject } from "../../core/text/format.ts";
import { messageOf, UserError } from "../../core/user_error.ts";
import { errorStop } from "../../engine/run/run.ts";
import { describeEdit, type PlanEditor } from "../../engine/run/users_changes.ts";
import { StoppedError, throwIfStopped } from "../../system/deadline.ts";
import type { Job } from "./job.ts";
import { JobLoop } from "./job_loop.ts";
import type { JobTree } from "./job_tree.ts";
import { explain, type FailedLanding, land } from "./landing.ts";
import type { MergeTree } from "./merge_tree.ts";
import type { ParallelRun } from "./parallel_run.ts";

/** What differs between jobs that ran here and jobs that came from a remote. */
export interface Branches {
  /** The worktree in which to repair a job that was finished at `tip`. */
  open(job: Job, tip: string): Promise<JobTree>;
  /** Clears away what a job has left, now that `landed` holds it. */
  clear(job: Job, landed: string): Promise<unknown>;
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

/** Lands finished jobs one at a time, while others still run. */
export class MergeQueue {
  /** The merge tree serves one at a time. */
  readonly inTurn = pLimit(1);
  private readonly refused: { job: Job; tip: string; refusal: FailedLanding }[] = [];

  constructor(
    private readonly parallel: ParallelRun,
    private readonly tree: MergeTree,
    private readonly branches: Branches,
  ) {}

  /** The branches of the jobs that wait for a repair. */
  get waiting(): string[] {
    return this.refused.map(({ job }) => job.branch);
  }

  /** Resolves once the job has landed, has failed, or waits for its repair. */
  add(job: Job, tip: string): Promise<void> {
    this.parallel.records.tell(job, "merging");
    return this.enqueue(job, async () => {
      const refusal = await this.tryToLand(job, tip);
      if (!refusal) return;
      this.refused.push({ job, tip, refusal });
      this.parallel.records.tell(job, "merging", `${refusal.reason} It waits for its repair.`);
    });
  }

  /** Waits for every merge. Repairs come last, one by one, so that the base cannot move under a job's only chance. */
  async drain(): Promise<void> {
    await this.inTurn(() => Promise.resolve());
    for (const { job, tip, refusal } of this.refused.splice(0)) {
      await this.enqueue(job, () => this.repair(job, tip, refusal));
    }
  }

  /** Commits the user's change to the plan on the target, between two merges. */
  editPlan: PlanEditor = (edit) =>
    this.inTurn(async () => {
      const { target, tasks, records } = this.parallel;
      const { commit: base, bytes, jobs } = await tasks.at(await target.tip());
      const [edited, boxes] = editPlan(tasks.name, bytes, edit);
      const commit = await this.tree.commitTask(base, edited, commitSubject(describeEdit(edit, boxes)));
      const obstacle = await target.advance(base, commit);
      if (obstacle) throw new UserError(`${target.name} could not take the change: ${obstacle}`);
      const after = await tasks.at(commit);
      const closed = jobs.filter(({ id }) => !after.jobs.some((job) => job.id === id));
      records.tell(closed, edit.kind === "skip" ? "skipped" : "done", "you closed its box");
      records.showBoxes(after);
      return boxes;
    });

  private enqueue(job: Job, step: () => Promise<void>): Promise<void> {
    // Even the failure may not be recordable, as on a full disk.
    return this.inTurn(() => guarded(this.parallel, job, step)).catch((error) =>
      this.parallel.run.abort(errorStop(error))
    );
  }

  private async tryToLand(job: Job, tip: string, isRepaired = false): Promise<FailedLanding | undefined> {
    const { parallel, parallel: { run } } = this;
    throwIfStopped(run.signal);
    const landed = await land(parallel, this.tree, job, tip, isRepaired);
    if (typeof landed !== "string") return landed;
    await this.branches.clear(job, landed).catch((error) => run.emit(notice("warn", "KEPT", messageOf(error))));
    return undefined;
  }

  private async repair(job: Job, tip: string, earlier: FailedLanding): Promise<void> {
    const { parallel, parallel: { run, records, target } } = this;
    // What has landed since may be just what it lacked.
    const refusal = await target.tip() === earlier.base ? earlier : await this.tryToLand(job, tip);
    if (!refusal) return;
    if (run.gate.closed) return records.unfinished(job, run.gate.closed);

    records.tell(job, "running", `repair: ${refusal.reason}`);
    const loop = new JobLoop(parallel, refusal.job, await this.branches.open(job, tip), refusal.base);
    const { end, tip: repaired } = await loop.repair(explain(refusal));
    if (!repaired) {
      const headline = endsTheRun(end) ? end.headline : `${refusal.reason} Its repair failed`;
      return records.unfinished(job, { ...end, headline });
    }
    records.tell(job, "merging");
    const again = await this.tryToLand(refusal.job, repaired, true);
    if (again) records.failed(job, `after its repair, ${again.reason}`);
  }
}
