import { notice } from "../../core/run_event.ts";
import { type Stop, stopLine } from "../../core/stop.ts";
import { messageOf } from "../../core/user_error.ts";
import { endsTheRun } from "../../engine/jobs.ts";
import { errorStop } from "../../engine/run.ts";
import { oneAtATime } from "../../system/one_at_a_time.ts";
import type { Job } from "./job.ts";
import { JobLoop } from "./job_loop.ts";
import type { JobTree } from "./job_tree.ts";
import { explain, land, type Refusal } from "./landing.ts";
import type { MergeTree } from "./merge_tree.ts";
import type { Site } from "./site.ts";

/** What differs between jobs that ran here and jobs that came from a remote. */
export interface Branches {
  /** The worktree in which to repair a job that was finished at `tip`. */
  open(job: Job, tip: string): Promise<JobTree>;
  /** Clears away what a job has left, now that `landed` holds it. */
  clear(job: Job, landed: string): Promise<unknown>;
}

/** Tells why a job's loop ended short of done. What stops the whole run is not the job's failure. */
export function tellUnfinished({ run, records }: Site, job: Job, end: Stop): void {
  if (endsTheRun(end)) run.gate.close(end);
  records.tell(job, endsTheRun(end) ? "queued" : "failed", stopLine(end));
}

/** Runs one step of a job, so that an error in it ends that job alone. */
async function guarded(site: Site, job: Job, step: () => Promise<void>): Promise<void> {
  try {
    await step();
  } catch (error) {
    if (site.run.signal.aborted) tellUnfinished(site, job, site.run.signal.reason);
    else site.records.tell(job, "failed", messageOf(error));
  }
}

/** Lands finished jobs one at a time, while others still run. */
export class MergeQueue {
  private readonly inTurn = oneAtATime();
  private readonly refused: { job: Job; tip: string; refusal: Refusal }[] = [];

  constructor(private readonly site: Site, private readonly tree: MergeTree, private readonly branches: Branches) {}

  add(job: Job, tip: string): void {
    this.site.records.tell(job, "merging");
    this.enqueue(job, async () => {
      const refusal = await this.tryToLand(job, tip);
      if (!refusal) return;
      this.refused.push({ job, tip, refusal });
      this.site.records.tell(job, "merging", `${refusal.reason} It waits for its repair.`);
    });
  }

  /** Waits for every merge. Repairs come last, one by one, so that the base cannot move under a job's only chance. */
  async drain(): Promise<void> {
    await this.inTurn(() => Promise.resolve());
    for (const { job, tip, refusal } of this.refused.splice(0)) {
      await this.enqueue(job, () => this.repair(job, tip, refusal));
    }
  }

  private enqueue(job: Job, step: () => Promise<void>): Promise<void> {
    // Even the failure may not be recordable, as on a full disk.
    return this.inTurn(() => guarded(this.site, job, step)).catch((error) => this.site.run.abort(errorStop(error)));
  }

  private async tryToLand(job: Job, tip: string): Promise<Refusal | undefined> {
    const { site, site: { run } } = this;
    run.signal.throwIfAborted();
    const landed = await land(site, this.tree, job, tip);
    if (typeof landed !== "string") return landed;
    await this.branches.clear(job, landed).catch((error) => run.emit(notice("warn", "KEPT", messageOf(error))));
    return undefined;
  }

  private async repair(job: Job, tip: string, earlier: Refusal): Promise<void> {
    const { site, site: { run, records, target } } = this;
    // What has landed since may be just what it lacked.
    const refusal = await target.tip() === earlier.base ? earlier : await this.tryToLand(job, tip);
    if (!refusal) return;
    if (run.gate.closed) return tellUnfinished(site, job, run.gate.closed);

    records.tell(job, "running", `repair: ${refusal.reason}`);
    const loop = new JobLoop(site, refusal.job, await this.branches.open(job, tip), refusal.base);
    const { end, tip: repaired } = await loop.repair(explain(refusal));
    if (!repaired) {
      const headline = endsTheRun(end) ? end.headline : `${refusal.reason} Its repair failed`;
      return tellUnfinished(site, job, { ...end, headline });
    }
    records.tell(job, "merging");
    const again = await this.tryToLand(refusal.job, repaired);
    if (again) records.tell(job, "failed", `after its repair, ${again.reason}`);
  }
}
