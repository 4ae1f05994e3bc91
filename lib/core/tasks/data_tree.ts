import type { Node as JsonNode } from "jsonc-parser";
import { isAlias, isMap, isNode, isScalar, isSeq, parseDocument } from "yaml";
import { parseJsonTree } from "../text/json_text.ts";
import { lineAt, type Problem } from "../text/problem.ts";
import { messageOf } from "../user_error.ts";

/** A value of a JSON or YAML file, and where it is written. */
export interface Value {
  offset: number;
  end: number;
  scalar?: unknown;
  items?: Value[];
  fields?: Map<string, Value>;
  /** Where its first key is, in a YAML map without braces. */
  firstKey?: number;
}

/** Thrown by whatever reads a tree, for the caller to give its line. */
export class Flaw extends Error {
  constructor(readonly at: Pick<Value, "offset">, message: string) {
    super(message);
  }
}

/** Programs differ on which of two values for one key counts. */
function fieldsOf(entries: [string, Value][]): Map<string, Value> {
  const fields = new Map<string, Value>();
  for (const [key, value] of entries) {
    if (fields.has(key)) throw new Flaw(value, `"${key}" is given twice. Keep one`);
    fields.set(key, value);
  }
  return fields;
}

function fromJson({ type, offset, length, value, children = [] }: JsonNode): Value {
  const place = { offset, end: offset + length };
  if (type === "array") return { ...place, items: children.map(fromJson) };
  if (type !== "object") return { ...place, scalar: value };
  return { ...place, fields: fieldsOf(children.map(({ children: pair = [] }) => [pair[0].value, fromJson(pair[1])])) };
}

function fromYaml(node: unknown): Value {
  const [offset = 0, end = 0] = isNode(node) ? node.range ?? [] : [];
  if (isAlias(node)) throw new Flaw({ offset }, "an alias would have one tick change two places. Write the value out");
  if (isSeq(node)) return { offset, end, items: node.items.map(fromYaml) };
  if (!isMap(node)) return { offset, end, scalar: isScalar(node) ? node.value : null };
  const fields = fieldsOf(node.items.map(({ key, value }) => [String(key), fromYaml(value)]));
  return { offset, end, fields, firstKey: node.flow ? undefined : offset };
}

export function parseTree(format: "JSON" | "YAML", text: string): Value | Problem {
  try {
    if (format === "JSON") {
      const parsed = parseJsonTree(text);
      return "problem" in parsed ? parsed.problem : fromJson(parsed.tree);
    }
    // YAML from a web page is indented with no-break spaces, which would become part of its keys.
    const plain = text.replace(/^[-\s]+/gm, (lead) => lead.replaceAll("\u00a0", " "));
    const { errors: [error], contents } = parseDocument(plain, { prettyErrors: false, logLevel: "error" });
    return error
      ? { line: lineAt(text, error.pos[0]), message: `not valid YAML: ${error.message}` }
      : fromYaml(contents);
  } catch (error) {
    return { line: error instanceof Flaw ? lineAt(text, error.at.offset) : 1, message: messageOf(error) };
  }
}
