import type { CheckResult } from "../../core/loop/outcome.ts";
import { notice } from "../../core/record/run_event.ts";
import { listSome, quoteSome, tellSome } from "../../core/text/format.ts";
import { indent } from "../../core/text/plain_text.ts";
import { UserError } from "../../core/user_error.ts";
import type { TasksAtCommit } from "./committed_tasks.ts";
import type { Job } from "./job.ts";
import type { MergeTree } from "./merge_tree.ts";
import type { ParallelRun } from "./parallel_run.ts";

/** Why a job could not land on `base`, where its agent might fix that. */
export interface Refusal {
  /** The job as the task has it there. */
  job: Job;
  base: string;
  reason: string;
  output?: string;
}

export const explain = ({ reason, output }: Refusal): string =>
  output ? `${reason} The end of its output:\n\n${indent(output, "    ")}` : reason;

/** The merged tree's failure, if the check passed without the job. */
async function newFailure(
  { run, target }: ParallelRun,
  tree: MergeTree,
  job: Job,
  base: string,
  merged: string,
): Promise<CheckResult | undefined> {
  const after = await tree.verdict(merged, job.id);
  if (!after || after.passed || run.signal.aborted) return undefined;
  const before = (await tree.verdict(base))!;
  if (before.passed) return after;
  // A verdict may be that of --setup, which says nothing of the code.
  if (before.command !== run.workspace.check) {
    throw new UserError(`it is finished, but --setup fails on ${target.name}, so no merge can be checked.`);
  }
  const text = `fails on ${target.name} without this job too. It must pass by the end of the run. ` +
    "If it needs files that are not committed, make them with --setup.";
  if (!run.signal.aborted) run.events.emitter(job.id)(notice("warn", "CHECK", text));
  return undefined;
}

/** The user may have edited the task since the job began. It keeps the id that it has been known by. */
function asItStands({ jobs }: TasksAtCommit, { id, branch }: Job, target: string): Job {
  const current = jobs.find((job) => job.branch === branch);
  if (!current) throw new UserError(`its box on ${target} was ticked, skipped, reworded or removed meanwhile.`);
  return { ...current, id };
}

/** Merges a finished job's `tip`, checks the result, and only then moves the target. Returns the target's new tip. */
export async function land(parallel: ParallelRun, tree: MergeTree, done: Job, tip: string): Promise<string | Refusal> {
  const { run, target, tasks, records } = parallel;
  const base = await target.tip();
  const atCommit = await tasks.at(base);
  const job = asItStands(atCommit, done, target.name);
  const refuse = (reason: string, output?: string): Refusal => ({ job, base, reason, output });

  const given = new Set(done.open.map(({ description }) => description));
  const gained = job.open.map(({ description }) => description).filter((text) => !given.has(text));
  if (gained.length > 0) return refuse(`its box has new parts, which are still to do: ${quoteSome(gained, 10)}.`);
  const merge = await tree.merge(atCommit, job, tip);
  if ("conflicts" in merge) return refuse(`it conflicts with ${target.name} in ${listSome(merge.conflicts)}.`);
  if (run.spec.config.settings.strict && merge.weakened.length > 0) {
    return refuse(`it weakens the tests: ${tellSome(merge.weakened)}`);
  }
  const failure = await newFailure(parallel, tree, job, base, merge.commit);
  // A check that was cut short says nothing, either way.
  run.signal.throwIfAborted();
  if (failure) return refuse(`\`${failure.command}\` fails once it is merged.`, failure.output);

  const obstacle = await target.advance(base, merge.commit);
  if (obstacle === undefined) {
    await records.landed(job, tip, target.name, merge.commit);
    records.showBoxes(await tasks.at(merge.commit));
    return merge.commit;
  }
  if (await target.tip() !== base) return await land(parallel, tree, done, tip);
  throw new UserError(`it is finished, but ${target.name} could not take it: ${obstacle}`);
}
