import type { AgentEvent } from "../core/stream/agent_event.ts";
import { asAmount, asList, asObject, asString, type Json, optionalNumber, ownWords } from "./json.ts";
import type { Tokens } from "./prices.ts";
import { countTokens, Spending, splitInput } from "./spending.ts";
import { type ToolCall, toolCall, toolEvent } from "./tool_calls.ts";

const KINDS: Record<string, ToolCall["kind"]> = { read: "read", edit: "edit", execute: "shell" };
/** The protocol has no field for it, so agents say it in the output. */
const EXIT_CODE = /^Exit Code: (\d+)$|exit(?:ed with)? code:? (\d+)>?\s*$/im;

/** Turns the updates of an ACP session into events. */
export class AcpUpdates {
  private readonly spending = new Spending();
  /** An update has only the fields that have changed. */
  private readonly calls = new Map<unknown, Json>();
  /** A message comes in pieces, and a marker counts only in a whole one. */
  private message = "";
  private messageId = "";
  /** The last piece of the message, where that is the program's own error. */
  error?: string;
  private isPriced = false;

  constructor(private readonly model: string | undefined, private readonly errorPrefix?: string) {}

  read(update: Json): AgentEvent[] {
    switch (update.sessionUpdate) {
      case "agent_message_chunk":
        return [...this.addPiece(update), ...this.modelCall(asObject(asObject(update._meta).usage))];
      case "tool_call":
      case "tool_call_update":
        this.error = undefined;
        return [...this.rest(), ...this.tool(update)];
      case "usage_update": {
        const { amount, currency } = asObject(update.cost);
        const usd = currency === "USD" ? optionalNumber(amount) : undefined;
        this.isPriced ||= usd !== undefined;
        const cost: AgentEvent[] = usd === undefined ? [] : [{ type: "cost", usd }];
        return asAmount(update.used) > 0 ? [{ type: "usage", tokens: asAmount(update.used) }, ...cost] : cost;
      }
      default:
        return [];
    }
  }

  /** The message so far. */
  rest(): AgentEvent[] {
    const text = this.message;
    this.message = "";
    return ownWords(text);
  }

  /** Some agents count the turn's tokens in their answer to the prompt. */
  total({ usage }: Json): AgentEvent[] {
    return this.isPriced ? [] : this.spending.addRest(this.model, tokensOf(asObject(usage)));
  }

  /** Returns the message before this piece, if the piece begins another. A piece without an id carries on. */
  private addPiece({ content, messageId }: Json): AgentEvent[] {
    const id = asString(messageId) || this.messageId;
    const earlier = id === this.messageId ? [] : this.rest();
    const piece = asString(asObject(content).text);
    this.messageId = id;
    this.message += piece;
    this.error = this.errorPrefix && piece.startsWith(this.errorPrefix) ? piece : undefined;
    return earlier;
  }

  /** Qwen Code counts those of each call beside a piece of its message. */
  private modelCall(usage: Json): AgentEvent[] {
    const tokens = tokensOf(usage);
    return countTokens(tokens) > 0
      ? [{ type: "usage", tokens: countTokens(tokens) }, ...this.spending.addCall(this.model, tokens)]
      : [];
  }

  private tool(update: Json): AgentEvent[] {
    const known = Object.entries(update).filter(([, value]) => value !== null);
    const call = { ...this.calls.get(update.toolCallId), ...Object.fromEntries(known) };
    const isOver = call.status === "completed" || call.status === "failed";
    if (isOver) this.calls.delete(update.toolCallId);
    else this.calls.set(update.toolCallId, call);
    const busy: AgentEvent = { type: "busy", tools: this.calls.size };
    return isOver ? [finished(call), busy] : [busy];
  }
}

/**
 * Some agents' input includes the cache's tokens, and some agents' output the thoughts. Their total tells which.
 * What is written to the cache is priced as input, and thoughts as output.
 */
function tokensOf(usage: Json): Tokens {
  const input = asAmount(usage.inputTokens);
  const output = asAmount(usage.outputTokens);
  const thoughts = asAmount(usage.thoughtTokens);
  const read = asAmount(usage.cachedReadTokens);
  const cache = read + asAmount(usage.cachedWriteTokens);
  const beyond = asAmount(usage.totalTokens) - input - output;
  const inputHasCache = beyond === 0 || beyond === thoughts;
  const outputHasThoughts = beyond === 0 || (beyond === cache && !inputHasCache);
  return splitInput(inputHasCache ? input : input + cache, read, outputHasThoughts ? output : output + thoughts);
}

function finished({ kind, title, status, locations, rawInput, content }: Json): AgentEvent {
  const blocks = asList(content).map(asObject);
  const diff = blocks.find(({ type }) => type === "diff") ?? {};
  const output = blocks.map((block) => asString(asObject(block.content).text)).filter(Boolean).join("\n");
  const ours = KINDS[asString(kind)] ?? "other";
  const path = diff.path ?? asObject(asList(locations)[0]).path;
  const target = (ours === "shell" ? asObject(rawInput).command : path) ?? title;
  const call = toolCall(ours, asString(kind) || "tool", target, diff.newText);
  if (ours !== "shell") return toolEvent(call, { happened: status === "completed", output });
  const told = EXIT_CODE.exec(output.slice(-2000))?.slice(1).find(Boolean);
  return toolEvent(call, {
    happened: true,
    output,
    exitCode: told ? Number(told) : status === "failed" ? 1 : undefined,
  });
}
