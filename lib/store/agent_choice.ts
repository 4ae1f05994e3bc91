import { acpCommand } from "../agents/acp.ts";
import type { Agent, AgentOptions } from "../agents/agent.ts";
import { commandAgent } from "../agents/command.ts";
import { AGENT_NAMES } from "../agents/names.ts";
import { AGENTS } from "../agents/registry.ts";
import { didYouMean } from "../core/text/suggest.ts";
import { UsageError, UserError } from "../core/user_error.ts";
import { which } from "../system/which.ts";
import type { Settings } from "./settings_table.ts";

/** An agent that is installed here, and so could do the work. */
export interface InstalledAgent {
  agent: Agent;
  /** The argv that its own arguments follow. */
  command: string[];
  /** The model that a fallback, a reviewer or a box names. */
  model?: string;
  /** The user's model, provider, thinking level and arguments are not meant for it. */
  isSecondary?: boolean;
  /** What applies when the user names no model, or no tools. */
  defaultModel?: string;
  defaultTools?: string[];
  /** It works in ralph's sandbox, and so has all of its own tools. */
  isConfined?: boolean;
  withoutMcp?: boolean;
}

function installed(agent: Agent, settings: Settings): InstalledAgent | undefined {
  const path = agent.commands.map(which).find((found) => found !== undefined);
  return path
    ? { agent, command: [path], defaultModel: agent.modelSetting && settings[agent.modelSetting] }
    : undefined;
}

function required(agent: Agent, settings: Settings): InstalledAgent {
  const candidate = installed(agent, settings);
  if (candidate) return candidate;
  throw new UserError(
    `The agent ${agent.name} was not found: no "${agent.commands[0]}" on PATH. Install it: ${agent.install}`,
  );
}

/** A command that runs an agent which ralph knows needs that agent's state. */
const statesNamedIn = (command: string): string[] =>
  AGENTS.flatMap(({ name, state }) => command.split(/[^a-z]+/).includes(name) ? state : []);

export function agentNamed(name: string): Agent {
  if (name.startsWith("acp:")) return acpCommand(name.slice("acp:".length), statesNamedIn(name));
  const agent = AGENTS.find((agent) => agent.name === name);
  if (agent) return agent;
  const hint = didYouMean(name, AGENT_NAMES);
  throw new UsageError(`There is no agent "${name}".${hint} The agents are ${AGENT_NAMES.join(", ")}.`);
}

export function chooseAgent(settings: Settings): InstalledAgent {
  if (settings.agentCommand) {
    return required({ ...commandAgent(settings.agentCommand), state: statesNamedIn(settings.agentCommand) }, settings);
  }
  if (settings.agent) return required(agentNamed(settings.agent), settings);
  for (const agent of settings.preferAgent ? [agentNamed(settings.preferAgent), ...AGENTS] : AGENTS) {
    const candidate = installed(agent, settings);
    if (candidate) return candidate;
  }
  const ways = AGENTS.map(({ name, install }) => `  ${name.padEnd(10)}${install}`).join("\n");
  throw new UserError(
    `No coding agent was found on PATH. Install one, or name any command with --agent-command:\n${ways}`,
  );
}

/** From `agent` or `agent:model`. */
function agentWithModel(entry: string, settings: Settings): InstalledAgent {
  const [name, ...model] = entry.startsWith("acp:") ? [entry] : entry.split(":");
  return { ...required(agentNamed(name), settings), model: model.join(":") || undefined, isSecondary: true };
}

/** From a box's `model`, `agent` or `agent:model`. The `first` agent with another model keeps its other settings. */
export function agentForBox(choice: string, first: InstalledAgent, settings: Settings): InstalledAgent {
  const namesAgent = choice.includes(":") || AGENTS.some(({ name }) => name === choice);
  if (!namesAgent) return { ...first, model: choice };
  const named = agentWithModel(choice, settings);
  return named.agent === first.agent ? { ...first, model: named.model } : named;
}

/** The chosen agent, then its fallbacks. */
export function chooseAgents(settings: Settings): InstalledAgent[] {
  const fallbacks = (settings.fallback ?? []).map((entry) => agentWithModel(entry, settings));
  return [chooseAgent(settings), ...fallbacks];
}

/** Nothing where the reviews are the working agent's to do, or there are none. */
export const chooseReviewer = (settings: Settings): InstalledAgent | undefined =>
  typeof settings.review === "string" ? agentWithModel(settings.review, settings) : undefined;

/** Among `asked`, `*` restricts nothing, and `+NAME` adds to whatever the rest comes to. */
function toolsFor({ defaultTools, isConfined, withoutMcp }: InstalledAgent, asked: string[]): AgentOptions {
  const names = asked.map((name) => name.replace(/^\+/, ""));
  const only = asked.filter((name) => !name.startsWith("+"));
  if (names.includes("*")) {
    return {
      tools: undefined,
      approvesAll: true,
      approved: names.filter((name) => name !== "*"),
    };
  }
  if (only.length > 0 || defaultTools) return { tools: only.length > 0 ? names : [...defaultTools!, ...names] };
  return { tools: undefined, approvesAll: isConfined, approved: names, withoutMcp };
}

/** Model, provider, thinking level and arguments are meant for the first agent. Tools and the subagent hold for every one. */
export function optionsFor(
  candidate: InstalledAgent,
  settings: Settings,
  step: AgentOptions = {},
): AgentOptions {
  const tools = toolsFor(candidate, step.tools ?? settings.allowedTools ?? []);
  if (candidate.isSecondary) {
    return { model: candidate.model ?? candidate.defaultModel, ...tools, subagent: step.subagent };
  }
  return {
    ...step,
    model: step.model ?? candidate.model ?? settings.model ?? candidate.defaultModel,
    provider: step.provider ?? settings.provider,
    args: settings.agentArg,
    thinking: step.thinking ?? settings.thinking,
    ...tools,
  };
}
