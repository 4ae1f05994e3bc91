import { describeStandIn, loadPrices } from "../../agents/prices.ts";
import { type InstalledAgent, optionsFor } from "../../store/agent_choice.ts";
import type { Settings } from "../../store/settings_table.ts";

/** Names the models that get another's price. An agent's own default is not known until its first call. */
export async function priceWarnings(agents: InstalledAgent[], settings: Settings): Promise<string[]> {
  const estimated = agents.filter(({ agent }) => agent.can.cost === "estimated");
  const models = new Set(estimated.flatMap((agent) => optionsFor(agent, settings).model ?? []));
  if (models.size > 0) await loadPrices();
  return [...models].flatMap((model) => describeStandIn(model) ?? []).map((text) => `${text}.`);
}
