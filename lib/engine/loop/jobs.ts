import { endsTheRun, type Stop } from "../../core/loop/stop.ts";
import { errorStop, type Run } from "../run/run.ts";

/**
 * Works through jobs in order, `width` at a time, filling a free slot at once. One job's failure does not stop the
 * rest, unless it would be theirs too: that closes the run's gate. Jobs that never began are not in the result.
 */
export async function runJobs<Job>(
  run: Run,
  jobs: readonly Job[],
  width: number,
  runJob: (job: Job) => Promise<Stop>,
): Promise<Map<Job, Stop>> {
  const ends = new Map<Job, Stop>();
  const queue = jobs.values();
  run.budget.width = Math.min(width, jobs.length);

  async function fillSlot(): Promise<void> {
    for (const job of queue) {
      if (run.gate.closed) return;
      const end = await runJob(job).catch(errorStop);
      if (endsTheRun(end)) run.gate.close(end);
      ends.set(job, end);
    }
    // This slot stays empty, so no money is kept back for it.
    run.budget.width--;
  }

  await Promise.all(Array.from({ length: run.budget.width }, fillSlot));
  run.budget.width = 1;
  return ends;
}
