// Trials within a run, which have its copies, its sandbox and its log.
import { causeOf } from "../../core/checks/failure_lines.ts";
import type { Trial } from "../../core/judge/candidate.ts";
import type { CheckResult } from "../../core/loop/outcome.ts";
import { type Emit, notice } from "../../core/record/run_event.ts";
import type { Versions } from "../checkpoint/reversal.ts";
import type { Copy } from "../copy/copy.ts";
import type { Run } from "../run/run.ts";
import { asTrial, type CheckSite, runCheck } from "../run/run_check.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { openTrials, type Trials } from "./trials.ts";

export const NO_REPOSITORY = "there is no git repository";

const NO_TRIALS: Trials = {
  trial: () => Promise.resolve(NO_REPOSITORY),
  paths: () => Promise.resolve([]),
  read: () => undefined,
};

/** `versions` are the files that a trial may take back. */
export function trialsIn(
  run: Run,
  workspace: Workspace,
  emit: Emit,
  versions: Versions[] = [],
  standIns = () => workspace.record.state.judgedWithout,
): Trials {
  const { check = "", files, spec: { project } } = workspace;
  if (!files) return NO_TRIALS;
  async function runTests(trial: Trial, copy: Copy): Promise<CheckResult> {
    const command = trial.isWholeCheck ? check : run.workspace.settings.current("proveCommand") ?? check;
    const failure = trial.isMeantToFail ? "expected" : undefined;
    const site: CheckSite = { cwd: copy.dir, label: "copy", timeLimit: trial.timeLimit, failure };
    const result = await runCheck(run, command, site, asTrial(trial.what, emit));
    if (trial.mustPass && !result.passed) {
      emit(notice("warn", "COPY", `the check fails there:\n${causeOf(result.output)}`));
    }
    return result;
  }
  const openCopy = (): Promise<Copy | string> => run.copies.ofFiles(project, run.signal);
  return openTrials({ repo: files.site.repo, site: files.site, versions, standIns, openCopy, run: runTests });
}
