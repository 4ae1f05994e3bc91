import { dirname, join } from "node:path";
import type { AgentEvent, Failure } from "../core/stream/agent_event.ts";
import type { Agent, AgentRequest, Exit, Launch } from "./agent.ts";
import { listFolder } from "./agent_files.ts";
import {
  asAmount,
  asObject,
  asString,
  type Json,
  jsonLines,
  optionalString,
  ownWords,
  parseObject,
  skip,
} from "./json.ts";
import { FollowedLogs, withoutContext } from "./followed_logs.ts";
import { flag, refuseUnsupported } from "./options.ts";
import { loadPrices, type Tokens } from "./prices.ts";
import { classify, failed, failedOnExit, type Login } from "./provider_error.ts";
import { Spending, splitInput } from "./spending.ts";
import { describeCall, RunningCalls, toolEvent, type ToolTable } from "./tool_calls.ts";

const LOGIN: Login = {
  fix: "Run `gemini` and log in, or set a valid GEMINI_API_KEY.",
  variables: ["GEMINI_API_KEY", "GOOGLE_API_KEY"],
};
const TOOL_CALLS: ToolTable = {
  run_shell_command: ["shell", "command"],
  read_file: ["read", "file_path"],
  write_file: ["write", "file_path", "content"],
  replace: ["edit", "file_path", "new_string"],
};

export const gemini: Agent = {
  name: "gemini",
  commands: ["gemini"],
  install: "npm install -g @google/gemini-cli",
  permissions: "edit files and run commands",
  state: [".gemini", "$GEMINI_CLI_HOME/.gemini"],
  can: { resume: true, cost: "estimated", budget: false, text: false, heartbeat: true },
  prepare: loadPrices,
  stopSignal: "SIGTERM",
  chat: {
    home: ".gemini",
    settings: [".gemini/settings.json"],
    serversKey: "mcpServers",
    server: (command, args, seconds) => ({ command, args, timeout: seconds * 1000 }),
    commands: { folder: "commands", format: "toml", words: "{{args}}" },
    next: "Start Gemini CLI here, trust the folder, and type /ralph.",
  },
  // Its approval modes restrict nothing: by entering and leaving plan mode, the model gets every tool back.
  refuse: (options) => refuseUnsupported("gemini", options, ["model"]),
  launch,
};

function launch(request: AgentRequest): Launch {
  const stream = new GeminiStream(request);
  return {
    args: [
      "--output-format=stream-json",
      "--skip-trust",
      "--approval-mode=yolo",
      ...(request.folders ?? []).filter((folder) => folder !== request.cwd).flatMap((folder) =>
        flag("include-directories", folder)
      ),
      ...flag("model", request.model),
      ...flag("resume", request.session?.id),
    ],
    input: escapeAtSigns(request.prompt),
    decode: jsonLines((record) => stream.decode(record)),
    readLogs: () => stream.readLogs(),
    finish: (exit) => stream.finish(exit),
  };
}

/** It replaces @word with the path of any file that has that word in its name. It leaves the backslash in. */
function escapeAtSigns(prompt: string): string {
  const escaped = prompt.replace(/(?<!\\)@(?=\S)/g, "\\@");
  return escaped === prompt ? prompt : `${escaped}\n\n(A backslash before an at sign is not part of the text above.)`;
}

class GeminiStream {
  private readonly spending = new Spending();
  private readonly startedAt: number;
  private readonly calls = new RunningCalls();
  private readonly logs = new FollowedLogs();
  private session: string | undefined;
  private logFile: string | undefined;
  /** A message comes in pieces, and is whole only once something else follows it. */
  private message = "";
  /** An error whose wording tells nothing, which waits for the exit code. */
  private unclear: string | undefined;
  private lastError = "";
  /** The log repeats a reply each time that one of its tool calls moves on. */
  private readonly charged = new Set<unknown>();
  /** The totals of this process, with the side calls that the log leaves out. */
  private stats: Json = {};
  private model: string | undefined;
  private ended = false;

  constructor(private readonly request: AgentRequest) {
    this.startedAt = request.now();
  }

  decode(record: Json): AgentEvent[] {
    if (record.type !== "message") return [...this.wholeMessage(), ...this.event(record)];
    if (record.role === "assistant") this.message += asString(record.content);
    return [];
  }

