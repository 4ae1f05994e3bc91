// Runs what the judge asks for: checks in place, and trials in a copy.
import { causeOf } from "../../core/checks/failure_lines.ts";
import type { Runner } from "../../core/judge/candidate.ts";
import type { CheckResult } from "../../core/loop/outcome.ts";
import { type Emit, notice } from "../../core/record/run_event.ts";
import { mask } from "../../system/secrets.ts";
import { entriesAs, type Versions, writeEntries } from "../checkpoint/reversal.ts";
import type { Copy } from "../copy/copy.ts";
import type { Run } from "../run/run.ts";
import { asTrial, checkInPlace, runCheck } from "../run/run_check.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { emitterOf, type Work } from "./work.ts";

/** Runs the check in a scratch copy of the files as they are, with some of them taken back. */
class Trials {
  private copy?: Promise<Copy | string>;
  private whole?: Promise<CheckResult | string>;

  constructor(private readonly run: Run, private readonly workspace: Workspace, private readonly emit: Emit) {}

  /** A string says why there is no result. */
  without(files: Versions[], what: string): Promise<CheckResult | string> {
    return files.length > 0 ? this.inCopy(files, what) : this.whole ??= this.inCopy([], what);
  }

  private async inCopy(files: Versions[], what: string): Promise<CheckResult | string> {
    const { run, emit, workspace: { check = "", files: boxFiles, spec: { project } } } = this;
    if (!boxFiles) return "there is no git repository";
    const copy = await (this.copy ??= run.copies.ofFiles(project, run.signal));
    if (typeof copy === "string") return copy;
    const { site } = boxFiles;
    if (files.length > 0) await writeEntries(site, copy.root, entriesAs(files, "without"));
    const result = await runCheck(run, check, { cwd: copy.dir, label: "copy" }, asTrial(what, emit));
    if (files.length > 0) await writeEntries(site, copy.root, entriesAs(files, "now"));
    if (files.length === 0 && !result.passed) {
      emit(notice("warn", "COPY", `the check fails there:\n${causeOf(result.output)}`));
    }
    return result.exitCode === null ? "the check did not finish in the copy" : result;
  }
}

function whyNoTrials({ workspace, policy }: Work): string | undefined {
  if (workspace.check === undefined) return "there is no check";
  if (!policy.checkEach) return "--no-check-each is set";
  return workspace.files ? undefined : "there is no git repository";
}

/** `versions` are the files that a trial may take back. */
export function runnerFor(run: Run, work: Work, versions: Versions[] = []): Runner {
  const { workspace, workspace: { check }, policy } = work;
  const emit = emitterOf(run, work);
  const trials = new Trials(run, workspace, emit);
  const checksEachTick = policy.checkEach && policy.runsCheck && check !== undefined;
  return {
    check: () => checksEachTick ? checkInPlace(run, workspace, check, emit) : Promise.resolve(undefined),
    ownCheck(command): Promise<CheckResult> {
      const isTheCheck = command === check && policy.runsCheck;
      return checkInPlace(run, workspace, command, emit, isTheCheck ? emit : asTrial(mask(command), emit));
    },
    whyNoTrials: whyNoTrials(work),
    trial(paths, what): Promise<CheckResult | string> {
      const chosen = new Set(paths);
      return trials.without(versions.filter(({ path }) => chosen.has(path)), what);
    },
    isFlaky: () => check !== undefined && run.flaky.has(check),
  };
}
