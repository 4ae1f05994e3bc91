import type { AgentEvent, FailureKind } from "../core/stream/agent_event.ts";
import type { AgentRequest, Exit } from "./agent.ts";
import { denial, describeResult, TOOL_CALLS } from "./claude_tools.ts";
import {
  asAmount,
  asList,
  asObject,
  asString,
  contentText,
  type Json,
  optionalNumber,
  optionalString,
  parseObject,
  skip,
} from "./json.ts";
import { PlainText } from "./plain_text.ts";
import { classify, failed, failedOnExit, type Login, type ProviderError } from "./provider_error.ts";
import { describeCall, otherCall, RunningCalls, toolEvent } from "./tool_calls.ts";

const LOGIN: Login = {
  fix: "Run `claude` and log in with /login, or set a valid ANTHROPIC_API_KEY.",
  variables: ["ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_API_KEY", "CLAUDE_CODE_OAUTH_TOKEN"],
};
/** Left alone, it retries a bad key for three minutes. A login that is being refreshed needs two attempts. */
const LOGIN_ATTEMPTS = 3;
const IRRELEVANT = new Set(["tool_progress", "tool_use_summary", "control_response", "stream_event", "keep_alive"]);
/** Most lines are these, and they only show that it is alive, so they are not even parsed. */
const PARTIAL_MESSAGE = '{"type":"stream_event"';
const REJECTED_JSON_FLAG =
  /(unknown|invalid).*(-format|stream-json|replay-user|partial-messages)|(-format|stream-json).*invalid/i;
/** In plain text, only their openings tell the CLI's errors from the model's prose. */
const PLAIN_ERRORS = [
  "API Error",
  "You've hit your",
  "Claude AI usage limit",
  "5-hour limit",
  "Invalid API key",
  "Not logged in",
  "Failed to authenticate",
  "Credit balance",
  "Prompt is too long",
  "There's an issue with the selected model",
];
/** One model may have a week of its own, as in "seven_day_opus". Paid overage is no window. */
const WINDOW = /^(five_hour|seven_day)/;

/** Decodes Claude Code's stream-json, or its plain text when that is all it prints. */
export class ClaudeStream {
  private readonly calls = new RunningCalls();
  private readonly plain: PlainText;
  private readonly undelivered: string[] = [];
  private sawJson = false;
  private sawPrompt = false;
  private ended = false;
  private context = 0;
  private resetsAt: number | undefined;

  constructor(private readonly request: AgentRequest) {
    this.plain = new PlainText(request.prompt);
  }

  expectEcho(message: string): void {
    this.undelivered.push(message);
  }

  decode(line: string): AgentEvent[] {
    if (this.sawJson && line.startsWith(PARTIAL_MESSAGE)) return [];
    const record = this.request.format === "json" ? parseObject(line) : undefined;
    if (!record) return this.sawJson ? [{ type: "output", line }] : this.plain.add(line);
    this.sawJson = true;
    switch (record.type) {
      case "assistant":
        return this.assistant(record);
      case "user":
        return this.user(record);
      case "system":
        return this.system(record);
      case "rate_limit_event":
        return this.limits(asObject(record.rate_limit_info));
      case "result":
        return [...this.calls.abandon(), ...this.result(record)];
      default:
        return skip(record.type, IRRELEVANT);
    }
  }

  finish({ code, stderr }: Exit): AgentEvent[] {
    if (this.ended) return [];
    if (code === 0) return this.sawJson ? [] : [...this.plain.finish(), { type: "end" }];
    if (this.sawJson || code === null) return [];
    if (REJECTED_JSON_FLAG.test(stderr)) return failed({ kind: "no_json", message: stderr.trim() });
    // In plain text, a failed run prints its error as the last line, in place of an answer.
    const message = this.plain.text().split("\n").at(-1) ?? "";
    if (message.startsWith("Error: Exceeded USD budget")) return failed({ kind: "budget", message });
    if (PLAIN_ERRORS.some((start) => message.startsWith(start))) return this.fail({ message });
    return failedOnExit({ code, stderr }, this.request, LOGIN);
  }

  private assistant(record: Json): AgentEvent[] {
    const message = asObject(record.message);
    // A synthetic message is the CLI's error, which the result repeats.
    if (message.model === "<synthetic>") return [];
    const own = !record.parent_tool_use_id;
    const events: AgentEvent[] = [];
    const context = own ? contextSize(asObject(message.usage)) : 0;
    if (context > 0 && context !== this.context) {
      this.context = context;
      events.push({ type: "usage", tokens: context });
    }
    for (const item of asList(message.content)) {
      const block = asObject(item);
      if (block.type === "tool_use") {
        events.push(this.calls.start(block.id, describeCall(TOOL_CALLS, asString(block.name), asObject(block.input))));
      } else if (own && block.type === "text" && asString(block.text)) {
        events.push({ type: "text", text: asString(block.text) });
      }
    }
    return events;
  }

