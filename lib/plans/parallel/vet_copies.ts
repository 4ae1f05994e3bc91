// Jobs are checked only in copies. Before the first launch, ralph finds out whether the check works there.
import { refusalAdvice } from "../../core/checks/refused_write.ts";
import type { CheckResult } from "../../core/loop/outcome.ts";
import { type Stop, stop } from "../../core/loop/stop.ts";
import { notice } from "../../core/record/run_event.ts";
import { lastLines } from "../../core/text/plain_text.ts";
import { asTrial, checkInPlace, runCheckTwice } from "../../engine/run/run_check.ts";
import { mask } from "../../system/secrets.ts";
import type { MergeTree } from "./merge_tree.ts";
import type { ParallelRun } from "./parallel_run.ts";
import { setupFailure } from "./setup.ts";

const LINES_SHOWN = 20;

/** The check's failure in a copy of the very files that the checkout has, if it fails there. */
async function failureOnSameFiles(
  { run }: ParallelRun,
  check: string,
  tip: string,
  atTip: CheckResult,
): Promise<CheckResult | undefined> {
  const { snapshot, isOwn } = run.workspace;
  if (snapshot.head === tip && [...snapshot.inRepo.keys()].every(isOwn)) return atTip;
  const copy = await run.copies.ofFiles(run.spec.project, run.signal);
  if (typeof copy === "string" || await setupFailure(run, copy.dir)) return undefined;
  const site = { cwd: copy.dir, label: "copy" };
  const result = await runCheckTwice(run, check, site, asTrial("the check in a copy of your files", run.emit));
  return result.passed ? undefined : result;
}

/** `baseline` is the check's result in a copy at `tip`. Returns a stop if the copy is the reason why it fails. */
export async function vetCopies(
  parallel: ParallelRun,
  tree: MergeTree,
  tip: string,
  baseline: CheckResult,
): Promise<Stop | undefined> {
  const { run, run: { workspace, workspace: { check }, emit } } = parallel;
  // A baseline may be the failure of --setup, which has been told already.
  if (check === undefined || baseline.command !== mask(check)) return undefined;
  if (baseline.passed) return void await tree.runsItsOwnCode(tip);

  const inPlace = await checkInPlace(run, workspace, check, emit, asTrial("the check in your checkout", emit));
  const failure = inPlace.passed ? await failureOnSameFiles(parallel, check, tip, baseline) : undefined;
  if (!failure) return undefined;
  emit(notice("error", "COPY", `the check fails there:\n${lastLines(failure.output, LINES_SHOWN)}`));
  const advice = failure.refusedFolder ? { advice: refusalAdvice(failure.refusedFolder) } : {};
  return stop(
    "check_fails_in_copy",
    `\`${failure.command}\` passes in your checkout, but not in a copy of it.`,
    advice,
  );
}
