import type { AgentEvent } from "../core/stream/agent_event.ts";
import type { Agent, AgentOptions, AgentRequest, Exit, Launch } from "./agent.ts";
import {
  asAmount,
  asList,
  asObject,
  asString,
  contentText,
  type Json,
  jsonLines,
  optionalString,
  ownWords,
  skip,
} from "./json.ts";
import { refuseUnknown, refuseUnsupported } from "./options.ts";
import extension from "./pi_extension.txt" with { type: "text" };
import { loadPrices } from "./prices.ts";
import { classify, failed, failedOnExit, keyVariables, type Login } from "./provider_error.ts";
import { Spending } from "./spending.ts";
import { describeCall, RunningCalls, type ToolCall, toolEvent, type ToolResult, type ToolTable } from "./tool_calls.ts";

const LOGIN_FIX = "Run `pi` and log in with /login, or set a valid API key for its provider.";
const LEVELS = ["off", "minimal", "low", "medium", "high", "xhigh", "max"];
const TOOLS = ["read", "write", "edit", "bash", "grep", "find", "ls"];
/** An extension waits for the answer to these. Its other requests only show something. */
const DIALOGS = new Set<unknown>(["select", "confirm", "input", "editor"]);
const IRRELEVANT = new Set([
  "turn_start",
  "turn_end",
  "message_start",
  "message_update",
  "tool_execution_update",
  "queue_update",
  "entry_appended",
  "auto_retry_start",
  "auto_retry_end",
  "compaction_start",
  "compaction_end",
]);
const TOOL_CALLS: ToolTable = {
  bash: ["shell", "command"],
  read: ["read", "path"],
  write: ["write", "path", "content"],
  edit: ["edit", "path", "content"],
};

export const pi: Agent = {
  name: "pi",
  commands: ["pi"],
  install: "npm install -g @earendil-works/pi-coding-agent (needs Node.js 22)",
  permissions: "edit files and run commands",
  state: [".pi", "$PI_CODING_AGENT_DIR"],
  can: { resume: true, cost: "reported", budget: false, text: false, heartbeat: true },
  prepare: loadPrices,
  stopSignal: "SIGTERM",
  chat: {
    home: ".pi",
    settings: [".pi/mcp.json"],
    serversKey: "mcpServers",
    server: (command, args, seconds) => ({ command, args, exposure: "direct", timeout: seconds }),
    commands: { folder: "prompts", format: "markdown", words: "$ARGUMENTS" },
    extension: { path: "extensions/ralph.js", template: extension },
    next: "Start pi here, trust the project, and type /ralph.",
  },
  refuse,
  launch,
};

function refuse(options: AgentOptions): string | undefined {
  return refuseUnsupported("pi", options, ["model", "provider", "models", "thinking", "tools"]) ??
    refuseUnknown("pi", "thinking level", options.thinking, LEVELS) ??
    refuseUnknown("pi", "tool", options.tools, TOOLS);
}

function launch(request: AgentRequest): Launch {
  const stream = new PiStream(request);
  return {
    args: [
      ...option("mode", "rpc"),
      ...option("provider", request.model && request.provider),
      ...option("model", request.model),
      ...option("models", modelPatterns(request).join()),
      ...option("thinking", request.thinking),
      ...option("session", request.session?.id),
      ...toolFlags(request.tools),
    ],
    input: command({ type: "get_state" }) + command({ type: "prompt", message: request.prompt }),
    // Unlike the steer command, this also starts a turn if the last one has just ended.
    message: (message) => command({ type: "prompt", message, streamingBehavior: "steer" }),
    decode: jsonLines((record) => stream.decode(record)),
    decodeStderr: (line) => stream.decodeWarning(line),
    finish: (exit) => stream.finish(exit),
  };
}

/** pi does not know the form --name=value. It takes the next argument as the value, whatever that starts with. */
function option(name: string, value: string | undefined): string[] {
  return value ? [`--${name}`, value] : [];
}

/** pi takes --provider only with --model. Otherwise the provider narrows the models that it chooses from. */
function modelPatterns({ provider, model, models }: AgentOptions): string[] {
  const patterns = models?.split(",").map((pattern) => pattern.trim()).filter(Boolean);
  if (model || !provider) return patterns ?? [];
  return (patterns ?? ["**"]).map((pattern) => pattern.includes("/") ? pattern : `${provider}/${pattern}`);
}

function toolFlags(tools: string[] | undefined): string[] {
  if (!tools) return [];
  const names = new Set(tools.flatMap((tool) => tool === "read" ? ["read", "grep", "find", "ls"] : [tool]));
  return ["--no-mcp", ...(names.size > 0 ? option("tools", [...names].join()) : ["--no-tools"])];
}

function command(body: Json): string {
  return `${JSON.stringify(body)}\n`;
}

