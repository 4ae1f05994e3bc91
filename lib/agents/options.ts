import type { AgentOptions } from "./agent.ts";

const LABELS: Record<keyof AgentOptions, string> = {
  model: "choose a model",
  provider: "choose a provider",
  models: "cycle through models",
  thinking: "set a thinking level",
  tools: "enforce a tool restriction",
  subagent: "run as a named subagent",
};

/** One argument rather than two, so that a value which starts with "-" cannot pass for a flag. */
export function flag(name: string, value: string | number | undefined): string[] {
  return value === undefined || value === "" ? [] : [`--${name}=${value}`];
}

/** Names the first option that is set although the agent does not support it. */
export function refuseUnsupported(
  agent: string,
  options: AgentOptions,
  supported: (keyof AgentOptions)[],
): string | undefined {
  for (const option of Object.keys(LABELS) as (keyof AgentOptions)[]) {
    const value = options[option];
    if (value === undefined || value === "" || supported.includes(option)) continue;
    return `${agent} cannot ${LABELS[option]} (${option}: "${value}"). Leave that out, or use another agent.`;
  }
  return undefined;
}

/** Names the first value that is not among the `known`. */
export function refuseUnknown(
  agent: string,
  what: string,
  values: string | string[] | undefined,
  known: string[],
): string | undefined {
  const unknown = [values ?? []].flat().find((value) => !known.includes(value));
  return unknown === undefined ? undefined : `${agent} has no ${what} "${unknown}". Use one of: ${known.join(", ")}.`;
}
