import { formatCost } from "../text/format.ts";

/** What a run or a queue has spent so far, as its status has it. */
export interface Cost {
  cost_usd: number | null;
  cost_estimated: boolean;
  /** It is a lower bound. */
  cost_incomplete?: boolean;
}

export const formatSpent = ({ cost_usd, cost_estimated, cost_incomplete }: Cost): string =>
  `${cost_incomplete && cost_usd !== null ? "at least " : ""}${formatCost(cost_usd, cost_estimated)}`;

/** The cost of a report, or of some part of one. */
export const formatReported = (
  { cost_usd, cost_estimated = false, unpriced_launches }: {
    cost_usd: number | null;
    cost_estimated?: boolean;
    unpriced_launches?: number;
  },
): string => formatSpent({ cost_usd, cost_estimated, cost_incomplete: Boolean(unpriced_launches) });
