import { isDone, type Stop, stop } from "../../core/loop/stop.ts";
import { notice } from "../../core/record/run_event.ts";
import { listSome, plural } from "../../core/text/format.ts";
import { UserError } from "../../core/user_error.ts";
import type { Run } from "../../engine/run/run.ts";
import { noteBaseline } from "../../engine/run/run_check.ts";
import { NOTES } from "../../store/paths.ts";
import { workBranchFile } from "../../store/work_branch.ts";
import { throwIfStopped } from "../../system/deadline.ts";
import { currentBranch, resolveCommit } from "../../system/git.ts";
import { conclude, jobsFailed, type Publish, reportFindings, withMerges } from "./conclusion.ts";
import { type Job, readyJobs } from "./job.ts";
import { beforeLastLanding, branchState } from "./job_branch.ts";
import { clearJob, openJobTree, removeJobTree } from "./job_tree.ts";
import { MergeQueue } from "./merge_queue.ts";
import type { Merges } from "./merges.ts";
import { type ParallelRun, withParallelRun } from "./parallel_run.ts";
import { resumptionFile, targetName } from "./resumption.ts";
import { followRewrite } from "./rewritten_target.ts";
import { Scheduler } from "./scheduler.ts";
import { localTarget, type Target } from "./target.ts";
import { TargetPusher } from "./target_pusher.ts";
import { UsersPlan } from "./users_plan.ts";
import { vetCopies } from "./vet_copies.ts";

const notesOf = ({ isAlone, run }: ParallelRun): string[] => isAlone && !run.spec.ownNotes ? NOTES : [];

const usersPlanOf = ({ run, tasks, target }: ParallelRun): UsersPlan =>
  new UsersPlan(run.spec.project, tasks, target.name);

/** No job may start from a plan that is not the user's. */
async function takePlanAtStart(parallel: ParallelRun): Promise<void> {
  const { dir, target, tasks } = parallel;
  const plan = usersPlanOf(parallel);
  const obstacle = await currentBranch(dir) === target.name
    ? await plan.commitInPlace([tasks.path, ...notesOf(parallel)])
    : await plan.commitOn(target, notesOf(parallel));
  if (obstacle) throw new UserError(`${tasks.path} could not be committed on ${target.name}: ${obstacle}`);
}

/** For later edits. What keeps one out is told once, and the run goes on with the plan that it has. */
function planTaker(parallel: ParallelRun): () => Promise<void> {
  let told: string | undefined;
  return async () => {
    const plan = usersPlanOf(parallel);
    const doubt = await plan.doubt();
    const refusal = await plan.commitInPlace([...doubt ? [] : [parallel.tasks.path], ...notesOf(parallel)]);
    const obstacle = doubt ?? refusal;
    if (obstacle && obstacle !== told) {
      parallel.run.emit(notice("warn", "PLAN", `an edit to ${parallel.tasks.path} is not taken in: ${obstacle}`));
    }
    told = obstacle;
  };
}

async function landJobs(parallel: ParallelRun, merges: Merges): Promise<Stop> {
  const { run, target, tasks, isAlone } = parallel;
  const takePlan = planTaker(parallel);
  const queue = new MergeQueue(parallel, merges, {
    open: (job) => openJobTree(parallel, job),
    clear: (job, landed) => clearJob(parallel, job, landed),
    takePlan,
    follow: (job, tip) => followRewrite(parallel, job, tip),
  });
  const pusher = new TargetPusher(parallel, merges);
  const scheduler = new Scheduler(parallel, queue);
  run.planEditor = queue.editPlan;
  parallel.records.showBoxes(await tasks.at(await target.tip()));
  const refused = await queue.inTurn(async () => {
    const tip = await target.tip();
    const baseline = await merges.verdict(tip);
    parallel.baseline = baseline;
    return baseline && (await vetCopies(parallel, merges, tip, baseline) ?? noteBaseline(run, baseline));
  });
  if (refused) return refused;
  while (true) {
    await (isAlone ? scheduler.runNext() : scheduler.runUntilIdle());
    await queue.drain();
    throwIfStopped(run.signal);
    if (isAlone) await queue.inTurn(() => pusher.pushIfDue());
    await queue.inTurn(takePlan);
    const atCommit = await tasks.at(await target.tip());
    const isOver = (): boolean => scheduler.ready(atCommit).length === 0;
    if (!isOver() && !run.gate.closed && !scheduler.gaveUp) continue;
    queue.parkHeld();
    if (atCommit.jobs.length > 0 && run.gate.closed) return run.gate.closed;
    if (!isOver() && scheduler.gaveUp) return scheduler.gaveUp;
    const end = await queue.inTurn(() => conclude(parallel, merges, atCommit.commit));
    // The user may have answered, or added a box, while the check ran.
    if (isOver() && await queue.inTurn(() => target.tip()) === atCommit.commit) return end;
  }
}

