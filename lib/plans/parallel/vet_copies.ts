// Jobs are checked only in copies. Before the first launch, ralph finds out whether the check works there.
import { namesDependencies } from "../../core/checks/lock_files.ts";
import { refusalAdvice } from "../../core/checks/refused_write.ts";
import type { CheckResult } from "../../core/loop/outcome.ts";
import { type Stop, stop } from "../../core/loop/stop.ts";
import { notice } from "../../core/record/run_event.ts";
import { lastLines } from "../../core/text/plain_text.ts";
import { asTrial, checkInPlace, runCheckTwice } from "../../engine/run/run_check.ts";
import { readJournalAt } from "../../store/journal.ts";
import { isAncestor } from "../../system/git.ts";
import { mask } from "../../system/secrets.ts";
import type { Merges } from "./merges.ts";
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

/** The task's latest landing, if the check passed on it and the task has changed the dependencies. */
function greenLanding({ run }: ParallelRun, command: string): string | undefined {
  let hasPassed = false;
  let hasNewDependencies = false;
  let commit: string | undefined;
  for (const entry of readJournalAt(run.workspace.record.path)) {
    if (entry.type === "check_finished") hasPassed = entry.check.passed && entry.check.command === command;
    if (entry.type !== "landing_began") continue;
    hasNewDependencies ||= entry.landing.files.some(namesDependencies);
    commit = hasPassed ? entry.landing.commit : undefined;
  }
  return hasNewDependencies ? commit : undefined;
}

/** What an earlier run's jobs installed went with their worktrees. Without it, the check could hold back no job. */
async function lostInstallation(
  parallel: ParallelRun,
  merges: Merges,
  tip: string,
  { command }: CheckResult,
): Promise<Stop | undefined> {
  const landed = greenLanding(parallel, command);
  if (!landed || !await isAncestor(parallel.dir, landed, tip)) return undefined;
  const now = await merges.verdict(landed);
  if (!now || now.passed) return undefined;
  parallel.run.emit(notice("error", "COPY", `the check fails there:\n${lastLines(now.output, LINES_SHOWN)}`));
  return stop(
    "check_fails_in_copy",
    `\`${command}\` passed on ${landed.slice(0, 7)} when that landed, and now fails.`,
    {
      advice: "The boxes that landed changed the dependencies. Install those, or give --setup a command that does.",
    },
  );
}

/** `baseline` is the check's result in a copy at `tip`. Returns a stop if the copy is the reason why it fails. */
export async function vetCopies(
  parallel: ParallelRun,
  merges: Merges,
  tip: string,
  baseline: CheckResult,
): Promise<Stop | undefined> {
  const { run, run: { workspace, workspace: { check }, emit } } = parallel;
  // A baseline may be the failure of --setup, which has been told already.
  if (check === undefined || baseline.command !== mask(check)) return undefined;
  if (baseline.passed) return void await merges.runsItsOwnCode(tip);

  const inPlace = await checkInPlace(run, workspace, check, emit, asTrial("the check in your checkout", emit));
  const failure = inPlace.passed ? await failureOnSameFiles(parallel, check, tip, baseline) : undefined;
  if (!failure) return await lostInstallation(parallel, merges, tip, baseline);
  emit(notice("error", "COPY", `the check fails there:\n${lastLines(failure.output, LINES_SHOWN)}`));
  const advice = refusalAdvice(failure);
  return stop(
    "check_fails_in_copy",
    `\`${failure.command}\` passes in your checkout, but not in a copy of it.`,
    advice ? { advice } : {},
  );
}
