import { type Stop, stop } from "../../core/loop/stop.ts";
import { notice } from "../../core/record/run_event.ts";
import { listSome, plural } from "../../core/text/format.ts";
import { UserError } from "../../core/user_error.ts";
import { throwIfStopped } from "../../system/deadline.ts";
import { isAncestor } from "../../system/git.ts";
import { FETCHED } from "../../system/git_outgoing.ts";
import { conclude, jobsFailed } from "./conclusion.ts";
import { readyJobs } from "./job.ts";
import { branchState } from "./job_branch.ts";
import { clearJob, openJobTree } from "./job_tree.ts";
import { MergeQueue } from "./merge_queue.ts";
import type { Merges } from "./merges.ts";
import type { ParallelRun } from "./parallel_run.ts";
import type { Remote } from "./remote.ts";
import { follow } from "./remote_job.ts";
import { localTarget } from "./target.ts";

/** Brings this clone's own branch up to the remote's, where that loses nothing. */
async function catchUp({ run, dir }: ParallelRun, { name, remote }: Remote, tip: string): Promise<void> {
  const own = await localTarget(dir, name);
  const from = await own.tip();
  if (await isAncestor(dir, tip, from)) return;
  const obstacle = await isAncestor(dir, from, tip) ? await own.advance(from, tip) : "it has commits of its own";
  if (obstacle) run.emit(notice("warn", "BEHIND", `${name} in this clone lacks what landed on ${remote}: ${obstacle}`));
}

/** `ralph job merge`: lands the finished jobs that were ready, on the remote. */
export async function landRemoteGroup(parallel: ParallelRun, merges: Merges, remote: Remote): Promise<Stop> {
  const { run, dir, tasks, records } = parallel;
  const before = await tasks.at(await remote.tip());
  records.showBoxes(before);
  const group = readyJobs(before);
  const pushedAt = new Map<string, string>();
  const queue = new MergeQueue(parallel, merges, {
    async open(job, tip): ReturnType<typeof openJobTree> {
      await follow(parallel, job, tip);
      return await openJobTree(parallel, job);
    },
    async clear(job, landed): Promise<void> {
      await clearJob(parallel, job, landed);
      const problem = await remote.delete(job.branch, pushedAt.get(job.branch)!);
      if (problem) throw new UserError(`${job.branch} could not be deleted on ${remote.remote}: ${problem}`);
    },
  });
  const landings: Promise<void>[] = [];
  for (const job of group) {
    const pushed = await branchState(dir, job, FETCHED, before.commit);
    if (pushed.is !== "finished") records.tell(job, "queued", "no worker has finished it");
    else {
      pushedAt.set(job.branch, pushed.tip);
      landings.push(queue.add(job, pushed.tip));
    }
  }
  await Promise.all(landings);
  await queue.drain();
  queue.parkHeld();

  const after = await tasks.at(await remote.tip());
  records.showBoxes(after);
  throwIfStopped(run.signal);
  await catchUp(parallel, remote, after.commit);
  if (readyJobs(after).length === 0) return await conclude(parallel, merges, after.commit);
  const left = after.jobs.filter((job) => group.some(({ branch }) => branch === job.branch));
  if (left.length === 0) {
    const detail = `${plural(group.length, "job")} on ${remote.name}; ${plural(after.jobs.length, "job")} to go.`;
    return stop("iteration_done", detail, { headline: "A group has landed", advice: "See `ralph job list`." });
  }
  const failed = run.gate.closed ?? jobsFailed(parallel, left, after.jobs);
  const unfinished = left.filter(({ branch }) => !pushedAt.has(branch)).map(({ id }) => id);
  if (unfinished.length === 0) return failed;
  return { ...failed, advice: `Run ${listSome(unfinished, 10)} with \`ralph job run\`, and merge again.` };
}
