import { notice } from "../../core/run_event.ts";
import { type Stop, stop } from "../../core/stop.ts";
import { UserError } from "../../core/user_error.ts";
import { git, isAncestor, resolveCommit } from "../../system/git.ts";
import { FETCHED } from "../../system/git_outgoing.ts";
import { reportFindings } from "./conclusion.ts";
import { doJob } from "./do_job.ts";
import type { Job } from "./job.ts";
import { branchState } from "./job_branch.ts";
import { removeJobTree, retireBranch } from "./job_tree.ts";
import type { Remote } from "./remote.ts";
import type { Site } from "./site.ts";

const jobOver = (headline: string, detail: string): Stop =>
  stop("iteration_done", detail, { headline, advice: "Land finished jobs with `ralph job merge`." });

/** Makes this clone's branch for a job one that holds `tip`, setting aside an attempt that went another way. */
export async function follow(site: Site, job: Job, tip: string): Promise<void> {
  const own = await resolveCommit(site.dir, `refs/heads/${job.branch}`);
  if (own && await isAncestor(site.dir, tip, own)) return;
  if (own) await retireBranch(site, job, tip);
  await git(site.dir, ["branch", job.branch, tip]);
}

/** Whether nothing is left for a worker to do: the job's branch is finished, or it has landed. */
async function isTakenCareOf({ dir, board }: Site, remote: Remote, job: Job): Promise<boolean> {
  const { commit, jobs } = await board.at(await remote.tip());
  if (!jobs.some(({ branch }) => branch === job.branch)) return true;
  return (await branchState(dir, job, FETCHED, commit)).is === "finished";
}

/** A worker's disk may not outlast its job. The name is one that no other worker will push to. */
async function keepUnfinished({ run, dir }: Site, remote: Remote, job: Job): Promise<void> {
  const tip = await resolveCommit(dir, `refs/heads/${job.branch}`);
  if (!tip || run.signal.aborted || await isAncestor(dir, tip, await remote.tip())) return;
  const branch = `${job.branch}-unfinished-${run.chronicle.runId}`;
  const problem = await remote.push(tip, branch);
  run.emit(notice("warn", "PUSH", problem ? `failed: ${problem}` : `its commits so far are on ${branch}`));
}

async function deliver(site: Site, remote: Remote, job: Job, tip: string): Promise<Stop> {
  await remote.fetch();
  const needed = !await isTakenCareOf(site, remote, job);
  const problem = needed ? await remote.push(tip, job.branch) : undefined;
  if (needed && !problem) {
    await removeJobTree(site, job);
    await reportFindings(site, [`${tip}^!`]);
    site.records.tell(job, "done", `pushed to ${remote.remote}`);
    return jobOver("The job is finished", `${job.id} is pushed as ${job.branch}, and is not yet merged or checked.`);
  }
  if (!await isTakenCareOf(site, remote, job)) {
    throw new UserError(`${job.id} is finished on ${job.branch}, but pushing it failed: ${problem}`);
  }
  await retireBranch(site, job, await remote.tip());
  site.records.tell(job, "done", "another worker finished it first");
  return jobOver("Nothing to push", `another worker finished ${job.id} first.`);
}

/** `ralph job run`: does one job in this clone, and pushes its branch. */
export async function runRemoteJob(site: Site, remote: Remote, id: string): Promise<Stop> {
  const sheet = await site.board.at(await remote.tip());
  site.records.showBoxes(sheet);
  const job = sheet.jobs.find((job) => job.id === id);
  if (!job) return jobOver("Nothing to do", `${id} has no open box on ${remote.name}.`);
  const pushed = await branchState(site.dir, job, FETCHED, sheet.commit);
  if (pushed.is === "finished") return jobOver("Nothing to do", `${id} is finished already, on ${job.branch}.`);
  if (pushed.is === "begun") await follow(site, job, pushed.tip);

  const { end, tip } = await doJob(site, job);
  if (tip) return await deliver(site, remote, job, tip);
  await keepUnfinished(site, remote, job);
  return end;
}
