import { join } from "node:path";
import { parse } from "smol-toml";
import type { AgentRequest } from "./agent.ts";
import { readText } from "./agent_files.ts";
import { asObject, asString, type Json, optionalString } from "./json.ts";

/** What ralph needs to know of the user's settings for Codex. */
export interface CodexConfig {
  model?: string;
  choosesSandbox: boolean;
  hasFullAccess: boolean;
  /** The variable that holds the provider's API key. */
  keyVariable: string;
}

const SYSTEM_CONFIG = "/etc/codex/config.toml";

export function codexHome({ CODEX_HOME, HOME = "" }: AgentRequest["env"]): string {
  return CODEX_HOME ?? join(HOME, ".codex");
}

export function readCodexConfig({ env, provider }: AgentRequest): CodexConfig {
  const config = { ...readToml(SYSTEM_CONFIG), ...readToml(join(codexHome(env), "config.toml")) };
  const chosen = asObject(asObject(config.model_providers)[provider ?? asString(config.model_provider)]);
  return {
    model: optionalString(config.model),
    choosesSandbox: "sandbox_mode" in config || "default_permissions" in config,
    hasFullAccess: /full-access/.test(asString(config.sandbox_mode ?? config.default_permissions)),
    keyVariable: optionalString(chosen.env_key) ?? "CODEX_API_KEY",
  };
}

function readToml(file: string): Json {
  try {
    return parse(readText(file));
  } catch {
    return {}; // Codex itself says what is wrong with it.
  }
}
