import type { AgentEvent } from "../core/stream/agent_event.ts";
import { type Agent, type AgentRequest, type Exit, KEYCHAINS } from "./agent.ts";
import {
  asAmount,
  asObject,
  asString,
  contentText,
  type Json,
  jsonLines,
  optionalNumber,
  optionalString,
  ownWords,
  skip,
} from "./json.ts";
import { flag, refuseUnsupported } from "./options.ts";
import { loadPrices } from "./prices.ts";
import { failedOnExit, type Login } from "./provider_error.ts";
import { Spending } from "./spending.ts";
import { describeCall, RunningCalls, type ToolCall, toolEvent, type ToolResult, type ToolTable } from "./tool_calls.ts";

const LOGIN: Login = {
  fix: "Run `cursor-agent login`, or set CURSOR_API_KEY.",
  variables: ["CURSOR_API_KEY"],
};
const IRRELEVANT = new Set(["user", "thinking", "interaction_query", "connection", "retry"]);
const TOOL_CALLS: ToolTable = {
  shell: ["shell", "command"],
  read: ["read", "path"],
  write: ["write", "path", "fileText"],
  edit: ["edit", "path", "streamContent"],
};

export const cursor: Agent = {
  name: "cursor",
  // Its installer also links it as `agent`, a name that too many other programs have.
  commands: ["cursor-agent"],
  install: "see https://cursor.com/docs/cli",
  permissions: "edit files and run commands",
  state: [".cursor", ".config/cursor", "$CURSOR_CONFIG_DIR", KEYCHAINS],
  can: { resume: true, cost: "estimated", budget: false, text: false, heartbeat: true },
  prepare: loadPrices,
  stopSignal: "SIGTERM",
  modelSetting: "defaultModel",
  chat: {
    home: ".cursor",
    settings: [".cursor/mcp.json"],
    serversKey: "mcpServers",
    server: (command, args) => ({ command, args: [...args, "${workspaceFolder}"] }),
    commands: { folder: "commands", format: "plain", words: "(and the words that follow this text)" },
    next: "Open this folder in Cursor, enable the ralph server, and type /ralph.",
  },
  refuse: (options) => refuseUnsupported("cursor", options, ["model"]),
  launch(request) {
    const stream = new CursorStream(request);
    return {
      args: [
        "-p",
        // This also trusts the folder. Some builds reject --trust.
        "--force",
        "--output-format",
        "stream-json",
        ...flag("model", request.model),
        ...flag("resume", request.session?.id),
      ],
      input: request.prompt,
      decode: jsonLines((record) => stream.decode(record)),
      finish: (exit) => stream.finish(exit),
    };
  },
};

class CursorStream {
  private readonly calls = new RunningCalls();
  private model: string | undefined;
  private ended = false;

  constructor(private readonly request: AgentRequest) {}

  decode(record: Json): AgentEvent[] {
    switch (record.type) {
      case "system":
        if (record.subtype !== "init") return [];
        this.model = optionalString(record.model);
        return [{ type: "session", id: optionalString(record.session_id), model: this.model }];
      case "assistant":
        return ownWords(contentText(asObject(record.message).content));
      case "tool_call":
        return this.tool(record);
      case "result":
        return this.result(record);
      default:
        return skip(record.type, IRRELEVANT);
    }
  }

  finish(exit: Exit): AgentEvent[] {
    return this.ended ? [] : failedOnExit(exit, this.request, LOGIN);
  }

  private tool(record: Json): AgentEvent[] {
    const wrapper = asObject(record.tool_call);
    const key = Object.keys(wrapper).find((name) => name.endsWith("ToolCall")) ?? "function";
    const body = asObject(wrapper[key]);
    const args = { pattern: asObject(body.args).globPattern, ...asObject(body.args) };
    const described = describeCall(TOOL_CALLS, asString(body.name) || key.replace(/ToolCall$/, ""), args);
    if (record.subtype === "started") return [this.calls.start(record.call_id, described)];
    if (record.subtype !== "completed") return [];
    // The completion may lack the arguments.
    const started = this.calls.take(record.call_id);
    const call = body.args ? described : started;
    return [toolEvent(call, describeResult(call, asObject(body.result))), this.calls.busy()];
  }

  private result(record: Json): AgentEvent[] {
    const usage = asObject(record.usage);
    const cost = new Spending().addRest(this.request.model ?? this.model, {
      input: asAmount(usage.inputTokens) + asAmount(usage.cacheWriteTokens),
      cached: asAmount(usage.cacheReadTokens),
      output: asAmount(usage.outputTokens),
    });
    // The text of a failed result is the model's prose. The error itself follows on standard error.
    this.ended = !record.is_error;
    return this.ended ? [...cost, { type: "end" }] : cost;
  }
}

/** The context is estimated from these sizes, so the fields that repeat a file or an output are left out. */
function describeResult({ kind }: ToolCall, result: Json): ToolResult {
  if (kind === "shell") {
    const run = asObject(result.success ?? result.failure);
    // A zero may be left out of the JSON.
    const exitCode = optionalNumber(run.exitCode) ?? (result.success ? 0 : undefined);
    return { happened: exitCode !== undefined, exitCode, output: asString(run.stdout) + asString(run.stderr) };
  }
  if (kind === "other" || !result.success) return { happened: false, output: JSON.stringify(result) };
  const success = asObject(result.success);
  const lines = optionalNumber(success.linesAdded ?? success.linesCreated);
  return { happened: true, output: asString(success.content), lines };
}
