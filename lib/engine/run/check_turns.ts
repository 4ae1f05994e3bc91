import type { CheckResult } from "../../core/loop/outcome.ts";

/**
 * Lets a run's checks go side by side, though some cannot, as when they bind one port. A failure counts only if no other
 * check ran meanwhile. Once a check has needed to be alone, they all take turns.
 */
export class CheckTurns {
  private readonly running = new Set<{ hadCompany: boolean; ended: Promise<unknown> }>();
  /** Resolves when the last check that waits to be alone has ended. */
  private queue: Promise<unknown> = Promise.resolve();
  private takesTurns = false;

  async run(check: () => Promise<CheckResult>): Promise<CheckResult> {
    if (this.takesTurns) return await this.alone(check);
    let awaited: Promise<unknown> | undefined;
    while (awaited !== this.queue) {
      awaited = this.queue;
      await awaited;
    }
    const result = check();
    const entry = { hadCompany: this.running.size > 0, ended: result.catch(() => {}) };
    for (const other of this.running) other.hadCompany = true;
    this.running.add(entry);
    const first = await result.finally(() => this.running.delete(entry));
    if (first.passed || !entry.hadCompany) return first;
    const second = await this.alone(check);
    this.takesTurns ||= second.passed;
    return second;
  }

  private alone(check: () => Promise<CheckResult>): Promise<CheckResult> {
    const result = this.queue.then(() => Promise.all([...this.running].map(({ ended }) => ended))).then(check);
    this.queue = result.catch(() => {});
    return result;
  }
}
