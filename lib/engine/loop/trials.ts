import { causeOf } from "../../core/checks/failure_lines.ts";
import type { CheckResult } from "../../core/loop/outcome.ts";
import { type Emit, notice } from "../../core/record/run_event.ts";
import { entriesAs, type Versions, writeEntries } from "../checkpoint/reversal.ts";
import type { Copy } from "../copy/copy.ts";
import type { Run } from "../run/run.ts";
import { asTrial, runCheck } from "../run/run_check.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** Runs the check in a scratch copy of the files as they are, with some of them taken back. */
export class Trials {
  private copy?: Promise<Copy | string>;
  private whole?: Promise<CheckResult | string>;

  /** `standIns` are git's entries for the files that every trial has in another version. */
  constructor(
    private readonly run: Run,
    private readonly workspace: Workspace,
    private readonly emit: Emit,
    private readonly standIns: Record<string, string> = {},
  ) {}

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
    const entries = new Map([...Object.entries(this.standIns), ...entriesAs(files, "without")]);
    if (entries.size > 0) await writeEntries(site, copy.root, [...entries]);
    const result = await runCheck(run, check, { cwd: copy.dir, label: "copy" }, asTrial(what, emit));
    if (files.length > 0) await writeEntries(site, copy.root, entriesAs(files, "now"));
    if (files.length === 0 && !result.passed) {
      emit(notice("warn", "COPY", `the check fails there:\n${causeOf(result.output)}`));
    }
    return result.exitCode === null ? "the check did not finish in the copy" : result;
  }
}
