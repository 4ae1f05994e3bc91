import { type Stop, stop } from "../../core/loop/stop.ts";
import { notice } from "../../core/record/run_event.ts";
import { UserError } from "../../core/user_error.ts";
import { git, isAncestor, resolveCommit } from "../../system/git.ts";
import { FETCHED } from "../../system/git_outgoing.ts";
import { reportFindings } from "./conclusion.ts";
import { doJob } from "./do_job.ts";
import type { Job } from "./job.ts";
import { branchState } from "./job_branch.ts";
import { removeJobTree, retireBranch } from "./job_tree.ts";
import type { ParallelRun } from "./parallel_run.ts";
import type { Remote } from "./remote.ts";

const jobOver = (headline: string, detail: string): Stop =>
  stop("iteration_done", detail, { headline, advice: "Land finished jobs with `ralph job merge`." });

/** Makes this clone's branch for a job one that holds `tip`, setting aside an attempt that went another way. */
export async function follow(parallel: ParallelRun, job: Job, tip: string): Promise<void> {
  const own = await resolveCommit(parallel.dir, `refs/heads/${job.branch}`);
  if (own && await isAncestor(parallel.dir, tip, own)) return;
  if (own) await retireBranch(parallel, job, tip);
  await git(parallel.dir, ["branch", job.branch, tip]);
}

/** Whether nothing is left for a worker to do: the job's branch is finished, or it has landed. */
async function isTakenCareOf({ dir, tasks }: ParallelRun, remote: Remote, job: Job): Promise<boolean> {
  const { commit, jobs } = await tasks.at(await remote.tip());
  if (!jobs.some(({ branch }) => branch === job.branch)) return true;
  return (await branchState(dir, job, FETCHED, commit)).is === "finished";
}

/** A worker's disk may not outlast its job. The name is one that no other worker will push to. */
async function keepUnfinished({ run, dir }: ParallelRun, remote: Remote, job: Job): Promise<void> {
  const tip = await resolveCommit(dir, `refs/heads/${job.branch}`);
  if (!tip || run.signal.aborted || await isAncestor(dir, tip, await remote.tip())) return;
  const branch = `${job.branch}-unfinished-${run.events.runId}`;
  const problem = await remote.push(tip, branch);
  run.emit(notice("warn", "PUSH", problem ? `failed: ${problem}` : `its commits so far are on ${branch}`));
}

async function deliver(parallel: ParallelRun, remote: Remote, job: Job, tip: string): Promise<Stop> {
  await remote.fetch();
  const needed = !await isTakenCareOf(parallel, remote, job);
  const problem = needed ? await remote.push(tip, job.branch) : undefined;
  if (needed && !problem) {
    await removeJobTree(parallel, job);
    await reportFindings(parallel, [`${tip}^!`]);
    parallel.records.tell(job, "done", `pushed to ${remote.remote}`);
    return jobOver("The job is finished", `${job.id} is pushed as ${job.branch}, and is not yet merged or checked.`);
  }
  if (!await isTakenCareOf(parallel, remote, job)) {
    throw new UserError(`${job.id} is finished on ${job.branch}, but pushing it failed: ${problem}`);
  }
  await retireBranch(parallel, job, await remote.tip());
  parallel.records.tell(job, "done", "another worker finished it first");
  return jobOver("Nothing to push", `another worker finished ${job.id} first.`);
}

/** `ralph job run`: does one job in this clone, and pushes its branch. */
export async function runRemoteJob(parallel: ParallelRun, remote: Remote, id: string): Promise<Stop> {
  const atCommit = await parallel.tasks.at(await remote.tip());
  parallel.records.showBoxes(atCommit);
  const job = atCommit.jobs.find((job) => job.id === id);
  if (!job) return jobOver("Nothing to do", `${id} has no open box on ${remote.name}.`);
  const pushed = await branchState(parallel.dir, job, FETCHED, atCommit.commit);
  if (pushed.is === "finished") return jobOver("Nothing to do", `${id} is finished already, on ${job.branch}.`);
  if (pushed.is === "begun") await follow(parallel, job, pushed.tip);

  const { end, tip } = await doJob(parallel, job);
  if (tip) return await deliver(parallel, remote, job, tip);
  await keepUnfinished(parallel, remote, job);
  return end;
}
