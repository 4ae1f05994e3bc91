import type { Provider } from "@pydantic/genai-prices";
import { type ListedModel, nearestModel } from "./model_family.ts";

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

/** A listed model, with a table that holds it alone and matches any name. */
interface StandIn extends ListedModel {
  provider: Provider;
}

const USUAL_USAGE = { input_tokens: 10_000, output_tokens: 1_000 };

/** It lists the open models, which have no vendor of their own in the table. */
const RESELLER = "openrouter";

/** A model of no known family is priced as the plain model of this one. */
const USUAL_FAMILY = "gpt";

const standIns = new Map<string, StandIn | undefined>();

/** From "openrouter/openai/gpt-5.5", Cursor's "Grok 4.5" or Ollama's "gpt-oss:20b". */
const idOf = (model = ""): string => model.toLowerCase().replace(/^.*\//, "").replace(/[ :]/g, "-");

function modelsOf(vendor: Provider | undefined): StandIn[] {
  return vendor?.models.filter(({ deprecated }) => !deprecated).flatMap((model) => {
    const provider = { ...vendor, models: [{ ...model, match: { starts_with: "" } }] };
    const price = table.calcPrice(USUAL_USAGE, model.id, { provider })?.total_price;
    return price ? { id: idOf(model.id), price, provider } : [];
  }) ?? [];
}

function findStandIn(modelId: string): StandIn | undefined {
  if (table.calcPrice(USUAL_USAGE, modelId)) return undefined;
  const vendor = table.findProvider({ modelId }) ?? table.findProvider({ providerId: RESELLER });
  return nearestModel(modelId, modelsOf(vendor)) ??
    nearestModel(USUAL_FAMILY, modelsOf(table.findProvider({ providerId: "openai" })));
}

/** Returns undefined for a model that the table has. */
function standInFor(model: string | undefined): StandIn | undefined {
  const modelId = idOf(model);
  if (!standIns.has(modelId)) standIns.set(modelId, findStandIn(modelId));
  return standIns.get(modelId);
}

/** Says whose price a model gets, if the table lacks it. */
export function describeStandIn(model: string | undefined): string | undefined {
  const standIn = standInFor(model);
  return standIn && `${model ?? "the agent's model"} is not in the price table, so it is priced as ${standIn.id}`;
}

/** The dollars that one model call costs, by the table in the package. That is never updated, so no network is used. */
export function priceOf(model: string | undefined, { input, cached, output }: Tokens): number {
  const usage = { input_tokens: input + cached, cache_read_tokens: cached, output_tokens: output };
  const standIn = standInFor(model);
  const priced = table.calcPrice(usage, standIn?.id ?? idOf(model), { provider: standIn?.provider });
  if (!priced) throw new Error(`The price table has nothing like ${model}.`);
  return priced.total_price;
}
