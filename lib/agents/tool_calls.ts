import { Buffer } from "node:buffer";
import type { AgentEvent, ToolEvent } from "../core/stream/agent_event.ts";
import { asString, type Json } from "./json.ts";

/** A tool call, without the bulk of its input. */
export interface ToolCall {
  kind: "read" | "write" | "edit" | "shell" | "other";
  name: string;
  /** The path, the command, or whatever else says most about the call. */
  target: string;
  /** The lines that it writes. */
  lines: number;
  /** The size of its input. */
  bytes: number;
}

export interface ToolResult {
  /** False for a call that was refused or cut off, or that failed before it had any effect. */
  happened: boolean;
  output: string;
  exitCode?: number;
  /** The lines read or written, where the agent counts them. */
  lines?: number;
}

const TELLING_FIELDS = ["description", "pattern", "query", "url", "path", "file_path", "filePath", "command"];

export function countLines(text: string): number {
  let lines = text === "" || text.endsWith("\n") ? 0 : 1;
  for (let at = text.indexOf("\n"); at !== -1; at = text.indexOf("\n", at + 1)) lines++;
  return lines;
}

export function toolCall(kind: ToolCall["kind"], name: string, target: unknown, content?: unknown): ToolCall {
  const text = asString(target);
  const written = asString(content);
  return { kind, name, target: text, lines: countLines(written), bytes: Buffer.byteLength(written || text) };
}

export function otherCall(name: string, input: Json): ToolCall {
  const field = TELLING_FIELDS.find((key) => asString(input[key]));
  return toolCall("other", name || "unknown", field && input[field]);
}

/** An agent's own tools by name: the kind of each, and the fields of its input that hold the target and what it writes. */
export type ToolTable = Record<string, [kind: ToolCall["kind"], target: string, content?: string]>;

export function describeCall(tools: ToolTable, name: string, input: Json): ToolCall {
  if (!Object.hasOwn(tools, name)) return otherCall(name, input);
  const [kind, target, content] = tools[name];
  return toolCall(kind, name, input[target], content && input[content]);
}

export function toolEvent(call: ToolCall, result: ToolResult): ToolEvent {
  const { kind, name, target } = call;
  const { output, exitCode } = result;
  const outputBytes = Buffer.byteLength(output);
  const bytes = call.bytes + outputBytes;
  if (kind === "other" || !result.happened) return { type: "tool", name, detail: target, bytes };
  if (kind === "shell") return { type: "shell", command: target, exitCode, output, bytes };
  if (kind === "read") {
    return { type: "read", path: target, lines: result.lines ?? countLines(output), bytes: outputBytes };
  }
  return { type: "write", path: target, lines: result.lines ?? call.lines, bytes: call.bytes, whole: kind === "write" };
}

/** The calls under way, by id: results name only the id, and may come in any order. */
export class RunningCalls {
  private readonly calls = new Map<unknown, ToolCall>();

  start(id: unknown, call: ToolCall): AgentEvent {
    this.calls.set(id, call);
    return this.busy();
  }

  get(id: unknown): ToolCall | undefined {
    return this.calls.get(id);
  }

  /** Forgets a call and returns it. */
  take(id: unknown): ToolCall {
    const call = this.calls.get(id) ?? otherCall("", {});
    this.calls.delete(id);
    return call;
  }

  /** Forgets the calls that a turn left without a result. */
  abandon(): AgentEvent[] {
    if (this.calls.size === 0) return [];
    this.calls.clear();
    return [this.busy()];
  }

  busy(): AgentEvent {
    return { type: "busy", tools: this.calls.size };
  }
}