  /** The logs of its subagents are in a folder beside its own log, which is named after the session. */
  readLogs(): AgentEvent[] {
    const { session, logs } = this;
    if (!session) return [];
    this.logFile ??= this.findLog(session);
    if (!this.logFile) return [];
    logs.follow(this.logFile, (line) => this.decodeLog(line));
    const subagents = join(dirname(this.logFile), session);
    for (const name of listFolder(subagents).filter((name) => name.endsWith(".jsonl"))) {
      logs.follow(join(subagents, name), (line) => withoutContext(this.decodeLog(line)));
    }
    return logs.readNew();
  }

  /** The stream leaves out what a read returned, so only the session log tells the size of the context. */
  private decodeLog(line: string): AgentEvent[] {
    const reply = asObject(parseObject(line));
    const { total, input, cached } = asObject(reply.tokens);
    if (asAmount(total) === 0) return [];
    const usage: AgentEvent = { type: "usage", tokens: asAmount(total) };
    // The log of a resumed session also holds the replies of earlier processes.
    const isNew = Date.parse(asString(reply.timestamp)) >= this.startedAt && !this.charged.has(reply.id);
    if (!isNew) return [usage];
    this.charged.add(reply.id);
    this.model = optionalString(reply.model);
    return [usage, ...this.spending.addCall(this.model, tokensOf(total, input, cached))];
  }

  finish(exit: Exit): AgentEvent[] {
    const { total_tokens, input_tokens, cached, models } = this.stats;
    const model = this.model ?? Object.keys(asObject(models)).at(-1);
    return [...this.spending.addRest(model, tokensOf(total_tokens, input_tokens, cached)), ...this.ending(exit)];
  }

  private ending(exit: Exit): AgentEvent[] {
    if (this.unclear !== undefined) return failed(this.classify(this.unclear, httpStatus(exit)));
    return this.ended ? [] : [...this.wholeMessage(), ...failedOnExit(exit, this.request, LOGIN)];
  }

  /** The log is tmp/PROJECT/chats/session-TIME-ID.jsonl, with the first eight characters of the id. */
  private findLog(session: string): string | undefined {
    const { GEMINI_CLI_HOME, HOME = "" } = this.request.env;
    const ending = `-${session.slice(0, 8)}.jsonl`;
    const projects = join(GEMINI_CLI_HOME ?? HOME, ".gemini", "tmp");
    return listFolder(projects)
      .map((project) => join(projects, project, "chats"))
      .flatMap((chats) => listFolder(chats).map((name) => join(chats, name)))
      .find((file) => file.endsWith(ending));
  }

  private wholeMessage(): AgentEvent[] {
    const text = this.message;
    this.message = "";
    return ownWords(text);
  }

  private event(record: Json): AgentEvent[] {
    switch (record.type) {
      case "init":
        this.session = optionalString(record.session_id);
        return [{ type: "session", id: this.session, model: optionalString(record.model) }];
      case "tool_use": {
        const call = describeCall(TOOL_CALLS, asString(record.tool_name), asObject(record.parameters));
        return [this.calls.start(record.tool_id, call)];
      }
      case "tool_result": {
        // A command that failed is a "success" too, and has no exit code.
        const result = { happened: record.status === "success", output: asString(record.output) };
        return [toolEvent(this.calls.take(record.tool_id), result), this.calls.busy()];
      }
      case "error":
        this.lastError = asString(record.message);
        return [{ type: "output", line: this.lastError }];
      case "result":
        return this.result(record);
      default:
        return skip(record.type);
    }
  }

  private result(record: Json): AgentEvent[] {
    this.ended = true;
    this.stats = asObject(record.stats);
    if (record.status === "success") return [{ type: "end" }];
    // After an empty reply the result names no error.
    const failure = this.classify(asString(asObject(record.error).message) || this.lastError);
    if (failure.kind !== "other") return failed(failure);
    this.unclear = failure.message;
    return [];
  }

  private classify(message: string, status?: number): Failure {
    return classify({ message, status }, this.request, LOGIN);
  }
}

/** After an API error it exits with the HTTP status, of which the system keeps one byte. */
function httpStatus({ code }: Exit): number | undefined {
  return code !== null && code + 256 >= 400 ? code + 256 : undefined;
}

/** Its count of output leaves out the thinking, which is charged as output too. */
function tokensOf(total: unknown, input: unknown, cached: unknown): Tokens {
  return splitInput(asAmount(input), asAmount(cached), Math.max(0, asAmount(total) - asAmount(input)));
}
