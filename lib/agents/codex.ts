import { join } from "node:path";
import type { AgentEvent, Failure } from "../core/stream/agent_event.ts";
import type { Agent, AgentOptions, AgentRequest, Exit, Launch } from "./agent.ts";
import { type CodexConfig, codexHome, readCodexConfig } from "./codex_config.ts";
import { CodexLog } from "./codex_log.ts";
import { CodexThreads } from "./codex_threads.ts";
import {
  asList,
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
import { classify, failed, failedOnExit, type Login } from "./provider_error.ts";
import { otherCall, RunningCalls, toolCall, toolEvent } from "./tool_calls.ts";

const LOGIN_FIX = "Run `codex login`, or set a valid API key for its provider.";
/** Without a network it retries for ever. Its third notice comes after about 15 seconds. */
const OFFLINE_NOTICES = 3;
/** It has sandboxes in place of a list of tools. The keys are sorted lists of the tools that each amounts to. */
const SANDBOXES = new Map([["read", "read-only"], ["bash,edit,read,write", "workspace-write"]]);
const IRRELEVANT = new Set(["turn.started", "item.updated", "reasoning", "todo_list"]);
const TOOL_ITEMS = new Set<unknown>([
  "command_execution",
  "file_change",
  "mcp_tool_call",
  "web_search",
  "collab_tool_call",
]);
const SHELL_WRAPPER = /^\S*sh -l?c (?=\S)/;
const QUOTED_PART = /'([^']*)'|"((?:[^"\\]|\\[^])*)"/g;

export const codex: Agent = {
  name: "codex",
  commands: ["codex"],
  install: "npm install -g @openai/codex",
  permissions: "edit files and run commands, in Codex's workspace sandbox",
  state: [".codex", "$CODEX_HOME"],
  can: { resume: true, cost: "estimated", budget: false, text: false, heartbeat: true },
  prepare: loadPrices,
  stopSignal: "SIGTERM",
  chat: {
    home: ".codex",
    settings: [".codex/config.toml"],
    serversKey: "mcp_servers",
    server: (command, args, seconds) => ({ command, args, tool_timeout_sec: seconds }),
    next: "Start Codex here, trust the project, and ask for a ralph loop. Codex has no project commands.",
  },
  refuse,
  launch,
};

function refuse(options: AgentOptions): string | undefined {
  if (options.tools && !sandboxFor(options.tools)) {
    return `codex cannot be restricted to the tools "${options.tools}". It can enforce only "read".`;
  }
  return refuseUnsupported("codex", options, ["model", "provider", "thinking", "tools"]);
}

function sandboxFor(tools: string[]): string | undefined {
  return SANDBOXES.get([...new Set(tools)].sort().join());
}

function launch(request: AgentRequest): Launch {
  const config = readCodexConfig(request);
  const stream = new CodexStream(request, config);
  const unrestricted = config.choosesSandbox ? undefined : "workspace-write";
  const sandbox = request.tools ? sandboxFor(request.tools) ?? "read-only" : unrestricted;
  // The sandbox keeps git's directories read-only unless they are named.
  const writable = sandbox === "read-only" ? [] : [...request.gitDirs, ...request.folders ?? []];
  return {
    args: [
      "exec",
      "--json",
      "--skip-git-repo-check",
      ...flag("sandbox", sandbox),
      ...writable.flatMap((folder) => flag("add-dir", folder)),
      ...setting("approval_policy", "never"),
      ...setting("model_provider", request.provider),
      ...setting("model_reasoning_effort", request.thinking),
      ...flag("model", request.model),
    ],
    lastArgs: request.session && ["resume", "--", request.session.id, "-"],
    confinesItself: sandbox !== undefined || !config.hasFullAccess,
    input: request.prompt,
    decode: jsonLines((record) => stream.decode(record)),
    readLogs: () => stream.readLogs(),
    finish: (exit) => stream.finish(exit),
  };
}

function setting(key: string, value: string | undefined): string[] {
  return flag("config", value && `${key}=${JSON.stringify(value)}`);
}