/** With --no-merge only the jobs that are ready now can run, since the others would start from their merged result. */
async function leaveBranches(parallel: ParallelRun, merges: Merges): Promise<Stop> {
  const { run, target, tasks, records } = parallel;
  const tips = new Map<Job, string>();
  const waiting: string[] = [];
  const add = (job: Job, tip: string): void => {
    tips.set(job, tip);
    waiting.push(job.branch);
    records.tell(job, "done", `left on ${job.branch}`);
  };
  const scheduler = new Scheduler(parallel, { add, waiting });
  run.planEditor = () => {
    throw new UserError(`With --no-merge, nothing is committed to ${target.name}. Change the plan after this run.`);
  };
  await scheduler.runUntilIdle();
  for (const job of tips.keys()) await removeJobTree(parallel, job);
  await reportFindings(parallel, [...tips.values()].map((tip) => `${tip}^!`));

  const atCommit = await tasks.at(await target.tip());
  const ready = readyJobs(atCommit);
  if (ready.length === 0) return await conclude(parallel, merges, atCommit.commit);
  const failed = ready.filter(({ branch }) => !waiting.includes(branch));
  if (failed.length > 0) {
    return run.gate.closed ??
      jobsFailed(parallel, failed, atCommit.jobs.filter(({ branch }) => !waiting.includes(branch)));
  }
  const later = atCommit.jobs.length - ready.length;
  const notRun = later > 0 ? `; ${plural(later, "job")} could not start yet` : "";
  const detail = `${
    plural(ready.length, "branch", "branches")
  } finished; nothing is merged, checked or ticked${notRun}.`;
  return stop("review", detail, {
    advice: `Read ${listSome(ready.map(({ branch }) => branch))}. \`ralph resume --merge\` lands them.`,
  });
}

/** A crash just after a landing leaves it untold, and the job's worktree and branch behind. */
async function clearLanded(parallel: ParallelRun, base: string): Promise<void> {
  const tip = await parallel.target.tip();
  const before = await beforeLastLanding(parallel.dir, base, tip);
  if (!before) return;
  for (const job of (await parallel.tasks.at(before)).jobs) {
    const branch = await branchState(parallel.dir, job, "refs/heads", tip);
    if (branch.is !== "spent") continue;
    if (parallel.run.events.afterCrash) parallel.records.landed(job, parallel.target.name, branch.landedAs);
    await clearJob(parallel, job, tip);
  }
}

/** Jobs on one machine, for --parallel and --worktree. */
export async function runParallel(run: Run, publish: Publish): Promise<Stop> {
  const { spec, spec: { config: { settings } }, workspace: { dir, snapshot: { branch: startedOn } } } = run;
  const file = resumptionFile(spec, startedOn);
  const earlier = file.read((text) => run.emit(notice("warn", "STATE", text)));
  const name = earlier?.name ?? run.events.runId;
  const target = await localTarget(dir, targetName(spec, startedOn, name));
  // The user may have rewritten the branch since.
  const base = (earlier && await resolveCommit(dir, earlier.base)) ?? await target.tip();
  file.write({ name, base });
  const workBranch = workBranchFile(spec.project, spec.taskFile);
  if (target.name === startedOn) workBranch.remove();
  else {
    workBranch.write({ name: target.name, base });
    run.emit({ type: "work_branch", name: target.name });
  }

  const work = settings.merge ? landJobs : leaveBranches;
  const end = await withParallelRun(run, name, target, async (opened) => {
    const advance: Target["advance"] = (from, to) => usersPlanOf(opened).advance(target, from, to);
    const parallel = { ...opened, target: { ...target, advance } };
    await clearLanded(parallel, base);
    await takePlanAtStart(parallel);
    return await withMerges(parallel, base, publish, (merges) => work(parallel, merges));
  });
  if (isDone(end)) file.remove();
  return end;
}
