// Runs what the judge asks for: checks in place, and trials in a copy.
import type { Runner, TrialRunner } from "../../core/judge/candidate.ts";
import type { CheckResult } from "../../core/loop/outcome.ts";
import type { Emit } from "../../core/record/run_event.ts";
import type { Versions } from "../checkpoint/reversal.ts";
import { NO_REPOSITORY, trialsIn } from "../proof/run_trials.ts";
import type { Run } from "../run/run.ts";
import { asOwnCheck, checkInPlace } from "../run/run_check.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { checkWork } from "./check_work.ts";
import { emitterOf, type Work } from "./work.ts";

function whyNoTrials({ check, files }: Workspace, checkEach: boolean): string | undefined {
  if (check === undefined) return "there is no check";
  if (!checkEach) return "--no-check-each is set";
  return files ? undefined : NO_REPOSITORY;
}

/** This runner runs no check in place, and goes by the last one. */
export function trialRunner(
  run: Run,
  workspace: Workspace,
  checkEach: boolean,
  emit: Emit,
  versions?: Versions[],
): TrialRunner {
  return {
    ...trialsIn(run, workspace, emit, versions),
    check: () => Promise.resolve(workspace.lastCheck),
    whyNoTrials: whyNoTrials(workspace, checkEach),
  };
}

/** `versions` are the files that a trial may take back. */
export function runnerFor(run: Run, work: Work, versions?: Versions[]): Runner {
  const { workspace, workspace: { check }, policy } = work;
  const emit = emitterOf(run, work);
  const checksEachTick = policy.checkEach && policy.runsCheck && check !== undefined;
  return {
    ...trialRunner(run, workspace, policy.checkEach, emit, versions),
    checkCommand: check,
    check: () => checksEachTick ? checkWork(run, work, check) : Promise.resolve(undefined),
    ownCheck(command): Promise<CheckResult> {
      if (command === check && policy.runsCheck) return checkWork(run, work, check);
      return checkInPlace(run, workspace, command, emit, asOwnCheck(command, emit));
    },
  };
}
