import type { AgentEvent } from "../core/stream/agent_event.ts";
import { describeStandIn, priceOf, type Tokens } from "./prices.ts";

/** Some vendors charge more for a call with a very long context. A sum of calls is priced in parts below that size. */
const USUAL_CALL = 100_000;

export function countTokens({ input, cached, output }: Tokens): number {
  return input + cached + output;
}

/** For the agents whose count of input includes what was cached. */
export function splitInput(input: number, cached: number, output: number): Tokens {
  return { input: Math.max(0, input - cached), cached, output };
}

/** The dollars that `count` tokens cost, out of several calls of which only the `total` is known. */
export function priceOfCalls(model: string | undefined, total: Tokens, count = countTokens(total)): number {
  const share = USUAL_CALL / countTokens(total);
  const call = { input: total.input * share, cached: total.cached * share, output: total.output * share };
  return priceOf(model, call) * count / USUAL_CALL;
}

/** What one process has spent, with an estimate wherever its agent names no price. */
export class Spending {
  private usd = 0;
  private tokens = 0;
  private estimated = false;

  /** A model without a price costs 0 in an agent's books, which means unknown. */
  addCall(model: string | undefined, tokens: Tokens, reportedUsd = 0): AgentEvent[] {
    const count = countTokens(tokens);
    if (count === 0) return [];
    return reportedUsd > 0 ? this.add(count, reportedUsd) : this.addEstimate(model, count, priceOf(model, tokens));
  }

  /** Adds the part of a total that neither the calls so far nor `chargedBefore` tokens account for. */
  addRest(model: string | undefined, total: Tokens, chargedBefore = 0): AgentEvent[] {
    const rest = countTokens(total) - chargedBefore - this.tokens;
    if (rest <= 0) return [];
    return this.addEstimate(model, rest, priceOfCalls(model, total, rest));
  }

  private addEstimate(model: string | undefined, tokens: number, usd: number): AgentEvent[] {
    this.estimated = true;
    const text = describeStandIn(model);
    const cost = this.add(tokens, usd);
    return text ? [{ type: "unlisted_model", text }, ...cost] : cost;
  }

  private add(tokens: number, usd: number): AgentEvent[] {
    this.tokens += tokens;
    this.usd += usd;
    return [{ type: "cost", usd: this.usd, tokens: this.tokens, estimated: this.estimated }];
  }
}
