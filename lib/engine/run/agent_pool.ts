import { judgeFailure } from "../../core/loop/failures.ts";
import { endedWell, type IterationResult } from "../../core/loop/outcome.ts";
import type { Failure } from "../../core/stream/agent_event.ts";
import type { InstalledAgent } from "../../store/agent_choice.ts";
import type { UsageCap, UsageHold } from "./usage_cap.ts";

/** The agents that may do a step, with the one to prefer first. */
export type Lineup = InstalledAgent[];

const FREE: UsageHold = { until: 0, why: "" };

/** The chosen agent and its fallbacks, and which of them can work now. */
export class AgentPool {
  private hasWorked = false;
  private brokenOff = 0;
  /** The agent that was launched last for each lineup, by the lineup's first. */
  private readonly lastOf = new Map<InstalledAgent, InstalledAgent>();
  private readonly suspended = new Map<InstalledAgent, UsageHold>();
  /** Those that have refused to print JSON. */
  readonly textOnly = new Set<InstalledAgent>();

  constructor(readonly agents: InstalledAgent[], private readonly usageCap?: UsageCap) {}

  /** The first that is free, or else the one that will be free soonest. */
  current(now: number, lineup = this.agents): InstalledAgent {
    const freeAt = (installed: InstalledAgent): number => Math.max(now, this.holdOn(installed).until);
    return lineup.reduce((best, installed) => freeAt(installed) < freeAt(best) ? installed : best);
  }

  /** What keeps the whole lineup from working. That may be over already. */
  hold(now: number, lineup = this.agents): UsageHold {
    return lineup.length > 0 ? this.holdOn(this.current(now, lineup)) : FREE;
  }

  /** Notes that an agent is being launched. True when it stands in for the lineup's first, or that one is back. */
  takesOver(installed: InstalledAgent, [first]: Lineup): boolean {
    const before = this.lastOf.get(first) ?? first;
    this.lastOf.set(first, installed);
    return before !== installed;
  }

  /** Whether the lineup has another agent that is free at `time`. */
  hasOtherThan(busy: InstalledAgent | undefined, time: number, lineup = this.agents): boolean {
    return lineup.some((installed) => installed !== busy && this.holdOn(installed).until <= time);
  }

  suspend(installed: InstalledAgent, hold: UsageHold): void {
    this.suspended.set(installed, hold);
  }

  /** For the rest of the run. */
  dismiss(installed: InstalledAgent): void {
    this.suspend(installed, { ...FREE, until: Infinity });
  }

  isDismissed(installed: InstalledAgent): boolean {
    return this.holdOn(installed).until === Infinity;
  }

  holdOn(installed: InstalledAgent): UsageHold {
    const own = this.suspended.get(installed) ?? FREE;
    const capped = this.usageCap?.holdOn(installed.agent.name) ?? FREE;
    return capped.until > own.until ? capped : own;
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
