import { loadPrices } from "../../agents/prices.ts";
import { priceOfCalls } from "../../agents/spending.ts";
import { endedWell } from "../../core/loop/outcome.ts";
import type { Spent } from "../../core/record/run_event.ts";
import type { FinishedIteration } from "./iteration.ts";

/**
 * What is to be added to a launch's own figures, where those fall short. Some agents tell their cost only at the end
 * of a turn. If their turns keep being cut short, nothing but an estimate brings the run nearer to --max-cost.
 */
export async function unreportedCost(
  finished: FinishedIteration,
  model: string | undefined,
): Promise<Spent | undefined> {
  const { priced, wasCutShort, acted, text, spent, contextTokens, tokensRead } = finished;
  if (priced) return wasCutShort ? { type: "spent", incomplete: true } : undefined;
  if (endedWell(finished) || spent.usd > 0) return { type: "spent", incomplete: true };
  if (!acted && text === undefined) return undefined;
  await loadPrices();
  // This errs low: each token is paid in full once and then read from the cache, and no output is counted.
  const usd = priceOfCalls(model, { input: contextTokens, cached: tokensRead - contextTokens, output: 0 });
  return { type: "spent", usd, estimated: true, incomplete: true };
}