  private user(record: Json): AgentEvent[] {
    if (record.isReplay) return this.echo(contentText(asObject(record.message).content));
    const events: AgentEvent[] = [];
    for (const item of asList(asObject(record.message).content)) {
      const block = asObject(item);
      if (block.type !== "tool_result") continue;
      const call = this.calls.take(block.tool_use_id);
      const event = toolEvent(call, describeResult(call, block, asObject(record.tool_use_result)));
      // A subagent's work is real, but it fills a context of its own.
      if (record.parent_tool_use_id) event.bytes = 0;
      events.push(event, this.calls.busy());
    }
    return events;
  }

  /** Messages that were queued together may come back as one, even together with the prompt. */
  private echo(text: string): AgentEvent[] {
    let rest = this.sawPrompt ? text : text.slice(this.request.prompt.length);
    this.sawPrompt = true;
    const events: AgentEvent[] = [];
    while (this.undelivered.length > 0 && rest.includes(this.undelivered[0].trim())) {
      rest = rest.replace(this.undelivered.shift()?.trim() ?? "", "");
      events.push({ type: "delivered" });
    }
    return events;
  }

  private system(record: Json): AgentEvent[] {
    switch (record.subtype) {
      case "init":
        this.ended = false;
        return [{ type: "session", id: optionalString(record.session_id), model: optionalString(record.model) }];
      case "permission_denied":
        return [denial(this.calls.get(record.tool_use_id) ?? otherCall(asString(record.tool_name), {}))];
      case "api_retry":
        if (record.error_status !== 401 || asAmount(record.attempt) < LOGIN_ATTEMPTS || this.ended) return [];
        return this.fail({ message: "The API keeps rejecting Claude Code's key or login (HTTP 401).", status: 401 });
      default:
        return [];
    }
  }

  /** "Rejected" alone stops nothing: the run may go on with paid overage. Only the result says that it failed. */
  private limits(info: Json): AgentEvent[] {
    this.resetsAt = info.status === "rejected" ? milliseconds(info.resetsAt) : undefined;
    const windows: Json = { [asString(info.rateLimitType)]: info, ...asObject(info.unifiedWindows) };
    return Object.keys(windows).filter((key) => WINDOW.test(key)).flatMap((key): AgentEvent[] => {
      const state = asObject(windows[key]);
      const window = key.replace("seven_day", "weekly");
      const used = optionalNumber(state.utilization);
      return used === undefined ? [] : [{ type: "allowance", window, used, resetsAt: milliseconds(state.resetsAt) }];
    });
  }

  private result(record: Json): AgentEvent[] {
    const cost = this.cost(record);
    const interrupted = asString(record.terminal_reason).startsWith("aborted");
    if (interrupted && this.ended) return [cost];
    this.ended = true;
    if (interrupted || !record.is_error) return [cost, { type: "end" }];
    const message = asString(record.result) || asList(record.errors).map(asString).join("\n");
    const status = optionalNumber(record.api_error_status);
    return [cost, ...this.fail({ message, status, kind: resultKind(record), resetsAt: this.resetsAt })];
  }

  /** Its totals run over the whole session, earlier processes included. */
  private cost(result: Json): AgentEvent {
    const before = this.request.session;
    const usd = optionalNumber(result.total_cost_usd);
    const tokens = Object.values(asObject(result.modelUsage)).map(asObject).reduce((sum, use) => sum + spent(use), 0);
    return {
      type: "cost",
      usd: usd === undefined ? undefined : Math.max(0, usd - (before?.usd ?? 0)),
      tokens: Math.max(0, tokens - (before?.tokens ?? 0)),
    };
  }

  private fail(error: ProviderError): AgentEvent[] {
    this.ended = true;
    return failed(classify(error, this.request, LOGIN));
  }
}

function contextSize(usage: Json): number {
  return asAmount(usage.input_tokens) + asAmount(usage.cache_creation_input_tokens) +
    asAmount(usage.cache_read_input_tokens);
}

function spent(usage: Json): number {
  return asAmount(usage.inputTokens) + asAmount(usage.outputTokens) + asAmount(usage.cacheReadInputTokens) +
    asAmount(usage.cacheCreationInputTokens);
}

function milliseconds(unixSeconds: unknown): number | undefined {
  return asAmount(unixSeconds) * 1000 || undefined;
}

function resultKind(result: Json): FailureKind | undefined {
  if (result.api_error === "usage_limit_reached") return "usage_limit";
  if (result.api_error === "connection_failed") return "transient";
  return result.subtype === "error_max_budget_usd" ? "budget" : undefined;
}