class CodexStream {
  private readonly log: CodexLog;
  private readonly threads: CodexThreads;
  private readonly login: Login;
  private readonly calls = new RunningCalls();
  private thread: string | undefined;
  /** The tokens of the whole thread, earlier processes included. */
  private total: Json = {};
  private failure: Failure | undefined;
  private offlineNotices = 0;
  private ended = false;

  constructor(private readonly request: AgentRequest, config: CodexConfig) {
    this.log = new CodexLog(request.now(), request.model ?? config.model);
    this.threads = new CodexThreads(join(codexHome(request.env), "sessions"), this.log, request.now);
    this.login = { fix: LOGIN_FIX, variables: [config.keyVariable] };
  }

  decode(record: Json): AgentEvent[] {
    const item = asObject(record.item);
    switch (record.type) {
      case "thread.started":
        this.thread = optionalString(record.thread_id);
        return [{ type: "session", id: this.thread }];
      case "item.started":
        return TOOL_ITEMS.has(item.type) ? [this.calls.start(item.id, otherCall(asString(item.type), item))] : [];
      case "item.completed":
        return this.item(item);
      case "error":
        return this.error(asString(record.message));
      case "turn.completed":
        this.ended = true;
        this.total = asObject(record.usage);
        return [{ type: "end" }];
      case "turn.failed":
        this.ended = true;
        this.failure = classify({ message: asString(asObject(record.error).message) }, this.request, this.login);
        return failed(this.failure);
      default:
        return skip(record.type, IRRELEVANT);
    }
  }

  /** Only now has all of the log been read. */
  finish(exit: Exit): AgentEvent[] {
    if (!this.ended) return failedOnExit(exit, this.request, this.login);
    const { resetsAt } = this.log;
    if (this.failure?.kind === "usage_limit" && resetsAt) return failed({ ...this.failure, resetsAt });
    return this.log.settle(this.total, this.request.session?.tokens);
  }

  readLogs(): AgentEvent[] {
    return this.thread ? this.threads.readNew(this.thread) : [];
  }

  /** It may yet reconnect, so as a rule only turn.failed is final. */
  private error(message: string): AgentEvent[] {
    const offline = message.includes("waiting for network") && ++this.offlineNotices === OFFLINE_NOTICES;
    return offline ? failed({ kind: "transient", message }) : [{ type: "output", line: message }];
  }

  private item(item: Json): AgentEvent[] {
    this.offlineNotices = 0;
    if (item.type === "agent_message") return ownWords(asString(item.text));
    if (item.type === "error") return [{ type: "output", line: asString(item.message) }];
    if (!TOOL_ITEMS.has(item.type)) return skip(item.type, IRRELEVANT);
    this.calls.take(item.id);
    return [...toolEvents(item), this.calls.busy()];
  }
}

/** The command as the model wrote it. Codex quotes it as one word for a shell, mixing both kinds of quote. */
function unwrap(command: string): string {
  if (!SHELL_WRAPPER.test(command)) return command;
  const word = command.replace(SHELL_WRAPPER, "");
  return word.replace(QUOTED_PART, (_part, single, double) => single ?? double.replace(/\\([\\"$`])/g, "$1"));
}

function toolEvents(item: Json): AgentEvent[] {
  if (item.type === "command_execution") {
    const call = toolCall("shell", "shell", unwrap(asString(item.command)));
    const exitCode = optionalNumber(item.exit_code);
    const happened = exitCode !== undefined && item.status !== "declined";
    return [toolEvent(call, { happened, exitCode, output: asString(item.aggregated_output) })];
  }
  if (item.type === "file_change") {
    return asList(item.changes).map(asObject).map((change) => {
      const call = toolCall(change.kind === "add" ? "write" : "edit", "apply_patch", change.path);
      return toolEvent(call, { happened: item.status === "completed", output: "" });
    });
  }
  const call = otherCall(asString(item.tool) || asString(item.type), item);
  return [toolEvent(call, { happened: true, output: contentText(asObject(item.result).content) })];
}
