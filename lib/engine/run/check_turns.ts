import { looksLikeCollision, type Period, ranTogether } from "../../core/checks/side_by_side.ts";
import type { CheckResult } from "../../core/loop/outcome.ts";

/** A trial's failure may be `expected`. One that is `ignored` decides nothing, so its cause does not matter. */
export type FailureIs = "expected" | "ignored";

/**
 * Lets a run's checks go side by side, though some cannot, as when they bind one port. A failure counts only if no other
 * check ran meanwhile, or if it was expected of a command that has passed beside itself. Once a check has needed to be
 * alone, they all take turns.
 */
export class CheckTurns {
  takesTurns = false;
  private readonly running = new Set<{ hadCompany: boolean; ended: Promise<unknown> }>();
  /** Resolves when the last check that waits to be alone has ended. */
  private queue: Promise<unknown> = Promise.resolve();
  /** By command. */
  private readonly lastPasses = new Map<string, Period>();
  /** The commands of which two runs have passed together. */
  private readonly passedTogether = new Set<string>();

  async run(check: () => Promise<CheckResult>, failure?: FailureIs): Promise<CheckResult> {
    if (this.takesTurns) return await this.alone(check);
    let awaited: Promise<unknown> | undefined;
    while (awaited !== this.queue) {
      awaited = this.queue;
      await awaited;
    }
    const start = performance.now();
    const result = check();
    const entry = { hadCompany: this.running.size > 0, ended: result.catch(() => {}) };
    for (const other of this.running) other.hadCompany = true;
    this.running.add(entry);
    const first = await result.finally(() => this.running.delete(entry));
    if (first.passed) this.notePass(first.command, { start, end: performance.now() });
    if (first.passed || !entry.hadCompany || failure === "ignored") return first;
    if (failure === "expected" && this.isItsOwn(first)) return first;
    const second = await this.alone(check);
    this.takesTurns ||= second.passed;
    return second;
  }

  private notePass(command: string, period: Period): void {
    const last = this.lastPasses.get(command);
    if (last && ranTogether(last, period)) this.passedTogether.add(command);
    this.lastPasses.set(command, period);
  }

  private isItsOwn(failure: CheckResult): boolean {
    return !this.takesTurns && this.passedTogether.has(failure.command) && !looksLikeCollision(failure);
  }

  private alone(check: () => Promise<CheckResult>): Promise<CheckResult> {
    const result = this.queue.then(() => Promise.all([...this.running].map(({ ended }) => ended))).then(check);
    this.queue = result.catch(() => {});
    return result;
  }
}
