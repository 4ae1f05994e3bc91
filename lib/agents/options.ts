import type { Agent, AgentOptions, AgentRequest } from "./agent.ts";

type Refusable = Exclude<keyof AgentOptions, "approved" | "approvesAll" | "withoutMcp" | "args">;

const LABELS: Record<Refusable, string> = {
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

/** The variable that gives a shell tool as long as the check has, unless the user has set it or `usual` is enough. */
export function timeoutVariable(
  name: string,
  usual: number,
  { env, commandTimeout = 0 }: AgentRequest,
): Record<string, string> {
  return env[name] || commandTimeout <= usual ? {} : { [name]: String(Math.ceil(commandTimeout)) };
}

/** `tools`, if the agent can be held to those. */
export const ifEnforced = (agent: Agent, tools: string[]): string[] | undefined =>
  agent.refuse({ tools }) ? undefined : tools;

/** The tools for work on a text that anyone may have written, which takes no commands. */
export const withoutShell = (agent: Agent): string[] | undefined => ifEnforced(agent, ["read", "write", "edit"]);

/** Names the first option that is set although the agent does not support it. */
export function refuseUnsupported(
  agent: string,
  options: AgentOptions,
  supported: Refusable[],
): string | undefined {
  for (const option of Object.keys(LABELS) as Refusable[]) {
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
