import pLimit from "p-limit";
import type { Job } from "./job.ts";
import { mergeOnto } from "./landing.ts";
import type { Merges } from "./merges.ts";
import type { ParallelRun } from "./parallel_run.ts";

/**
 * The finished jobs, in the order in which they are to land. Each is merged on top of those ahead of it, and checked
 * while it waits. That decides nothing: if a job ahead does not land, the merges behind it are simply never asked for.
 */
export class WaitingLine {
  /** The tip of each job's branch. */
  private readonly tips = new Map<Job, string>();
  private readonly oneAtATime = pLimit(1);

  constructor(private readonly parallel: ParallelRun, private readonly merges: Merges) {}

  join(job: Job, tip: string): void {
    this.tips.set(job, tip);
    this.lookAhead();
  }

  /** Resolves once no merge is being made for the job any more. */
  leave(job: Job): Promise<void> {
    this.tips.delete(job);
    return this.oneAtATime(() => {});
  }

  /** Begins the checks that the line lacks, as the target stands now. */
  lookAhead(): void {
    // Whatever goes wrong here goes wrong again in the job's turn, and is told then.
    if (this.tips.size > 1) this.oneAtATime(() => this.beginChecks()).catch(() => {});
  }

  private async beginChecks(): Promise<void> {
    const { parallel, parallel: { run, target }, merges } = this;
    const landed = await target.tip();
    // These checks would only be in the way of the one that is due.
    if (run.checkTurns.takesTurns || merges.known(landed)?.passed === false) return;
    let base = landed;
    for (const [job, tip] of [...this.tips].slice(0, run.spec.config.settings.maxParallel)) {
      const merged = await mergeOnto(parallel, merges, base, job, tip).catch(() => undefined);
      if (!merged || "reason" in merged) continue;
      if (base !== landed) merges.checkAhead(merged.commit, job.id);
      base = merged.commit;
    }
  }
}
