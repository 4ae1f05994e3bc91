import { type Stop, stop } from "../../core/stop.ts";
import { errorStop } from "../../engine/run.ts";
import type { Job } from "./job.ts";
import { branchState } from "./job_branch.ts";
import { type JobEnd, JobLoop } from "./job_loop.ts";
import { openJobTree, retireBranch } from "./job_tree.ts";
import { tellUnfinished } from "./merge_queue.ts";
import type { Site } from "./site.ts";

const jobError = (end: Stop): Stop => end.reason === "error" ? { ...end, headline: "It cannot go on" } : end;

async function takeUp(site: Site, job: Job): Promise<JobEnd> {
  const base = await site.target.tip();
  const branch = await branchState(site.dir, job, "refs/heads", base);
  if (branch.is === "finished") return { end: stop("project_complete"), tip: branch.tip };
  if (branch.is === "spent") await retireBranch(site, job, base);

  site.records.tell(job, "running");
  const tree = await openJobTree(site, job, branch.is === "begun" ? undefined : base);
  return await new JobLoop(site, job, tree, base).work();
}

/** Does a job, from wherever an earlier run left it. One that was finished then needs no agent. */
export async function doJob(site: Site, job: Job): Promise<JobEnd> {
  const result = await takeUp(site, job).catch((error): JobEnd => ({
    end: site.run.signal.reason ?? jobError(errorStop(error)),
  }));
  if (!result.tip) tellUnfinished(site, job, result.end);
  return result;
}
