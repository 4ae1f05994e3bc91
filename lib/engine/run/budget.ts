import { type Stop, stop } from "../../core/loop/stop.ts";
import { type Cost, formatSpent } from "../../core/record/cost.ts";
import type { Spent } from "../../core/record/run_event.ts";
import { addCost } from "../../core/record/update_status.ts";
import { formatDuration } from "../../core/text/duration.ts";
import { formatCost } from "../../core/text/format.ts";

const SMALLEST_SHARE = 0.0001;

/** Gives the stop that is due at a time, if any. */
type TimeLimit = (time: number) => Stop | undefined;

export const timeLimit = (maxTime: number | undefined, start: number): TimeLimit => (time) =>
  maxTime !== undefined && time >= start + maxTime
    ? stop("budget", `the ${formatDuration(maxTime)} of --max-time allow no more.`)
    : undefined;

/** The run's hard caps on cost and time, shared by all its loops. A queue has one too, which is `outer` to its runs'. */
export class Budget {
  /** How many agents may run at once, and so share what is left. */
  width = 1;
  /** This budget has been the reason for a stop. */
  hasRefused = false;
  private spent = 0;
  private estimated = false;
  private incomplete = false;
  private msBeforeCrash = 0;
  private unpricedAgent?: string;
  private unmeteredAgent?: string;
  private readonly shares = new Set<{ usd: number }>();

  constructor(
    private readonly maxCost: number | undefined,
    private readonly timeLimit: TimeLimit,
    private readonly outer?: Budget,
  ) {}

  get cost(): Cost {
    return { cost_usd: this.spent || null, cost_estimated: this.estimated, cost_incomplete: this.incomplete };
  }

  charge(more: Omit<Spent, "type">): void {
    this.outer?.charge(more);
    this.spent = addCost(this.spent, more.usd) ?? 0;
    this.estimated ||= more.estimated === true;
    this.incomplete ||= more.incomplete === true;
  }

  /** Counts the money and the time that a run had used when it crashed. */
  carryOver({ cost_usd, cost_estimated, cost_incomplete }: Cost, ms: number): void {
    this.charge({ usd: cost_usd ?? 0, estimated: cost_estimated, incomplete: cost_incomplete });
    this.msBeforeCrash += ms;
    if (this.outer) this.outer.msBeforeCrash += ms;
  }

  /** The stop that --max-time calls for at `time`. */
  outOfTime(time: number): Stop | undefined {
    return this.outer?.outOfTime(time) ?? this.timeLimit(time + this.msBeforeCrash);
  }

  /** An agent has finished without saying all that it spent, so a cap on cost could no longer be kept. */
  loseCount(agent: string): void {
    this.outer?.loseCount(agent);
    this.unpricedAgent = agent;
  }

  /** An agent has worked without saying how full its subscription is, and --max-usage is the run's only budget. */
  loseUsage(agent: string): void {
    this.outer?.loseUsage(agent);
    this.unmeteredAgent = agent;
  }

  /** The stop that is due if the run goes on until `time`. */
  exceeded(time: number): Stop | undefined {
    const own = this.ownStop(time);
    this.hasRefused ||= own !== undefined;
    return this.outer?.exceeded(time) ?? own;
  }

  private get left(): number {
    return Math.min((this.maxCost ?? Infinity) - this.spent, this.outer?.left ?? Infinity);
  }

  private ownStop(time: number): Stop | undefined {
    const { maxCost, spent, unpricedAgent, unmeteredAgent } = this;
    if (maxCost !== undefined && spent >= maxCost) {
      return stop("budget", `${formatSpent(this.cost)} spent, and --max-cost is ${formatCost(maxCost)}.`);
    }
    if (maxCost !== undefined && unpricedAgent) {
      return stop("budget", `${unpricedAgent} did not report what it spent, so --max-cost cannot be kept.`, {
        advice: "Use --max-time or -n in its place.",
      });
    }
    if (unmeteredAgent) {
      return stop("budget", `${unmeteredAgent} reported no usage of a subscription, so --max-usage cannot be kept.`, {
        advice: "Log in with a subscription, or add --max-cost or --max-time. Then `ralph resume`.",
      });
    }
    return this.timeLimit(time + this.msBeforeCrash);
  }

  /** Runs `spend` with a part of what is left that no other running agent has been promised. */
  async withShare<Result>(spend: (usd: number | undefined) => Promise<Result>): Promise<Result> {
    if (this.left === Infinity) return await spend(undefined);
    const promised = [...this.shares].reduce((sum, { usd }) => sum + usd, 0);
    const part = (this.left - promised) / Math.max(1, this.width - this.shares.size);
    const share = { usd: Math.max(SMALLEST_SHARE, Number(part.toFixed(6))) };
    this.shares.add(share);
    try {
      return await spend(share.usd);
    } finally {
      this.shares.delete(share);
    }
  }
}
