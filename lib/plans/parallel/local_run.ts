import { listSome, plural } from "../../core/format.ts";
import { notice } from "../../core/run_event.ts";
import { isDone, type Stop, stop } from "../../core/stop.ts";
import { runJobs } from "../../engine/jobs.ts";
import type { Run } from "../../engine/run.ts";
import { resolveCommit } from "../../system/git.ts";
import { conclude, jobsFailed, type Publish, reportFindings, withMerges } from "./conclusion.ts";
import { doJob } from "./do_job.ts";
import { type Job, nextGroup } from "./job.ts";
import { branchState } from "./job_branch.ts";
import { clearJob, openJobTree, removeJobTree } from "./job_tree.ts";
import { MergeQueue } from "./merge_queue.ts";
import type { MergeTree } from "./merge_tree.ts";
import { resumptionFile, targetName } from "./resumption.ts";
import { type Site, withSite } from "./site.ts";
import { localTarget } from "./target.ts";

/** Runs one group, and hands each job on as soon as its agent is done. */
async function runGroup(site: Site, group: Job[], handOn: (job: Job, tip: string) => unknown): Promise<void> {
  const { run, target } = site;
  const { maxParallel, defaultGroup } = run.spec.config.settings;
  const name = group[0].group === defaultGroup ? "" : `${group[0].group}: `;
  const width = Math.min(maxParallel, group.length);
  run.emit(notice("info", "GROUP", `${name}${plural(group.length, "job")} from ${target.name}, ${width} at once`));
  await runJobs(run, group, width, async (job) => {
    const { end, tip } = await doJob(site, job);
    if (tip) handOn(job, tip);
    return end;
  });
}

async function landGroups(site: Site, tree: MergeTree): Promise<Stop> {
  const { run, target, board, records } = site;
  const queue = new MergeQueue(site, tree, {
    open: (job) => openJobTree(site, job),
    clear: (job, landed) => clearJob(site, job, landed),
  });
  const tried = new Set<string>();
  while (true) {
    const sheet = await board.at(await target.tip());
    records.showBoxes(sheet);
    if (run.signal.aborted) return run.signal.reason;
    if (sheet.jobs.length === 0) return await conclude(site, tree, sheet.commit);
    if (run.gate.closed) return run.gate.closed;
    const failed = sheet.jobs.filter(({ branch }) => tried.has(branch));
    if (failed.length > 0) return jobsFailed(site, failed, sheet.jobs);

    const group = nextGroup(sheet.jobs);
    for (const { branch } of group) tried.add(branch);
    records.tell(sheet.jobs, "queued");
    await runGroup(site, group, (job, tip) => queue.add(job, tip));
    await queue.drain();
  }
}

/** With --no-merge only one group can run, since the next would start from its merged result. */
async function leaveBranches(site: Site, tree: MergeTree): Promise<Stop> {
  const { run, target, board, records } = site;
  const sheet = await board.at(await target.tip());
  records.showBoxes(sheet);
  if (sheet.jobs.length === 0) return await conclude(site, tree, sheet.commit);
  const group = nextGroup(sheet.jobs);
  const tips = new Map<Job, string>();
  records.tell(sheet.jobs, "queued");
  await runGroup(site, group, (job, tip) => {
    tips.set(job, tip);
    records.tell(job, "done", `left on ${job.branch}`);
  });
  for (const job of tips.keys()) await removeJobTree(site, job);
  await reportFindings(site, [...tips.values()].map((tip) => `${tip}^!`));

  const failed = group.filter((job) => !tips.has(job));
  if (failed.length > 0) return run.gate.closed ?? jobsFailed(site, failed, sheet.jobs.filter((job) => !tips.has(job)));
  const later = sheet.jobs.length - group.length;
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
async function clearLanded(site: Site, base: string): Promise<void> {
  const tip = await site.target.tip();
  if (tip === base) return;
  for (const job of (await site.board.at(base)).jobs) {
    const branch = await branchState(site.dir, job, "refs/heads", tip);
    if (branch.is !== "spent") continue;
    if (site.run.chronicle.afterCrash) await site.records.landed(job, branch.tip, site.target.name, branch.landedAs);
    await clearJob(site, job, tip);
  }
}

/** Parallel mode on one machine. */
export async function runParallel(run: Run, publish: Publish): Promise<Stop> {
  const { spec, spec: { config: { settings } }, workspace: { dir, snapshot: { branch: startedOn } } } = run;
  const file = resumptionFile(spec, startedOn);
  const earlier = file.read((text) => run.emit(notice("warn", "STATE", text)));
  const name = earlier?.name ?? run.chronicle.runId;
  const target = await localTarget(dir, targetName(spec, startedOn, name));
  // The user may have rewritten the branch since.
  const base = (earlier && await resolveCommit(dir, earlier.base)) ?? await target.tip();
  file.write({ name, base });

  const work = settings.merge ? landGroups : leaveBranches;
  const end = await withSite(run, name, target, async (site) => {
    await clearLanded(site, base);
    return await withMerges(site, base, publish, (tree) => work(site, tree));
  });
  if (isDone(end)) file.remove();
  return end;
}
