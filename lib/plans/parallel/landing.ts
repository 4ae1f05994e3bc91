import { listSome } from "../../core/format.ts";
import type { CheckResult } from "../../core/outcome.ts";
import { indent } from "../../core/plain_text.ts";
import { notice } from "../../core/run_event.ts";
import { UserError } from "../../core/user_error.ts";
import type { Job } from "./job.ts";
import type { MergeTree } from "./merge_tree.ts";
import type { Site } from "./site.ts";

/** Why a job could not land on `base`, where its agent might mend that. */
export interface Refusal {
  base: string;
  reason: string;
  output?: string;
}

export const explain = ({ reason, output }: Refusal): string =>
  output ? `${reason} The end of its output:\n\n${indent(output, "    ")}` : reason;

/** The merged tree's failure, if the check passed without the job. */
async function newFailure(
  { run, target }: Site,
  tree: MergeTree,
  job: Job,
  base: string,
  merged: string,
): Promise<CheckResult | undefined> {
  const after = await tree.verdict(merged, job.id);
  if (!after || after.passed || run.signal.aborted) return undefined;
  if ((await tree.verdict(base))?.passed) return after;
  const text = `fails on ${target.name} without this job too. It must pass by the end of the run.`;
  if (!run.signal.aborted) run.chronicle.emitter(job.id)(notice("warn", "CHECK", text));
  return undefined;
}

/** Merges a job's `tip`, checks the result, and only then moves the target. Returns the target's new tip. */
export async function land(site: Site, tree: MergeTree, job: Job, tip: string): Promise<string | Refusal> {
  const { run, target, board, records } = site;
  const base = await target.tip();
  const sheet = await board.at(base);
  const current = sheet.jobs.find(({ branch }) => branch === job.branch);
  if (!current) throw new UserError(`its box on ${target.name} was ticked, reworded or removed meanwhile.`);

  const merge = await tree.merge(sheet, current, tip);
  if ("conflicts" in merge) {
    return { base, reason: `it conflicts with ${target.name} in ${listSome(merge.conflicts)}.` };
  }
  if (run.spec.config.settings.strict && merge.weakened.length > 0) {
    return { base, reason: `it weakens the tests, which --strict forbids: ${listSome(merge.weakened)}` };
  }
  const failure = await newFailure(site, tree, job, base, merge.commit);
  // A check that was cut short says nothing, either way.
  run.signal.throwIfAborted();
  if (failure) return { base, reason: `\`${failure.command}\` fails once it is merged.`, output: failure.output };

  const obstacle = await target.advance(base, merge.commit);
  if (obstacle === undefined) {
    records.ticked(current, merge.commit);
    records.showBoxes(await board.at(merge.commit));
    return merge.commit;
  }
  if (await target.tip() !== base) return await land(site, tree, job, tip);
  throw new UserError(`it is finished, but ${target.name} could not take it: ${obstacle}`);
}
