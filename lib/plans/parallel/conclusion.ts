import { UNNOTICED } from "../../core/checks/failing_code.ts";
import { proofsOf } from "../../core/loop/box_state.ts";
import { droppedStop, weakenedStop } from "../../core/loop/rules.ts";
import { success } from "../../core/loop/done.ts";
import { blocking, itemsOf } from "../../core/loop/finding.ts";
import { ORDINARY } from "../../core/loop/policy.ts";
import { isDone, type Stop, stop, STOPS } from "../../core/loop/stop.ts";
import { tally } from "../../core/tasks/box.ts";
import { listSome, plural } from "../../core/text/format.ts";
import { openBoxesStop } from "../../engine/loop/box_outcome.ts";
import { nameUntestedCode } from "../../engine/loop/untested.ts";
import { errorStop } from "../../engine/run/run.ts";
import { RECORDED } from "../../engine/verifiers/tampering.ts";
import { verify } from "../../engine/verifiers/verifier.ts";
import { type Job, runFolder } from "./job.ts";
import { weakenedIn } from "./job_branch.ts";
import { Merges } from "./merges.ts";
import type { ParallelRun } from "./parallel_run.ts";

/** Opens the pull request for the work so far, from a folder where `branch` is checked out. */
export type Publish = (end: Stop, branch: string, dir: string) => Promise<Stop>;

/** What an earlier loop is still held to does not go away in parallel mode. */
async function unsettled({ run: { workspace, spec } }: ParallelRun): Promise<Stop | undefined> {
  const findings = await verify(RECORDED, { workspace, policy: { ...spec.config.settings, ...ORDINARY } });
  const dropped = blocking(findings, "dropped");
  const weakened = itemsOf(blocking(findings, "weakened"));
  if (dropped.length > 0) return droppedStop(dropped);
  return weakened.length > 0 ? weakenedStop(weakened) : undefined;
}

/** Puts the tests that the commits in `ranges` weakened into the run's summary. */
export async function reportFindings({ run, dir, weakened }: ParallelRun, ranges: string[]): Promise<void> {
  for (const range of ranges) for (const text of await weakenedIn(dir, range)) weakened.add(text);
  const dropped = run.workspace.tampering.dropped.map(({ box }) => box.description);
  run.emit({ type: "findings", dropped, weakened: [...weakened] });
}

/** `failed` were ready together, and `left` is all that is still open. */
export function jobsFailed({ name }: ParallelRun, failed: Job[], left: Job[]): Stop {
  const held = left.length - failed.length;
  const waiting = held > 0 ? `, which holds back ${plural(held, "other job")}` : "";
  return stop("jobs_failed", `${listSome(failed.map(({ id }) => id), 10)}${waiting}.`, {
    advice: `Their branches and worktrees are kept, and their logs are in ${runFolder(name)}. ` +
      STOPS.paused.advice,
  });
}

/** How the run ends once no job is ready at `tip`. */
export async function conclude(
  { run, name, target, tasks, isAlone }: ParallelRun,
  merges: Merges,
  tip: string,
): Promise<Stop> {
  const check = await merges.verdict(tip);
  const { boxes, jobs } = await tasks.at(tip);
  const kept = `Unfinished jobs keep their branches and worktrees, and their logs are in ${runFolder(name)}.`;
  if (jobs.length > 0) return openBoxesStop(run, check, stop("jobs_failed", "", { advice: kept }));
  const failure = check?.passed === false ? check : (await merges.failingOwnCheck(tip, boxes))?.result;
  if (failure) {
    return stop("jobs_failed", `every box is ticked, but \`${failure.command}\` fails on ${target.name}.`, {
      headline: "The check fails",
      advice: `Run ralph on ${target.name} with ${isAlone ? "--no-worktree" : "--no-parallel"} to fix it. ` +
        "If the check needs more than the committed and the ignored files, make that with --setup.",
    });
  }
  const done = success({
    boxes: tally(boxes),
    check,
    proofs: proofsOf(run.workspace.record.boxes, boxes, check !== undefined),
  });
  // The jobs may have brought the first tests, or the first code.
  const isUnverified = check !== undefined && await merges.runsItsOwnCode(tip) === false;
  if (isUnverified) {
    const detail = `${done.detail.replace(/\.$/, "")}; not verified (${UNNOTICED}).`;
    return { ...done, detail, advice: `Run the check on ${target.name} yourself, and review the commits.` };
  }
  return { ...done, advice: `Review the commits on ${target.name}.` };
}

/** The frame round work that merges: it leaves a true report, and publishes what has landed. `base` is where it began. */
export async function withMerges(
  parallel: ParallelRun,
  base: string,
  publish: Publish,
  work: (merges: Merges) => Promise<Stop>,
): Promise<Stop> {
  const { target, run: { spec: { config: { settings } } } } = parallel;
  const merges = new Merges(parallel);
  try {
    const end = await unsettled(parallel) ?? await work(merges).catch(errorStop);
    const tip = await target.tip();
    merges.restate(tip);
    await nameUntestedCode(parallel.run, () => merges.workspaceAt(tip));
    await reportFindings(parallel, [`${base}..${tip}`]);
    if (isDone(end) && settings.strict && parallel.weakened.size > 0) {
      const advice = "That has landed already. Review it, then `ralph resume --no-strict`.";
      return { ...weakenedStop([...parallel.weakened]), advice };
    }
    return settings.pr && end.reason !== "interrupted"
      ? await publish(end, target.name, await merges.onBranch(target.name))
      : end;
  } finally {
    await merges.discard();
  }
}
