import { formatDuration } from "../core/duration.ts";
import { formatCost } from "../core/format.ts";
import { type Stop, stop } from "../core/stop.ts";
import { addCost } from "../core/update_status.ts";
import type { Settings } from "../store/settings_table.ts";

const SMALLEST_SHARE = 0.0001;

/** The run's hard caps on cost and time, shared by all its loops. */
export class Budget {
  /** How many agents may run at once, and so share what is left. */
  width = 1;
  private readonly deadline: number;
  private readonly shares = new Set<{ usd: number }>();

  constructor(private readonly caps: Pick<Settings, "maxCost" | "maxTime">, start: number, private spent = 0) {
    this.deadline = start + (caps.maxTime ?? Infinity);
  }

  charge(usd: number | undefined): void {
    this.spent = addCost(this.spent, usd) ?? 0;
  }

  /** The stop that is due if the run goes on until `time`. */
  exceeded(time: number): Stop | undefined {
    const { maxCost, maxTime } = this.caps;
    if (maxCost !== undefined && this.spent >= maxCost) {
      return stop("budget", `${formatCost(this.spent)} spent, and --max-cost is ${formatCost(maxCost)}.`);
    }
    return time >= this.deadline
      ? stop("budget", `the ${formatDuration(maxTime!)} of --max-time allow no more.`)
      : undefined;
  }

  /** Runs `spend` with a part of what is left that no other running agent has been promised. */
  async withShare<Result>(spend: (usd: number | undefined) => Promise<Result>): Promise<Result> {
    if (this.caps.maxCost === undefined) return await spend(undefined);
    const promised = [...this.shares].reduce((sum, { usd }) => sum + usd, 0);
    const part = (this.caps.maxCost - this.spent - promised) / Math.max(1, this.width - this.shares.size);
    const share = { usd: Math.max(SMALLEST_SHARE, Number(part.toFixed(6))) };
    this.shares.add(share);
    try {
      return await spend(share.usd);
    } finally {
      this.shares.delete(share);
    }
  }
}
