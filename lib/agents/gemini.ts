import { join } from "node:path";
import type { AgentEvent, Failure } from "../core/agent_event.ts";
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
import { flag, refuseUnsupported } from "./options.ts";
import { classify, failed, failedOnExit } from "./provider_error.ts";
import { otherCall, RunningCalls, type ToolCall, toolCall, toolEvent } from "./tool_calls.ts";

const LOGIN_FIX = "Run `gemini` and log in, or set a valid GEMINI_API_KEY.";

export const gemini: Agent = {
  name: "gemini",
  commands: ["gemini"],
  install: "npm install -g @google/gemini-cli",
  permissions: "edit files and run commands",
  can: { resume: true, steer: false, usage: true, cost: "estimated", budget: false, text: false, heartbeat: true },
  stopSignal: "SIGTERM",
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
      ...flag("model", request.model),
      ...flag("resume", request.session?.id),
    ],
    input: request.prompt,
    decode: jsonLines((record) => stream.decode(record)),
    sideFile: { find: () => stream.findLog(), decode: decodeLog },
    finish: (exit) => stream.finish(exit),
  };
}

class GeminiStream {
  private readonly calls = new RunningCalls();
  private session: string | undefined;
  /** A message comes in pieces, and is whole only once something else follows it. */
  private message = "";
  /** An error whose wording tells nothing, which waits for the exit code. */
  private unclear: string | undefined;
  private ended = false;

  constructor(private readonly request: AgentRequest) {}

  decode(record: Json): AgentEvent[] {
    if (record.type !== "message") return [...this.wholeMessage(), ...this.event(record)];
    if (record.role === "assistant") this.message += asString(record.content);
    return [];
  }

  finish(exit: Exit): AgentEvent[] {
    if (this.unclear !== undefined) return failed(this.classify(this.unclear, httpStatus(exit)));
    return this.ended ? [] : [...this.wholeMessage(), ...failedOnExit(exit, this.request.now(), LOGIN_FIX)];
  }

  /** The log is tmp/PROJECT/chats/session-TIME-ID.jsonl, with the first eight characters of the id. */
  findLog(): string | undefined {
    const { GEMINI_CLI_HOME, HOME = "" } = this.request.env;
    if (!this.session) return undefined;
    const ending = `-${this.session.slice(0, 8)}.jsonl`;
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
      case "tool_use":
        return [
          this.calls.start(record.tool_id, describeCall(asString(record.tool_name), asObject(record.parameters))),
        ];
      case "tool_result": {
        // A command that failed is a "success" too, and has no exit code.
        const result = { happened: record.status === "success", output: asString(record.output) };
        return [toolEvent(this.calls.take(record.tool_id), result), this.calls.busy()];
      }
      case "error":
        return [{ type: "output", line: asString(record.message) }];
      case "result":
        return this.result(record);
      default:
        return skip(record.type);
    }
  }

  private result(record: Json): AgentEvent[] {
    this.ended = true;
    const cost: AgentEvent = { type: "cost", tokens: asAmount(asObject(record.stats).total_tokens) };
    if (record.status === "success") return [cost, { type: "end" }];
    const failure = this.classify(asString(asObject(record.error).message));
    if (failure.kind !== "other") return [cost, ...failed(failure)];
    this.unclear = failure.message;
    return [cost];
  }

  private classify(message: string, status?: number): Failure {
    return classify({ message, status }, this.request.now(), LOGIN_FIX);
  }
}

/** After an API error it exits with the HTTP status, of which the system keeps one byte. */
function httpStatus({ code }: Exit): number | undefined {
  return code !== null && code + 256 >= 400 ? code + 256 : undefined;
}

function describeCall(name: string, parameters: Json): ToolCall {
  switch (name) {
    case "run_shell_command":
      return toolCall("shell", name, parameters.command);
    case "read_file":
      return toolCall("read", name, parameters.file_path);
    case "write_file":
      return toolCall("write", name, parameters.file_path, parameters.content);
    case "replace":
      return toolCall("edit", name, parameters.file_path, parameters.new_string);
    default:
      return otherCall(name, parameters);
  }
}

/** The stream leaves out what a read returned, so only the session log tells the size of the context. */
function decodeLog(line: string): AgentEvent[] {
  const tokens = asAmount(asObject(parseObject(line)?.tokens).total);
  return tokens > 0 ? [{ type: "usage", tokens }] : [];
}
