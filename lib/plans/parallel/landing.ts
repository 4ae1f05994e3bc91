import { withoutPassingTests } from "../../core/checks/failure_lines.ts";
import { newFailure, withCheck } from "../../core/judge/broken_check.ts";
import { describeFailure } from "../../core/judge/own_check.ts";
import type { CheckResult } from "../../core/loop/outcome.ts";
import type { Grounds } from "../../core/loop/proof.ts";
import type { Landing } from "../../core/record/box_event.ts";
import { notice } from "../../core/record/run_event.ts";
import { type Box, keysOf } from "../../core/tasks/box.ts";
import { listSome, quoteSome, tellSome } from "../../core/text/format.ts";
import { indent } from "../../core/text/plain_text.ts";
import { fromProject } from "../../core/text/project_path.ts";
import { UserError } from "../../core/user_error.ts";
import { landOnRecord } from "../../engine/place/standing.ts";
import { throwIfStopped } from "../../system/deadline.ts";
import { changedBlobs } from "../../system/git_objects.ts";
import { mask } from "../../system/secrets.ts";
import type { TasksAtCommit } from "./committed_tasks.ts";
import type { Job } from "./job.ts";
import { finishedIn, groundsAt } from "./job_branch.ts";
import type { Merges } from "./merges.ts";
import type { ParallelRun } from "./parallel_run.ts";

/** Why a job could not land on `base`, where its agent might fix that. */
export interface FailedLanding {
  /** The job as the task has it there. */
  job: Job;
  tip: string;
  base: string;
  reason: string;
  output?: string;
}

/** A job that is fit to land, and that the target will not take for now. */
export interface Obstructed {
  /** In git's words. */
  obstacle: string;
}

export const explain = ({ reason, output }: FailedLanding): string =>
  output ? `${reason} The end of its output:\n\n${indent(withoutPassingTests(output), "    ")}` : reason;

/** Whether the check passed on `base`. A job whose merge fails it lands only if it did not. */
async function passedOn(
  { run, target, records }: ParallelRun,
  merges: Merges,
  job: Job,
  base: string,
): Promise<boolean> {
  const before = await merges.verdict(base);
  if (!before || before.passed) return true;
  // A verdict may be that of --setup, which says nothing of the code.
  if (before.command !== mask(run.workspace.check ?? "")) {
    throw new UserError(`it is finished, but --setup fails on ${target.name}, so no merge can be checked.`);
  }
  const text = `fails on ${target.name} without this job too. It must pass by the end of the run. ` +
    "If it needs more than the committed and the ignored files, make that with --setup.";
  records.emitter(job)(notice("warn", "CHECK", text));
  return false;
}

/** All that the record is to know once the target has moved from `base` to `commit`. */
async function landingOf(
  { run: { workspace, spec: { project } }, target }: ParallelRun,
  boxes: Landing["boxes"],
  { base, commit, tip }: { base: string; commit: string; tip: string },
): Promise<Landing> {
  const { root, prefix } = project.repo!;
  const iteration = await finishedIn(root, tip);
  const changed = (await changedBlobs(root, base, commit)).map(([path]) => path);
  return {
    boxes: boxes.map((box) => ({ ...box, status: "completed" })),
    spans: [{ iteration, from: base, to: commit, base, head: commit }],
    files: changed.filter((path) => !workspace.isOwn(fromProject(prefix, path))),
    ref: target.ref,
    commit,
    iteration,
  };
}

/** The user may have edited the task since the job began. It keeps the id that it has been known by. */
function asItStands({ jobs }: TasksAtCommit, { id, branch }: Job, target: string): Job {
  const current = jobs.find((job) => job.branch === branch);
  if (!current) throw new UserError(`its box on ${target} was ticked, skipped, reworded or removed meanwhile.`);
  return { ...current, id };
}

/** A job's merge, which is yet to be checked. */
interface Merged {
  /** The job as the task has it on the merge's base. */
  job: Job;
  commit: string;
  judged: (Box & { grounds: Grounds })[];
}

/** Merges a finished job's `tip` into `base`, unless something other than a check speaks against that. */
export async function mergeOnto(
  { run, dir, target, tasks }: ParallelRun,
  merges: Merges,
  base: string,
  done: Job,
  tip: string,
): Promise<Merged | FailedLanding> {
  const atCommit = await tasks.at(base);
  const job = asItStands(atCommit, done, target.name);
  const refuse = (reason: string): FailedLanding => ({ job, tip, base, reason });

  const given = new Set(keysOf(done.open));
  const gained = job.open.filter(({ key }) => !given.has(key)).map(({ description }) => description);
  if (gained.length > 0) return refuse(`its box has new parts, which are still to do: ${quoteSome(gained, 10)}.`);
  const judged = await groundsAt(dir, tip, job);
  const merge = await merges.merge(atCommit, job, tip, judged[0].grounds);
  if ("conflicts" in merge) return refuse(`it conflicts with ${target.name} in ${listSome(merge.conflicts)}.`);
  if (run.spec.config.settings.strict && merge.weakened.length > 0) {
    return refuse(`it weakens the tests: ${tellSome(merge.weakened)}`);
  }
  return { job, commit: merge.commit, judged };
}

/**
 * Merges a finished job's `tip`, checks the result, and only then moves the target. Returns the target's new tip, or
 * undefined if someone else has moved it meanwhile. `isRepaired` where the job has had its one more iteration.
 */
export async function land(
  parallel: ParallelRun,
  merges: Merges,
  done: Job,
  tip: string,
  isRepaired: boolean,
): Promise<string | FailedLanding | Obstructed | undefined> {
  const { run, target, tasks, records } = parallel;
  const base = await target.tip();
  const merge = await mergeOnto(parallel, merges, base, done, tip);
  if ("reason" in merge) return merge;
  const { job, judged } = merge;
  const refuse = (reason: string, output: string): FailedLanding => ({ job, tip, base, reason, output });

  // Other jobs start from the target, so here not even tests alone may turn it red.
  const check = (): Promise<CheckResult | undefined> => merges.verdict(merge.commit, job.id);
  const failure = await newFailure({ check }, () => passedOn(parallel, merges, job, base));
  if (failure) return refuse(`\`${failure.command}\` fails once it is merged.`, failure.output);

  const merged = await check();
  // The last job's agent is the only one left to fix what any job has done to a box's own check.
  const after = await tasks.at(merge.commit);
  const isLast = after.jobs.length === 0 && !isRepaired;
  const broken = isLast ? await merges.failingOwnCheck(merge.commit, after.boxes) : undefined;
  if (broken) return refuse(`${describeFailure(broken)} once it is merged.`, broken.result.output);

  const boxes = judged.map((box) => ({ ...box, grounds: withCheck(box.grounds, merged) }));
  const landing = await landingOf(parallel, boxes, { base, commit: merge.commit, tip });
  throwIfStopped(run.signal);
  const obstacle = await landOnRecord(landing, () => target.advance(base, merge.commit), records.emitter(job));
  if (obstacle === undefined) {
    records.landed(job, target.name, merge.commit);
    records.showBoxes(after);
    return merge.commit;
  }
  return await target.tip() === base ? { obstacle } : undefined;
}
