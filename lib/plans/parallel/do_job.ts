import { type Stop, stop } from "../../core/loop/stop.ts";
import { errorStop } from "../../engine/run/run.ts";
import type { Job } from "./job.ts";
import { branchState } from "./job_branch.ts";
import { type JobEnd, JobLoop } from "./job_loop.ts";
import { openJobTree, retireBranch } from "./job_tree.ts";
import type { ParallelRun } from "./parallel_run.ts";
import type { Slot } from "./slots.ts";

const jobError = (end: Stop): Stop => end.reason === "error" ? { ...end, headline: "It cannot go on" } : end;

async function resume(parallel: ParallelRun, job: Job, slot?: Slot): Promise<JobEnd> {
  const base = await parallel.target.tip();
  const branch = await branchState(parallel.dir, job, "refs/heads", base);
  if (branch.is === "finished") return { end: stop("project_complete"), tip: branch.tip };
  if (branch.is === "spent") await retireBranch(parallel, job, base);

  parallel.records.tell(job, "running");
  const tree = await openJobTree(parallel, job, branch.is === "begun" ? undefined : base);
  return await new JobLoop(parallel, job, tree, base, slot).work();
}

/** Does a job, from wherever an earlier run left it. One that was finished then needs no agent. */
export async function doJob(parallel: ParallelRun, job: Job, slot?: Slot): Promise<JobEnd> {
  const result = await resume(parallel, job, slot).catch((error): JobEnd => ({
    end: parallel.run.signal.reason ?? jobError(errorStop(error)),
  }));
  if (!result.tip) parallel.records.unfinished(job, result.end);
  return result;
}
