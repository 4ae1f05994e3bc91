import type { CheckResult } from "../../core/loop/outcome.ts";
import type { Box } from "../../core/tasks/box.ts";

/** The results of checks, for as long as they hold for the files, so that none is run twice on the same. */
export class CheckResults {
  /** A check may read the plan, so a result holds only while the boxes are marked as they were. */
  private readonly results = new Map<string, { result: CheckResult; marks: string }>();

  constructor(private readonly boxes: () => Box[]) {}

  private get marks(): string {
    return this.boxes().map(({ status }) => status[0]).join("");
  }

  of(command: string | undefined): CheckResult | undefined {
    const known = this.results.get(command ?? "");
    return known && known.marks === this.marks ? known.result : undefined;
  }

  note(command: string, result: CheckResult): void {
    this.results.set(command, { result, marks: this.marks });
  }

  forget(which: "all" | "failures"): void {
    for (const [command, { result }] of this.results) {
      if (which === "all" || !result.passed) this.results.delete(command);
    }
  }

  /** What holds before ralph changes a mark holds after it. */
  despite(mark: () => void): void {
    const holding = [...this.results.values()].filter(({ marks }) => marks === this.marks);
    mark();
    for (const known of holding) known.marks = this.marks;
  }
}
