import type { Agent } from "./agent.ts";
import { claude } from "./claude.ts";

/** With no choice made, the first one that is installed is used. */
export const AGENTS: readonly Agent[] = [claude];
