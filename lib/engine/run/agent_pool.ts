import { judgeFailure } from "../../core/loop/failures.ts";
import { endedWell, type IterationResult } from "../../core/loop/outcome.ts";
import type { Failure } from "../../core/stream/agent_event.ts";
import type { InstalledAgent } from "../../store/agent_choice.ts";

/** The chosen agent and its fallbacks, and which of them can work now. */
export class AgentPool {
  private hasWorked = false;
  private brokenOff = 0;
  private last?: InstalledAgent;
  private readonly suspended = new Map<InstalledAgent, number>();
  /** Those that have refused to print JSON. */
  readonly textOnly = new Set<InstalledAgent>();

  constructor(readonly agents: InstalledAgent[]) {}

  /** The first that is free, or else the one that will be free soonest. */
  current(now: number): InstalledAgent {
    const freeAt = (installed: InstalledAgent): number => Math.max(now, this.suspended.get(installed) ?? 0);
    return this.agents.reduce((best, installed) => freeAt(installed) < freeAt(best) ? installed : best);
  }

  freeAt(now: number): number {
    return this.agents.length > 0 ? this.suspended.get(this.current(now)) ?? 0 : 0;
  }

  /** Notes that an agent is being launched. True when it takes over from another. */
  takesOver(installed: InstalledAgent): boolean {
    const before = this.last ?? installed;
    this.last = installed;
    return before !== installed;
  }

  hasOtherThan(busy: InstalledAgent | undefined, now: number): boolean {
    return this.agents.some((installed) => installed !== busy && (this.suspended.get(installed) ?? 0) <= now);
  }

  suspendUntil(installed: InstalledAgent, until: number): void {
    this.suspended.set(installed, until);
  }

  /** Those that were replaced on one box get their turn at the next. */
  recallReplaced(): void {
    for (const [installed, until] of this.suspended) if (until === Infinity) this.suspended.delete(installed);
  }

  /** What a launch's failure means, if it had one, after those that came before it in this run. */
  judge(result: IterationResult, progress: boolean): Failure | undefined {
    const { hasWorked, brokenOff } = this;
    const didSomething = result.acted === true || progress;
    this.hasWorked ||= didSomething || endedWell(result);
    this.brokenOff = endedWell(result) ? 0 : brokenOff + Number(didSomething && result.failure !== undefined);
    return result.failure && judgeFailure(result.failure, { didSomething, hasWorked, brokenOff });
  }
}