class PiStream {
  private readonly calls = new RunningCalls();
  private readonly spending = new Spending();
  private readonly unmatched = new Set<string>();
  private session: AgentEvent = { type: "session" };
  /** Why the latest model call failed. pi may still retry or compact, and exits 0 either way. */
  private error: string | undefined;
  private provider: string | undefined;
  private sawPrompt = false;
  private settled = false;
  private refused = false;

  constructor(private readonly request: AgentRequest) {}

  decode(record: Json): AgentEvent[] {
    switch (record.type) {
      case "session":
        return this.begin(record.id);
      case "response":
        return this.response(record);
      case "agent_start":
        if (!this.settled) return [];
        this.settled = false;
        return [this.session];
      case "message_end":
        return this.message(asObject(record.message));
      case "tool_execution_start":
        return [this.calls.start(record.toolCallId, callOf(record))];
      case "tool_execution_end": {
        const call = this.calls.take(record.toolCallId);
        return [toolEvent(call, describeResult(call, record)), this.calls.busy()];
      }
      case "extension_ui_request":
        return DIALOGS.has(record.method) ? cancelDialog(record) : [];
      case "agent_end":
        // The versions that lack willRetry never send agent_settled.
        return "willRetry" in record ? [] : this.settle();
      case "agent_settled":
        return this.settle();
      default:
        return skip(record.type, IRRELEVANT);
    }
  }

  /** When no pattern matches, pi only warns, and goes on with a model that nobody asked for. */
  decodeWarning(line: string): AgentEvent[] {
    const patterns = modelPatterns(this.request);
    const unmatched = /No models match pattern "(.*)"/.exec(line)?.[1];
    if (this.request.model || unmatched === undefined) return [];
    this.unmatched.add(unmatched);
    if (patterns.length === 0 || !patterns.every((pattern) => this.unmatched.has(pattern))) return [];
    this.refused = true;
    const message = `pi has no model that matches "${patterns.join()}".`;
    return failed({
      kind: "fatal",
      lasting: true,
      message,
      fix: "`pi --list-models` shows those that it is logged in for.",
    });
  }

  finish(exit: Exit): AgentEvent[] {
    if (this.settled) return [];
    return this.error === undefined ? failedOnExit(exit, this.request, this.login()) : this.settle();
  }

  private begin(id: unknown, model?: unknown): AgentEvent[] {
    this.session = { type: "session", id: optionalString(id), model: optionalString(model) };
    // The start of a session would clear the failure.
    return this.refused ? [] : [this.session];
  }

  private response(record: Json): AgentEvent[] {
    const data = asObject(record.data);
    if (record.command === "get_state") return this.begin(data.sessionId, asObject(data.model).id);
    if (record.success !== false) return [];
    if (this.sawPrompt) return [{ type: "output", line: asString(record.error) }];
    this.error = asString(record.error);
    return this.settle();
  }

  private message(message: Json): AgentEvent[] {
    if (message.role === "user") {
      const steered = this.sawPrompt;
      this.sawPrompt = true;
      return steered ? [{ type: "delivered" }] : [];
    }
    if (message.role !== "assistant") return [];
    this.error = message.stopReason === "error" ? asString(message.errorMessage) : undefined;
    this.provider = optionalString(message.provider);
    const words = ownWords(contentText(message.content));
    const usage = asObject(message.usage);
    const tokens = asAmount(usage.totalTokens);
    if (tokens === 0) return words;
    const cost = this.spending.addCall(optionalString(message.model), {
      input: asAmount(usage.input) + asAmount(usage.cacheWrite),
      cached: asAmount(usage.cacheRead),
      output: asAmount(usage.output),
    }, asAmount(asObject(usage.cost).total));
    return [...words, { type: "usage", tokens }, ...cost];
  }

  private login(): Login {
    return { fix: LOGIN_FIX, variables: keyVariables(this.provider) };
  }

  private settle(): AgentEvent[] {
    this.settled = true;
    if (this.error === undefined) return [{ type: "end" }];
    return failed(classify({ message: this.error }, this.request, this.login()));
  }
}

/** Nobody is there to answer. */
function cancelDialog({ id, title }: Json): AgentEvent[] {
  return [
    { type: "reply", input: command({ type: "extension_ui_response", id: asString(id), cancelled: true }) },
    { type: "denial", tool: "An extension's question:", detail: asString(title) },
  ];
}

function callOf({ toolName, args }: Json): ToolCall {
  const content = asList(asObject(args).edits).map((edit) => asString(asObject(edit).newText)).join("\n");
  return describeCall(TOOL_CALLS, asString(toolName), { content, ...asObject(args) });
}

function describeResult({ kind }: ToolCall, record: Json): ToolResult {
  const output = contentText(asObject(record.result).content);
  if (!record.isError) return { happened: true, output, exitCode: 0 };
  const exit = kind === "shell" ? /Command exited with code (\d+)$/.exec(output) : null;
  if (!exit) return { happened: false, output };
  return { happened: true, output: output.slice(0, exit.index).trimEnd(), exitCode: Number(exit[1]) };
}
