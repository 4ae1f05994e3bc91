import { ACP_AGENTS } from "./acp.ts";
import type { Agent } from "./agent.ts";
import { claude } from "./claude.ts";
import { codex } from "./codex.ts";
import { cursor } from "./cursor.ts";
import { gemini } from "./gemini.ts";
import { opencode } from "./opencode.ts";
import { pi } from "./pi.ts";

/** With no choice made, the first one that is installed is used. */
export const AGENTS: readonly Agent[] = [claude, cursor, codex, pi, opencode, gemini, ...ACP_AGENTS];
