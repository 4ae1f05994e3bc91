import { type Stop, stop } from "../../core/loop/stop.ts";
import type { Emit, WaitReason } from "../../core/record/run_event.ts";
import { formatDuration } from "../../core/text/duration.ts";
import type { Counters } from "../../store/counters.ts";
import { type Clock, sleepUntil } from "../../system/clock.ts";
import type { AgentPool, Lineup } from "./agent_pool.ts";
import type { Budget } from "./budget.ts";
import type { UsageHold } from "./usage_cap.ts";

export interface GateParts {
  clock: Clock;
  counters: Counters;
  budget: Budget;
  pool: AgentPool;
  callsPerHour: number;
  /** Whether the user wants this usage limit waited for. */
  waitsFor(limit: UsageHold): Promise<boolean>;
}

/** Every launch passes here, so all of a run's loops share its limits and its waits. */
export class Gate {
  private readonly closing = new AbortController();
  private backoffUntil = 0;

  constructor(private readonly parts: GateParts) {}

  /** Lets nothing more through, and wakes those who wait. The first reason stands. */
  close(reason: Stop): void {
    this.closing.abort(reason);
  }

  /** Why the gate is closed, if it is. */
  get closed(): Stop | undefined {
    return this.closing.signal.reason;
  }

  backOff(ms: number): void {
    if (ms > 0) this.backoffUntil = Math.max(this.backoffUntil, this.parts.clock.now() + ms);
  }

  /** Whether a launch would have to wait now. */
  isHeld(lineup?: Lineup): boolean {
    const now = this.parts.clock.now();
    return this.longestHold(now, lineup).until > now;
  }

  /** Like `wait`, and counts the launch before another loop can take its place. */
  pass(emit: Emit, lineup?: Lineup): Promise<Stop | undefined> {
    return this.wait(emit, lineup, (now) => emit({ type: "calls", ...this.parts.counters.countCall(now) }));
  }

  /** Waits until a launch is allowed, or returns why there will be none. */
  async wait(emit: Emit, lineup?: Lineup, enter?: (now: number) => void): Promise<Stop | undefined> {
    const { clock, budget, pool, waitsFor } = this.parts;
    while (true) {
      const now = clock.now();
      const hold = this.longestHold(now, lineup);
      const refusal = this.closed ?? budget.exceeded(now);
      if (refusal) return refusal;
      if (hold.until <= now) return void enter?.(now);
      const limit = pool.hold(now, lineup);
      if (limit.until > now && !await waitsFor(limit)) {
        this.close(stop("api_5hour_limit", `${limit.why} The reset is in ${formatDuration(limit.until - now)}.`));
      }
      const tooLong = this.closed ?? budget.exceeded(hold.until);
      if (tooLong) return tooLong;
      emit({ type: "waiting", ...hold });
      await sleepUntil(clock, hold.until, this.closing.signal);
    }
  }

  private longestHold(now: number, lineup?: Lineup): { reason: WaitReason; until: number } {
    const { counters, pool, callsPerHour } = this.parts;
    const calls = counters.callsAt(now);
    const holds = [
      { reason: "backoff", until: this.backoffUntil },
      { reason: "usage_limit", until: pool.hold(now, lineup).until },
      { reason: "hourly_limit", until: calls.count >= callsPerHour ? calls.resetsAt : 0 },
    ] as const;
    return holds.reduce((longest, hold) => hold.until > longest.until ? hold : longest);
  }
}
