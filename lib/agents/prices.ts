import type { Provider, Usage } from "@pydantic/genai-prices";

let table: typeof import("@pydantic/genai-prices");

/** The table is large and slow to load, so only an agent that may need an estimate has it loaded. */
export async function loadPrices(): Promise<void> {
  table ??= await import("@pydantic/genai-prices");
}

/** The three do not overlap. */
export interface Tokens {
  input: number;
  /** Input that was read from the provider's cache. */
  cached: number;
  output: number;
}

/** A model of no known vendor may be from any of these. */
const MAIN_VENDORS = ["anthropic", "openai", "google"];

/**
 * The dollars that one model call costs, by the table in the package. That is never updated, so no network is used.
 * A model that the table lacks gets its vendor's highest price, so that a cap binds early rather than late.
 */
export function priceOf(model: string | undefined, { input, cached, output }: Tokens): number {
  const usage = { input_tokens: input + cached, cache_read_tokens: cached, output_tokens: output };
  // As in "openrouter/openai/gpt-5.5", or Cursor's "Grok 4.5".
  const modelId = (model ?? "").toLowerCase().replace(/^.*\//, "").replaceAll(" ", "-");
  const listed = table.calcPrice(usage, modelId);
  if (listed) return listed.total_price;
  const ofVendor = agentPrices(table.findProvider({ modelId }), usage);
  if (ofVendor.length > 0) return Math.max(...ofVendor);
  return Math.max(...MAIN_VENDORS.flatMap((providerId) => agentPrices(table.findProvider({ providerId }), usage)));
}

/** Models without a price for cached input are left out: they are not made for agents, and cost up to 40 times more. */
function agentPrices(provider: Provider | undefined, usage: Usage): number[] {
  return provider?.models.flatMap((model) => {
    const price = table.calcPrice(usage, "any", {
      provider: { ...provider, models: [{ ...model, match: { equals: "any" } }] },
    });
    return price?.model_price.cache_read_mtok === undefined ? [] : [price.total_price];
  }) ?? [];
}
