import type { AgentEvent } from "../core/stream/agent_event.ts";
import {
  asAmount,
  asObject,
  asString,
  contentText,
  type Json,
  optionalNumber,
  optionalString,
  parseObject,
} from "./json.ts";
import type { Tokens } from "./prices.ts";
import { failed } from "./provider_error.ts";
import { Spending, splitInput } from "./spending.ts";

const RELEVANT = /"type":"(session_meta|token_count|turn_context|function_call_output)"/;
const EXIT_CODE = /^(?:Process exited with code|Exit code:) (\d+)/m;
const SANDBOX_ERROR = /^Output:\n((?:bwrap|sandbox-exec): .*)\s*$/m;
const WINDOWS_BY_MINUTES = new Map<unknown, string>([[300, "five_hour"], [10_080, "weekly"]]);
const SANDBOX_FIX = 'Allow user namespaces, or in a container set sandbox_mode = "danger-full-access" in ' +
  "~/.codex/config.toml and leave out --allowed-tools.";

/** Takes from Codex's session log what its stream leaves out. The format is internal, so all else is passed over. */
export class CodexLog {
  /** When the usage windows that are full have all reset. */
  resetsAt: number | undefined;
  private threadTokens = 0;
  private ranCommand = false;
  /** The log of a subagent may begin with a copy of its parent's, with new times. Its own records start at this one. */
  private firstOwnRecord = 0;

  /** The log of a resumed thread also holds what happened before `startedAt`. */
  constructor(
    private readonly startedAt: number,
    private model: string | undefined,
    private readonly spending = new Spending(),
  ) {}

  /** A reader for the log of a subagent, which adds to the same total. */
  forSubagent(): CodexLog {
    return new CodexLog(this.startedAt, this.model, this.spending);
  }

  decode(line: string): AgentEvent[] {
    const record = RELEVANT.test(line) ? parseObject(line) : undefined;
    if (!record) return [];
    const payload = asObject(record.payload);
    this.firstOwnRecord ||= asAmount(payload.subagent_history_start_ordinal);
    const isOwn = asAmount(record.ordinal) >= this.firstOwnRecord;
    const isNew = isOwn && Date.parse(asString(record.timestamp)) >= this.startedAt;
    if (record.type === "turn_context") this.model = optionalString(payload.model) ?? this.model;
    if (payload.type === "token_count") {
      return [...isNew ? this.limits(asObject(payload.rate_limits)) : [], ...this.count(payload, isNew)];
    }
    return isNew && payload.type === "function_call_output" ? this.toolOutput(contentText(payload.output)) : [];
  }

  /** Charges what the log did not show of the thread's total. */
  settle(total: Json, chargedBefore: number | undefined): AgentEvent[] {
    return this.spending.addRest(this.model, tokensOf(total), chargedBefore);
  }

  private limits(limits: Json): AgentEvent[] {
    const allowances = ["primary", "secondary"].flatMap((name) => allowanceOf(name, asObject(limits[name])) ?? []);
    const full = allowances.filter(({ used }) => used >= 1);
    this.resetsAt = Math.max(0, ...full.map(({ resetsAt = 0 }) => resetsAt)) || undefined;
    return allowances;
  }

  private count(payload: Json, isNew: boolean): AgentEvent[] {
    const info = asObject(payload.info);
    const call = asObject(info.last_token_usage);
    const tokens = asAmount(call.total_tokens);
    const threadTokens = asAmount(asObject(info.total_token_usage).total_tokens);
    // News of the rate limits repeats the last call's counts.
    if (tokens === 0 || threadTokens === this.threadTokens) return [];
    this.threadTokens = threadTokens;
    return [{ type: "usage", tokens }, ...(isNew ? this.spending.addCall(this.model, tokensOf(call)) : [])];
  }

  /** A sandbox that cannot start fails the very first command, which the stream may then not mention at all. */
  private toolOutput(output: string): AgentEvent[] {
    const exitCode = EXIT_CODE.exec(output)?.[1];
    if (this.ranCommand || exitCode === undefined) return [];
    this.ranCommand = true;
    const cause = SANDBOX_ERROR.exec(output)?.[1];
    if (exitCode === "0" || cause === undefined) return [];
    return failed({
      kind: "fatal",
      lasting: true,
      message: `Codex's sandbox cannot start: ${cause}`,
      fix: SANDBOX_FIX,
    });
  }
}

function tokensOf(usage: Json): Tokens {
  return splitInput(asAmount(usage.input_tokens), asAmount(usage.cached_input_tokens), asAmount(usage.output_tokens));
}

function allowanceOf(name: string, state: Json): Extract<AgentEvent, { type: "allowance" }> | undefined {
  const percent = optionalNumber(state.used_percent);
  if (percent === undefined) return undefined;
  const window = WINDOWS_BY_MINUTES.get(state.window_minutes) ?? name;
  return { type: "allowance", window, used: percent / 100, resetsAt: asAmount(state.resets_at) * 1000 || undefined };
}
