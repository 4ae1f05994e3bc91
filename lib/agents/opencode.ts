import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { AgentEvent, Failure } from "../core/agent_event.ts";
import type { Agent, AgentOptions, AgentRequest, Exit, Launch } from "./agent.ts";
import { definedAgents, readText, upwards } from "./agent_files.ts";
import {
  asAmount,
  asObject,
  asString,
  type Json,
  jsonLines,
  optionalNumber,
  optionalString,
  ownWords,
  parseObject,
  skip,
} from "./json.ts";
import { flag, refuseUnknown, refuseUnsupported } from "./options.ts";
import { classify, failed, failedOnExit, type ProviderError } from "./provider_error.ts";
import { otherCall, type ToolCall, toolCall, toolEvent } from "./tool_calls.ts";

const LOGIN_FIX = "Run `opencode auth login`, or set a valid API key for its provider.";
const IRRELEVANT = new Set(["step_start", "reasoning"]);
const STREAM_ERROR = /message="stream error".* small=false .*error\.error="(?:\w+: )?(.*)"/;
const MISSING_MODEL = /ModelNotFoundError: ([^"\\]*)/;
const PERMISSIONS: Record<string, string[]> = {
  read: ["read", "glob", "grep", "list"],
  write: ["edit"],
  edit: ["edit"],
  bash: ["bash"],
};
const TOOLS = [...Object.keys(PERMISSIONS), "glob", "grep", "webfetch", "websearch", "todowrite", "skill"];

export const opencode: Agent = {
  name: "opencode",
  commands: ["opencode"],
  install: "npm install -g opencode-ai",
  permissions: "edit files and run commands",
  // It reports a tool, or a whole subagent, only once that has finished.
  can: { resume: true, steer: false, usage: true, cost: "reported", budget: false, text: false, heartbeat: false },
  stopSignal: "SIGTERM",
  refuse,
  subagents,
  launch,
};

function refuse(options: AgentOptions): string | undefined {
  const { provider, model, tools } = options;
  if (provider && !model) return `opencode needs a model to go with the provider "${provider}".`;
  if (tools && tools.includes("write") !== tools.includes("edit")) {
    return "opencode has one permission for the tools write and edit. Allow both, or neither.";
  }
  return refuseUnsupported("opencode", options, ["model", "provider", "thinking", "tools", "subagent"]) ??
    refuseUnknown("opencode", "tool", tools, TOOLS);
}

function subagents(cwd: string, env: AgentRequest["env"]): string[] {
  const home = join(env.XDG_CONFIG_HOME ?? join(env.HOME ?? "", ".config"), "opencode");
  const folders = [...upwards(cwd, ".opencode"), home];
  const configs = [...upwards(cwd, "opencode.json"), ...folders.map((folder) => join(folder, "opencode.json"))];
  const names = [
    ...folders.flatMap((folder) => [join(folder, "agent"), join(folder, "agents")]).flatMap(definedAgents),
    ...configs.flatMap((file) => Object.keys(asObject(parseObject(readText(file))?.agent))),
  ];
  return [...new Set(["build", ...names])];
}

function launch(request: AgentRequest): Launch {
  const { provider, model, tools, session } = request;
  const stream = new OpenCodeStream(request);
  return {
    args: [
      "run",
      "--format=json",
      "--auto",
      // While it waits for a limit to lift, its log is the only sign of that.
      "--print-logs",
      "--log-level=ERROR",
      ...flag("model", provider ? `${provider}/${model}` : model),
      ...flag("variant", request.thinking),
      ...flag("agent", request.subagent),
      // A title saves the model call that would invent one.
      ...(session ? flag("session", session.id) : flag("title", "ralph")),
    ],
    env: { OPENCODE_DISABLE_AUTOCOMPACT: "1", ...(tools && { OPENCODE_PERMISSION: permissions(tools) }) },
    input: request.prompt,
    decode: jsonLines((record) => stream.decode(record)),
    decodeStderr: (line) => stream.decodeLog(line),
    finish: (exit) => stream.finish(exit),
  };
}

function permissions(tools: string[]): string {
  const allowed = tools.flatMap((tool) => PERMISSIONS[tool] ?? [tool]).map((name) => [name, "allow"]);
  return JSON.stringify(Object.fromEntries([["*", "deny"], ...allowed]));
}

class OpenCodeStream {
  private readonly spent = { usd: 0, tokens: 0 };
  private began = false;
  /** An overflow that it may still recover from, if this version compacts although it was told not to. */
  private overflow: Failure | undefined;
  /** From an overflow to its own prompt to go on, its text is a summary and not an answer. */
  private summarising = false;
  private answered = false;
  private failed = false;

  constructor(private readonly request: AgentRequest) {}

  decode(record: Json): AgentEvent[] {
    const id = optionalString(record.sessionID);
    if (this.began || this.failed || !id) return this.event(record);
    this.began = true;
    return [{ type: "session", id }, ...this.event(record)];
  }

  decodeLog(line: string): AgentEvent[] {
    if (line.includes("Falling back to default agent")) {
      const message = stripVTControlCharacters(line).replace(/^\W+|\. Falling back.*/g, "");
      return this.fail({ kind: "fatal", message, fix: 'Name an agent whose mode is "primary" or "all".' });
    }
    const message = (STREAM_ERROR.exec(line) ?? MISSING_MODEL.exec(line))?.[1];
    const failure = message ? this.classify({ message }) : undefined;
    // It would retry these too, for minutes or hours.
    return failure?.kind === "usage_limit" || failure?.kind === "fatal" ? this.fail(failure) : [];
  }

  finish(exit: Exit): AgentEvent[] {
    if (this.failed) return [];
    if (this.overflow) return failed(this.overflow);
    // It has no closing event, and exits 1 after an overflow even if it then finished the work.
    return this.answered ? [{ type: "end" }] : failedOnExit(exit, this.request.now(), LOGIN_FIX);
  }

  private event(record: Json): AgentEvent[] {
    const part = asObject(record.part);
    switch (record.type) {
      case "text":
        if (part.synthetic) this.summarising = false;
        return part.synthetic || this.summarising ? [] : ownWords(asString(part.text));
      case "tool_use":
        return [describeTool(asString(part.tool), asObject(part.state))];
      case "step_finish":
        return this.step(part);
      case "error":
        return this.error(asObject(record.error));
      default:
        return skip(record.type, IRRELEVANT);
    }
  }

  private step(part: Json): AgentEvent[] {
    if (!this.summarising) this.overflow = undefined;
    this.answered = part.reason === "stop";
    const tokens = asAmount(asObject(part.tokens).total);
    if (tokens === 0) return [];
    this.spent.usd += asAmount(part.cost);
    this.spent.tokens += tokens;
    // A model without a price costs 0 in OpenCode's books, which means unknown.
    return [{ type: "usage", tokens }, { type: "cost", ...this.spent, usd: this.spent.usd || undefined }];
  }

  private error(error: Json): AgentEvent[] {
    const data = asObject(error.data);
    const message = asString(data.message) || asString(error.name);
    this.answered = false;
    // The cause of this one is in the log, on standard error.
    if (message.includes("Check server logs")) return [{ type: "output", line: message }];
    if (error.name !== "ContextOverflowError") {
      return this.fail(this.classify({ message, status: optionalNumber(data.statusCode) }));
    }
    // If compacting did not help, it would go on compacting for ever.
    if (this.overflow) return this.fail(this.overflow);
    this.overflow = this.classify({ message, kind: "overflow" });
    this.summarising = true;
    return [];
  }

  private classify(error: ProviderError): Failure {
    return classify(error, this.request.now(), LOGIN_FIX);
  }

  private fail(failure: Failure): AgentEvent[] {
    if (this.failed) return [];
    this.failed = true;
    return failed(failure);
  }
}

function describeTool(name: string, state: Json): AgentEvent {
  const call = describeCall(name, asObject(state.input));
  const metadata = asObject(state.metadata);
  const exitCode = optionalNumber(metadata.exit);
  const happened = state.status === "completed" && (call.kind !== "shell" || exitCode !== undefined);
  const lines = optionalNumber(asObject(metadata.display).totalLines);
  return toolEvent(call, { happened, exitCode, lines, output: asString(state.output ?? state.error) });
}

function describeCall(name: string, input: Json): ToolCall {
  switch (name) {
    case "bash":
      return toolCall("shell", name, input.command);
    case "read":
      return toolCall("read", name, input.filePath);
    case "write":
      return toolCall("write", name, input.filePath, input.content);
    case "edit":
      return toolCall("edit", name, input.filePath, input.newString);
    case "apply_patch":
      return toolCall("edit", name, /^\*\*\* \w+ File: (.*)/m.exec(asString(input.patchText))?.[1], input.patchText);
    case "invalid":
      return otherCall(asString(input.tool), { description: input.error });
    default:
      return otherCall(name, input);
  }
}
