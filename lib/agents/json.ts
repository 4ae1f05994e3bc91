import type { AgentEvent } from "../core/stream/agent_event.ts";
import { parseJson } from "../core/text/json_text.ts";

// A stream may hold any shape at all, so fields are read through these, which give an empty value for a wrong type.

export type Json = Readonly<Record<string, unknown>>;

const EMPTY: Json = Object.freeze({});

function isObject(value: unknown): value is Json {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

export function asObject(value: unknown): Json {
  return isObject(value) ? value : EMPTY;
}

export function asList(value: unknown): readonly unknown[] {
  return Array.isArray(value) ? value : [];
}

export function asString(value: unknown): string {
  return typeof value === "string" ? value : "";
}

export function optionalString(value: unknown): string | undefined {
  return asString(value) || undefined;
}

/** The counts, prices and codes in a stream are never negative. */
export function optionalNumber(value: unknown): number | undefined {
  return typeof value === "number" && value >= 0 && value <= Number.MAX_SAFE_INTEGER ? value : undefined;
}

export function asAmount(value: unknown): number {
  return optionalNumber(value) ?? 0;
}

/** The text of a message's content, which is either a string or a list of blocks. */
export function contentText(content: unknown): string {
  if (typeof content === "string") return content;
  return asList(content).map((block) => asString(asObject(block).text)).filter(Boolean).join("\n");
}

export function parseObject(line: string): Json | undefined {
  const value = parseJson(line);
  return isObject(value) ? value : undefined;
}

/** Decodes a stream of one JSON object per line. Any other line is plain output. */
export function jsonLines(decodeRecord: (record: Json) => AgentEvent[]): (line: string) => AgentEvent[] {
  return (line) => {
    const record = parseObject(line);
    if (record) return decodeRecord(record);
    return line.trim() ? [{ type: "output", line }] : [];
  };
}

/** Passes over a record: silently if its type is among the `irrelevant`, otherwise with a note. */
export function skip(type: unknown, irrelevant?: ReadonlySet<unknown>): AgentEvent[] {
  if (irrelevant?.has(type)) return [];
  return [{ type: "skipped", what: asString(type).slice(0, 80) || "untyped" }];
}

export function ownWords(text: string): AgentEvent[] {
  return text.trim() ? [{ type: "text", text }] : [];
}
