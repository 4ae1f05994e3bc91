import { join } from "node:path";
import type { AgentEvent } from "../core/agent_event.ts";
import type { Agent, AgentOptions, AgentRequest, Exit, Launch } from "./agent.ts";
import { listFolder } from "./agent_files.ts";
import {
  asAmount,
  asList,
  asObject,
  asString,
  contentText,
  type Json,
  jsonLines,
  optionalNumber,
  optionalString,
  ownWords,
  parseObject,
  skip,
} from "./json.ts";
import { flag, refuseUnknown, refuseUnsupported } from "./options.ts";
import { classify, failed, failedOnExit } from "./provider_error.ts";
import { otherCall, RunningCalls, toolCall, toolEvent } from "./tool_calls.ts";

const LOGIN_FIX = "Run `codex login`, or set a valid API key for its provider.";
const EFFORTS = ["none", "minimal", "low", "medium", "high", "xhigh"];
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
  can: { resume: true, steer: false, usage: true, cost: "estimated", budget: false, text: false, heartbeat: true },
  stopSignal: "SIGTERM",
  refuse,
  launch,
};

function refuse(options: AgentOptions): string | undefined {
  if (!sandboxFor(options.tools)) {
    return `codex cannot be restricted to the tools "${options.tools}". It can enforce only "read".`;
  }
  return refuseUnsupported("codex", options, ["model", "provider", "thinking", "tools"]) ??
    refuseUnknown("codex", "thinking level", options.thinking, EFFORTS);
}

function sandboxFor(tools: string[] | undefined): string | undefined {
  return tools ? SANDBOXES.get([...new Set(tools)].sort().join()) : "workspace-write";
}

function launch(request: AgentRequest): Launch {
  const stream = new CodexStream(request);
  const sandbox = sandboxFor(request.tools) ?? "read-only";
  // The sandbox keeps git's directories read-only unless they are named.
  const writable = sandbox === "read-only" ? [] : request.gitDirs;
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
      ...(request.session ? ["resume", "--", request.session.id, "-"] : []),
    ],
    input: request.prompt,
    decode: jsonLines((record) => stream.decode(record)),
    sideFile: { find: () => stream.findLog(), decode: decodeLog },
    finish: (exit) => stream.finish(exit),
  };
}

function setting(key: string, value: string | undefined): string[] {
  return flag("config", value && `${key}=${JSON.stringify(value)}`);
}

class CodexStream {
  private readonly calls = new RunningCalls();
  private thread: string | undefined;
  private ended = false;

  constructor(private readonly request: AgentRequest) {}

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
        // It may yet reconnect. Only turn.failed is final.
        return [{ type: "output", line: asString(record.message) }];
      case "turn.completed":
        this.ended = true;
        return [this.cost(asObject(record.usage)), { type: "end" }];
      case "turn.failed":
        this.ended = true;
        return failed(classify({ message: asString(asObject(record.error).message) }, this.request.now(), LOGIN_FIX));
      default:
        return skip(record.type, IRRELEVANT);
    }
  }

  finish(exit: Exit): AgentEvent[] {
    return this.ended ? [] : failedOnExit(exit, this.request.now(), LOGIN_FIX);
  }

  /** The log is sessions/YYYY/MM/DD/rollout-TIME-THREAD.jsonl, under the day on which the thread began. */
  findLog(): string | undefined {
    const { CODEX_HOME, HOME = "" } = this.request.env;
    if (!this.thread) return undefined;
    const sessions = join(CODEX_HOME ?? join(HOME, ".codex"), "sessions");
    const file = listFolder(sessions, { recursive: true }).findLast((name) => name.endsWith(`-${this.thread}.jsonl`));
    return file && join(sessions, file);
  }

  private item(item: Json): AgentEvent[] {
    if (item.type === "agent_message") return ownWords(asString(item.text));
    if (item.type === "error") return [{ type: "output", line: asString(item.message) }];
    if (!TOOL_ITEMS.has(item.type)) return skip(item.type, IRRELEVANT);
    this.calls.take(item.id);
    return [...toolEvents(item), this.calls.busy()];
  }

  /** Its totals run over the whole thread, earlier processes included. */
  private cost(usage: Json): AgentEvent {
    const total = asAmount(usage.input_tokens) + asAmount(usage.output_tokens);
    return { type: "cost", tokens: Math.max(0, total - (this.request.session?.tokens ?? 0)) };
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

/** Only the session log has the size of the context. Its format is internal, so all else in it is passed over. */
function decodeLog(line: string): AgentEvent[] {
  if (!line.includes('"token_count"')) return [];
  const info = asObject(asObject(parseObject(line)?.payload).info);
  const tokens = asAmount(asObject(info.last_token_usage).total_tokens);
  return tokens > 0 ? [{ type: "usage", tokens }] : [];
}
