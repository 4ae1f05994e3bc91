import type { CheckResult } from "../../core/loop/outcome.ts";

const MOST_KEPT = 100;

/** The results of checks, so that none is run twice on the same files. `files` is any name for one state of them. */
export class CheckResults {
  private readonly byFiles = new Map<string, Map<string, CheckResult>>();

  of(files: string, command: string): CheckResult | undefined {
    return this.byFiles.get(files)?.get(command);
  }

  note(files: string, command: string, result: CheckResult): void {
    this.resultsFor(files).set(command, result);
  }

  /** The two states differ in nothing that is held against the work. */
  share(from: string, to: string): void {
    for (const [command, result] of this.byFiles.get(from) ?? []) this.note(to, command, result);
  }

  /** For when something that the name does not show may have changed, such as what is installed. */
  doubtFailures(): void {
    for (const results of this.byFiles.values()) {
      for (const [command, { passed }] of results) if (!passed) results.delete(command);
    }
  }

  private resultsFor(files: string): Map<string, CheckResult> {
    const results = this.byFiles.get(files) ?? new Map<string, CheckResult>();
    this.byFiles.set(files, results);
    for (const oldest of this.byFiles.keys()) {
      if (this.byFiles.size > MOST_KEPT) this.byFiles.delete(oldest);
    }
    return results;
  }
}
