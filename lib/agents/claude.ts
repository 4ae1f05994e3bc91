import { join } from "node:path";
import { MINUTE } from "../core/text/duration.ts";
import { type Agent, type AgentRequest, KEYCHAINS, type Launch } from "./agent.ts";
import { definedAgents, upwards } from "./agent_files.ts";
import { ClaudeStream } from "./claude_stream.ts";
import { flag, refuseUnknown, refuseUnsupported, timeoutVariable } from "./options.ts";

const STREAM_FLAGS = [
  "--output-format",
  "stream-json",
  "--verbose",
  "--input-format",
  "stream-json",
  "--replay-user-messages",
  // Otherwise it is silent while the model writes a long answer, which looks like a hang.
  "--include-partial-messages",
];
const BASH_TIMEOUT = 2 * MINUTE;
const EFFORTS = ["low", "medium", "high", "xhigh", "max"];
/** Explore and Plan are built in too, but they only read, and so could never tick a box. */
const BUILT_IN_SUBAGENTS = ["general-purpose"];
const NEUTRAL_TOOLS = new Map([
  ["read", ["Read", "Glob", "Grep"]],
  ["write", ["Write"]],
  ["edit", ["Edit"]],
  ["bash", ["Bash"]],
]);

export const claude: Agent = {
  name: "claude",
  commands: ["claude"],
  install: "npm install -g @anthropic-ai/claude-code",
  permissions: "edit files and run commands",
  state: [".claude", ".claude.json", "$CLAUDE_CONFIG_DIR", ".local/state/claude", KEYCHAINS],
  can: { resume: true, cost: "reported", budget: true, text: true, heartbeat: true },
  // After SIGINT it still reports what the turn cost; after SIGTERM it does not.
  stopSignal: "SIGINT",
  modelSetting: "claudeModel",
  promptTools: (check) => ["Write", "Edit", "Bash(git *)", "Read", ...checkRules(check)],
  chat: {
    home: ".claude",
    settings: [".mcp.json"],
    serversKey: "mcpServers",
    server: (command, args) => ({ command, args }),
    commands: { folder: "commands", format: "markdown", words: "$ARGUMENTS" },
    next: "Start Claude Code here, approve the ralph server, and type /ralph.",
  },
  refuse: (options) =>
    refuseUnsupported("claude", options, ["model", "thinking", "tools", "subagent"]) ??
      refuseUnknown("claude", "thinking level", options.thinking, EFFORTS),
  subagents(cwd, env) {
    const home = env.CLAUDE_CONFIG_DIR ?? join(env.HOME ?? "", ".claude");
    const folders = [...upwards(cwd, ".claude/agents"), join(home, "agents")];
    return [...new Set([...BUILT_IN_SUBAGENTS, ...folders.flatMap(definedAgents)])];
  },
  launch,
};

function launch(request: AgentRequest): Launch {
  const json = request.format === "json";
  const stream = new ClaudeStream(request);
  const message = (text: string): string => {
    stream.expectEcho(text);
    return userMessage(text);
  };
  return {
    args: [
      "-p",
      ...(json ? STREAM_FLAGS : []),
      ...permissionFlags(request),
      ...flag("model", request.model),
      ...flag("effort", request.thinking),
      ...flag("agent", request.subagent),
      ...flag("resume", request.session?.id),
      ...flag("max-budget-usd", request.budgetUsd),
    ],
    // Background work would outlive the turn, and compaction would blur a context that ralph replaces instead.
    env: { CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: "1", DISABLE_AUTO_COMPACT: "1", ...bashTimeout(request) },
    input: json ? userMessage(request.prompt) : request.prompt,
    message: json ? message : undefined,
    decode: (line) => stream.decode(line),
    finish: (exit) => stream.finish(exit),
  };
}

function userMessage(content: string): string {
  return `${JSON.stringify({ type: "user", message: { role: "user", content } })}\n`;
}

/** A longer default would also raise the maximum, so the user's own maximum limits it. */
function bashTimeout(request: AgentRequest): Record<string, string> {
  const commandTimeout = Math.min(request.commandTimeout ?? 0, Number(request.env.BASH_MAX_TIMEOUT_MS) || Infinity);
  return timeoutVariable("BASH_DEFAULT_TIMEOUT_MS", BASH_TIMEOUT, { ...request, commandTimeout });
}

/** Claude judges each part of a compound command alone. A bracket or a comma would end its rule early. */
function checkRules(check = ""): string[] {
  const parts = check.split(/&&|\|\||[;|\n]/).map((part) => part.trim()).filter((part) => /^[^(),]+$/.test(part));
  return parts.flatMap((part) => [`Bash(${part})`, `Bash(${part} *)`]);
}

// It has no rule that stands for every tool, and these are the ones that ask.
const WEB_TOOLS = ["WebFetch", "WebSearch"];
/** They ask only outside its folders, where a sandbox is the better judge. */
const FILE_TOOLS = ["Read", "Glob", "Grep", "Edit", "Write", "NotebookEdit", "Skill"];

function permissionFlags({ tools, approvesAll, approved = [], withoutMcp, folders = [] }: AgentRequest): string[] {
  if (!tools) {
    const own = [...approvesAll ? WEB_TOOLS : [], ...folders.length > 0 ? FILE_TOOLS : []];
    return [
      // ralph would not see work that is done in another worktree.
      "--disallowedTools=EnterWorktree,ExitWorktree",
      "--permission-mode=acceptEdits",
      ...flag("allowedTools", ["Bash", ...own, ...approved].join(",")),
      ...folders.flatMap((folder) => flag("add-dir", folder)),
      ...withoutMcp && !approved.some((name) => name.startsWith("mcp__")) ? ["--strict-mcp-config"] : [],
    ];
  }
  const rules = tools.flatMap((tool) => NEUTRAL_TOOLS.get(tool) ?? [tool]);
  const names = [...new Set(rules.map((rule) => rule.split("(")[0]))];
  // --allowedTools only spares the question. --tools takes the other tools away, and dontAsk denies what no rule covers.
  return [
    "--permission-mode=dontAsk",
    `--tools=${names.join(",")}`,
    ...flag("allowedTools", rules.join(",")),
    ...(names.some((name) => name.startsWith("mcp__")) ? [] : ["--strict-mcp-config"]),
  ];
}
