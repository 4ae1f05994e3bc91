/** The names in `registry.ts`, in its order. Every command needs these, and few need the time to load the agents. */
export const AGENT_NAMES = ["claude", "cursor", "codex", "pi", "opencode", "gemini", "copilot", "qwen"];
