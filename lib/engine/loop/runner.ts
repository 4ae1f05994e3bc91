// Runs what the judge asks for: checks in place, and trials in a copy.
import type { Runner } from "../../core/judge/candidate.ts";
import type { CheckResult } from "../../core/loop/outcome.ts";
import { mask } from "../../system/secrets.ts";
import { type Versions } from "../checkpoint/reversal.ts";
import type { Run } from "../run/run.ts";
import { asTrial, checkInPlace } from "../run/run_check.ts";
import { checkWork } from "./check_work.ts";
import { Trials } from "./trials.ts";
import { emitterOf, type Work } from "./work.ts";

function whyNoTrials({ workspace, policy }: Work): string | undefined {
  if (workspace.check === undefined) return "there is no check";
  if (!policy.checkEach) return "--no-check-each is set";
  return workspace.files ? undefined : "there is no git repository";
}

/** `versions` are the files that a trial may take back. */
export function runnerFor(run: Run, work: Work, versions: Versions[] = []): Runner {
  const { workspace, workspace: { check }, policy } = work;
  const emit = emitterOf(run, work);
  const trials = new Trials(run, workspace, emit, workspace.record.state.judgedWithout);
  const checksEachTick = policy.checkEach && policy.runsCheck && check !== undefined;
  return {
    check: () => checksEachTick ? checkWork(run, work, check) : Promise.resolve(undefined),
    ownCheck(command): Promise<CheckResult> {
      if (command === check && policy.runsCheck) return checkWork(run, work, check);
      return checkInPlace(run, workspace, command, emit, asTrial(mask(command), emit));
    },
    whyNoTrials: whyNoTrials(work),
    trial(paths, what): Promise<CheckResult | string> {
      const chosen = new Set(paths);
      return trials.without(versions.filter(({ path }) => chosen.has(path)), what);
    },
    isFlaky: () => check !== undefined && run.flaky.has(check),
  };
}
