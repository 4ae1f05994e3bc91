import { join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { AgentEvent, Failure } from "../core/stream/agent_event.ts";
import { MINUTE } from "../core/text/duration.ts";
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
import { OpenCodeSubagents } from "./opencode_subagents.ts";
import { flag, refuseUnknown, refuseUnsupported, timeoutVariable } from "./options.ts";
import { loadPrices } from "./prices.ts";
import { classify, failed, failedOnExit, keyVariables, type Login, type ProviderError } from "./provider_error.ts";
import { Spending } from "./spending.ts";
import { describeCall, otherCall, type ToolCall, toolEvent, type ToolTable } from "./tool_calls.ts";

const LOGIN_FIX = "Run `opencode auth login`, or set a valid API key for its provider.";
const IRRELEVANT = new Set(["step_start", "reasoning"]);
const BASH_TIMEOUT = 2 * MINUTE;
// The log also quotes the model's commands, so each pattern holds to the start of a line.
const LOG_LINE = /^timestamp=.*/gm;
const MODEL_CALL = /^\S+ level=INFO \S+ message=stream providerID=(\S+) modelID=(\S+) session\.id=(\S+) .*small=false /;
const STREAM_ERROR = /^\S+ level=ERROR \S+ message="stream error".* small=false .*error\.error="(?:\w+: )?(.*)"/;
const MISSING_MODEL = /^\S+ level=ERROR (?!.* small=true ).*ModelNotFoundError: ([^"\\]*)/;
const WRONG_AGENT = /^\W*(agent ".*)\. Falling back to default agent/;
const PERMISSIONS: Record<string, string[]> = {
  read: ["read", "glob", "grep", "list"],
  write: ["edit"],
  edit: ["edit"],
  bash: ["bash"],
};
const TOOLS = [...Object.keys(PERMISSIONS), "glob", "grep", "webfetch", "websearch", "todowrite", "skill"];
const TOOL_CALLS: ToolTable = {
  bash: ["shell", "command"],
  read: ["read", "filePath"],
  write: ["write", "filePath", "content"],
  edit: ["edit", "filePath", "newString"],
  apply_patch: ["edit", "patched", "patchText"],
};

export const opencode: Agent = {
  name: "opencode",
  commands: ["opencode"],
  install: "npm install -g opencode-ai",
  permissions: "edit files and run commands",
  // It reports a tool, or a whole subagent, only once that has finished.
  state: [
    ".local/share/opencode",
    ".local/state/opencode",
    ".config/opencode",
    "$XDG_DATA_HOME/opencode",
    "$XDG_STATE_HOME/opencode",
    "$XDG_CONFIG_HOME/opencode",
  ],
  can: { resume: true, cost: "reported", budget: false, text: false, heartbeat: false },
  prepare: loadPrices,
  stopSignal: "SIGTERM",
  chat: {
    home: ".opencode",
    settings: ["opencode.jsonc", "opencode.json"],
    serversKey: "mcp",
    server: (command, args, seconds) => ({ type: "local", command: [command, ...args], timeout: seconds * 1000 }),
    commands: { folder: "commands", format: "markdown", words: "$ARGUMENTS" },
    next: "Start OpenCode here, and type /ralph.",
  },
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
      "--log-level=INFO",
      ...flag("model", provider ? `${provider}/${model}` : model),
      ...flag("variant", request.thinking),
      ...flag("agent", request.subagent),
      // A title saves the model call that would invent one.
      ...(session ? flag("session", session.id) : flag("title", "ralph")),
    ],
    env: {
      OPENCODE_DISABLE_AUTOCOMPACT: "1",
      ...timeoutVariable("OPENCODE_EXPERIMENTAL_BASH_DEFAULT_TIMEOUT_MS", BASH_TIMEOUT, request),
      ...(tools && { OPENCODE_PERMISSION: permissions(tools) }),
    },
    input: request.prompt,
    decode: jsonLines((record) => stream.decode(record)),
    decodeStderr: (line) => stream.decodeLog(line),
    readLogs: () => stream.chargeSubagents(),
    finish: (exit) => stream.finish(exit),
  };
}

function permissions(tools: string[]): string {
  const allowed = tools.flatMap((tool) => PERMISSIONS[tool] ?? [tool]).map((name) => [name, "allow"]);
  return JSON.stringify(Object.fromEntries([["*", "deny"], ...allowed]));
}

class OpenCodeStream {
  private readonly spending = new Spending();
  private readonly subagents: OpenCodeSubagents;
  private session: string | undefined;
  /** The session that called the model first. Its log says so before its stream names `session`. */
  private firstCaller: string | undefined;
  private provider: string | undefined;
  private model: string | undefined;
  /** The error that it is retrying. */
  private retried: string | undefined;
  /** It has logged a usage limit, and has not called the model since. */
  private waiting = false;
  /** An overflow that it may still recover from, if this version compacts although it was told not to. */
  private overflow: Failure | undefined;
  /** From an overflow to its own prompt to go on, its text is a summary and not an answer. */
  private summarising = false;
  private answered = false;
  private failed = false;

  constructor(private readonly request: AgentRequest) {
    this.subagents = new OpenCodeSubagents(request);
  }

  decode(record: Json): AgentEvent[] {
    const id = optionalString(record.sessionID);
    if (this.session || this.failed || !id) return this.event(record);
    this.session = id;
    return this.waiting ? this.event(record) : [{ type: "session", id }, ...this.event(record)];
  }

  decodeLog(line: string): AgentEvent[] {
    if (this.failed) return [];
    const wrongAgent = WRONG_AGENT.exec(stripVTControlCharacters(line))?.[1];
    if (wrongAgent) {
      const fix = 'Name an agent whose mode is "primary" or "all".';
      return this.fail({ kind: "fatal", lasting: true, message: wrongAgent, fix });
    }
    const call = MODEL_CALL.exec(line);
    if (call) return this.modelCalled(call);
    const error = STREAM_ERROR.exec(line)?.[1];
    if (error !== undefined) return this.retrying(error);
    const missingModel = MISSING_MODEL.exec(line)?.[1];
    return missingModel ? this.fail(this.classify({ message: missingModel, status: 404 })) : [];
  }

  chargeSubagents(): AgentEvent[] {
    return this.subagents.newSteps().flatMap((step) => this.charge(optionalString(step.modelID), step));
  }

  finish(exit: Exit): AgentEvent[] {
    return this.subagents.areMissing ? [{ type: "cost_missing" }, ...this.ending(exit)] : this.ending(exit);
  }

  private ending({ code, stderr }: Exit): AgentEvent[] {
    if (this.failed || this.waiting) return [];
    if (this.overflow) return failed(this.overflow);
    // It has no closing event, and exits 1 after an overflow even if it then finished the work.
    if (this.answered) return [{ type: "end" }];
    return failedOnExit({ code, stderr: stderr.replace(LOG_LINE, "") }, this.request, this.login());
  }

  /**
   * It retries by itself, first after two seconds, and reports the error if it gives up. But it waits for a usage limit
   * to lift, for hours, and logs neither the status nor the delay. So a limit is reported, and taken back if the retry
   * comes within the time that an agent gets to exit.
   */
  private retrying(message: string): AgentEvent[] {
    if (message === this.retried) return [];
    this.retried = message;
    const failure = this.classify({ message });
    if (failure.kind !== "usage_limit") return [];
    this.waiting = true;
    return failed(failure);
  }

  private modelCalled([, provider, model, session]: string[]): AgentEvent[] {
    this.provider = provider;
    this.firstCaller ??= session;
    if (session === this.firstCaller) this.model = model;
    else this.subagents.add(session);
    if (!this.waiting) return [];
    this.waiting = false;
    return [{ type: "session", id: this.session }];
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
    this.retried = undefined;
    const tokens = asAmount(asObject(part.tokens).total);
    return tokens > 0 ? [{ type: "usage", tokens }, ...this.charge(this.model ?? this.request.model, part)] : [];
  }

  private charge(model: string | undefined, step: Json): AgentEvent[] {
    const { input, output, reasoning, cache } = asObject(step.tokens);
    return this.spending.addCall(model, {
      input: asAmount(input) + asAmount(asObject(cache).write),
      cached: asAmount(asObject(cache).read),
      output: asAmount(output) + asAmount(reasoning),
    }, asAmount(step.cost));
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
    return classify(error, this.request, this.login());
  }

  private login(): Login {
    return { fix: LOGIN_FIX, variables: keyVariables(this.provider) };
  }

  private fail(failure: Failure): AgentEvent[] {
    if (this.failed) return [];
    this.failed = true;
    return failed(failure);
  }
}

function describeTool(name: string, state: Json): AgentEvent {
  const call = callOf(name, asObject(state.input));
  const metadata = asObject(state.metadata);
  const exitCode = optionalNumber(metadata.exit);
  const happened = state.status === "completed" && (call.kind !== "shell" || exitCode !== undefined);
  const lines = optionalNumber(asObject(metadata.display).totalLines);
  return toolEvent(call, { happened, exitCode, lines, output: asString(state.output ?? state.error) });
}

function callOf(name: string, input: Json): ToolCall {
  if (name === "invalid") return otherCall(asString(input.tool), { description: input.error });
  const patched = /^\*\*\* \w+ File: (.*)/m.exec(asString(input.patchText))?.[1];
  return describeCall(TOOL_CALLS, name, { ...input, patched });
}
