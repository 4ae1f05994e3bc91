import type { Stop } from "../../core/loop/stop.ts";
import type { Emit, WaitReason } from "../../core/record/run_event.ts";
import type { Counters } from "../../store/counters.ts";
import { type Clock, sleepUntil } from "../../system/clock.ts";
import type { AgentPool } from "./agent_pool.ts";
import type { Budget } from "./budget.ts";

export interface GateParts {
  clock: Clock;
  counters: Counters;
  budget: Budget;
  pool: AgentPool;
  callsPerHour: number;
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
  get isHeld(): boolean {
    const now = this.parts.clock.now();
    return this.longestHold(now).until > now;
  }

  /** Like `wait`, and counts the launch before another loop can take its place. */
  pass(emit: Emit): Promise<Stop | undefined> {
    return this.wait(emit, (now) => emit({ type: "calls", ...this.parts.counters.countCall(now) }));
  }

  /** Waits until a launch is allowed, or returns why there will be none. */
  async wait(emit: Emit, enter?: (now: number) => void): Promise<Stop | undefined> {
    const { clock, budget } = this.parts;
    while (true) {
      const now = clock.now();
      const hold = this.longestHold(now);
      const refusal = this.closed ?? budget.exceeded(Math.max(now, hold.until));
      if (refusal) return refusal;
      if (hold.until <= now) return void enter?.(now);
      emit({ type: "waiting", ...hold });
      await sleepUntil(clock, hold.until, this.closing.signal);
    }
  }

  private longestHold(now: number): { reason: WaitReason; until: number } {
    const { counters, pool, callsPerHour } = this.parts;
    const calls = counters.callsAt(now);
    const holds = [
      { reason: "backoff", until: this.backoffUntil },
      { reason: "usage_limit", until: pool.freeAt(now) },
      { reason: "hourly_limit", until: calls.count >= callsPerHour ? calls.resetsAt : 0 },
    ] as const;
    return holds.reduce((longest, hold) => hold.until > longest.until ? hold : longest);
  }
}
