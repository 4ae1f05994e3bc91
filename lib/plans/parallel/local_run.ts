import { isDone, type Stop, stop } from "../../core/loop/stop.ts";
import { notice } from "../../core/record/run_event.ts";
import { listSome, plural } from "../../core/text/format.ts";
import { runJobs } from "../../engine/loop/jobs.ts";
import type { Run } from "../../engine/run/run.ts";
import { resolveCommit } from "../../system/git.ts";
import { conclude, jobsFailed, type Publish, reportFindings, withMerges } from "./conclusion.ts";
import { doJob } from "./do_job.ts";
import { type Job, nextGroup } from "./job.ts";
import { branchState } from "./job_branch.ts";
import { clearJob, openJobTree, removeJobTree } from "./job_tree.ts";
import { MergeQueue } from "./merge_queue.ts";
import type { MergeTree } from "./merge_tree.ts";
import { type ParallelRun, withParallelRun } from "./parallel_run.ts";
import { resumptionFile, targetName } from "./resumption.ts";
import { localTarget } from "./target.ts";

/** Runs one group, and hands each job on as soon as its agent is done. */
async function runGroup(
  parallel: ParallelRun,
  group: Job[],
  handOn: (job: Job, tip: string) => unknown,
): Promise<void> {
  const { run, target } = parallel;
  const { maxParallel, defaultGroup } = run.spec.config.settings;
  const name = group[0].group === defaultGroup ? "" : `${group[0].group}: `;
  const width = Math.min(maxParallel, group.length);
  run.emit(notice("info", "GROUP", `${name}${plural(group.length, "job")} from ${target.name}, ${width} at once`));
  await runJobs(run, group, width, async (job) => {
    const { end, tip } = await doJob(parallel, job);
    if (tip) handOn(job, tip);
    return end;
  });
}

async function landGroups(parallel: ParallelRun, tree: MergeTree): Promise<Stop> {
  const { run, target, tasks, records } = parallel;
  const queue = new MergeQueue(parallel, tree, {
    open: (job) => openJobTree(parallel, job),
    clear: (job, landed) => clearJob(parallel, job, landed),
  });
  const tried = new Set<string>();
  while (true) {
    const atCommit = await tasks.at(await target.tip());
    records.showBoxes(atCommit);
    if (run.signal.aborted) return run.signal.reason;
    if (atCommit.jobs.length === 0) return await conclude(parallel, tree, atCommit.commit);
    if (run.gate.closed) return run.gate.closed;
    const failed = atCommit.jobs.filter(({ branch }) => tried.has(branch));
    if (failed.length > 0) return jobsFailed(parallel, failed, atCommit.jobs);

    const group = nextGroup(atCommit.jobs);
    for (const { branch } of group) tried.add(branch);
    records.tell(atCommit.jobs, "queued");
    await runGroup(parallel, group, (job, tip) => queue.add(job, tip));
    await queue.drain();
  }
}

/** With --no-merge only one group can run, since the next would start from its merged result. */
async function leaveBranches(parallel: ParallelRun, tree: MergeTree): Promise<Stop> {
  const { run, target, tasks, records } = parallel;
  const atCommit = await tasks.at(await target.tip());
  records.showBoxes(atCommit);
  if (atCommit.jobs.length === 0) return await conclude(parallel, tree, atCommit.commit);
  const group = nextGroup(atCommit.jobs);
  const tips = new Map<Job, string>();
  records.tell(atCommit.jobs, "queued");
  await runGroup(parallel, group, (job, tip) => {
    tips.set(job, tip);
    records.tell(job, "done", `left on ${job.branch}`);
  });
  for (const job of tips.keys()) await removeJobTree(parallel, job);
  await reportFindings(parallel, [...tips.values()].map((tip) => `${tip}^!`));

  const failed = group.filter((job) => !tips.has(job));
  if (failed.length > 0) {
    return run.gate.closed ?? jobsFailed(parallel, failed, atCommit.jobs.filter((job) => !tips.has(job)));
  }
  const later = atCommit.jobs.length - group.length;
  const waiting = later > 0 ? `; ${plural(later, "job")} of later groups did not run` : "";
  return stop(
    "review",
    `${plural(group.length, "branch", "branches")} finished; nothing is merged, checked or ticked${waiting}.`,
    {
      advice: `Read ${listSome(group.map(({ branch }) => branch))}. Run it again without --no-merge to land them.`,
    },
  );
}

/** A crash just after a landing leaves it untold, and the job's worktree and branch behind. */
async function clearLanded(parallel: ParallelRun, base: string): Promise<void> {
  const tip = await parallel.target.tip();
  if (tip === base) return;
  for (const job of (await parallel.tasks.at(base)).jobs) {
    const branch = await branchState(parallel.dir, job, "refs/heads", tip);
    if (branch.is !== "spent") continue;
    if (parallel.run.events.afterCrash) {
      await parallel.records.landed(job, branch.tip, parallel.target.name, branch.landedAs);
    }
    await clearJob(parallel, job, tip);
  }
}

/** Parallel mode on one machine. */
export async function runParallel(run: Run, publish: Publish): Promise<Stop> {
  const { spec, spec: { config: { settings } }, workspace: { dir, snapshot: { branch: startedOn } } } = run;
  const file = resumptionFile(spec, startedOn);
  const earlier = file.read((text) => run.emit(notice("warn", "STATE", text)));
  const name = earlier?.name ?? run.events.runId;
  const target = await localTarget(dir, targetName(spec, startedOn, name));
  // The user may have rewritten the branch since.
  const base = (earlier && await resolveCommit(dir, earlier.base)) ?? await target.tip();
  file.write({ name, base });

  const work = settings.merge ? landGroups : leaveBranches;
  const end = await withParallelRun(run, name, target, async (parallel) => {
    await clearLanded(parallel, base);
    return await withMerges(parallel, base, publish, (tree) => work(parallel, tree));
  });
  if (isDone(end)) file.remove();
  return end;
}
