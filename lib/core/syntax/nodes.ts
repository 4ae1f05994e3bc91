import type { Node } from "web-tree-sitter";

/** A part of a text, by its offsets. */
export interface Range {
  start: number;
  end: number;
}

export interface Replacement extends Range {
  text: string;
}

export const rangeOf = (node: Node): Range => ({ start: node.startIndex, end: node.endIndex });

export const contains = (outer: Range, inner: Range): boolean => outer.start <= inner.start && inner.end <= outer.end;

export const insertion = (at: number, text: string): Replacement => ({ start: at, end: at, text });

/** The replacements must not overlap. */
export function replaceRanges(text: string, replacements: readonly Replacement[]): string {
  const fromTheEnd = replacements.toSorted((a, b) => b.start - a.start);
  return fromTheEnd.reduce((result, one) => result.slice(0, one.start) + one.text + result.slice(one.end), text);
}

export const fieldText = (node: Node | null, field: string): string => node?.childForFieldName(field)?.text ?? "";

export const isComment = (node: Node): boolean => node.type.endsWith("comment");

export const childrenOf = (node: Node | null): Node[] => node?.namedChildren.filter((one) => !isComment(one)) ?? [];

/** The nearest first. */
export function ancestorsOf(node: Node): Node[] {
  const ancestors: Node[] = [];
  for (let parent = node.parent; parent; parent = parent.parent) ancestors.push(parent);
  return ancestors;
}

/** A string that stands as a statement: Python's docstring, or JavaScript's "use strict". */
export const isBareString = (node: Node): boolean =>
  node.type === "expression_statement" && node.namedChildCount === 1 && node.firstNamedChild?.type === "string";

/** Rust's attributes stand before their item, and not inside it. */
export function attributesOf(item: Node): Node[] {
  const attributes: Node[] = [];
  for (let node = item.previousNamedSibling; node; node = node.previousNamedSibling) {
    if (node.type === "attribute_item") attributes.unshift(node);
    else if (!isComment(node)) break;
  }
  return attributes;
}

export const CALLS = ["call_expression", "call", "method_invocation", "macro_invocation"];

/** The names that lead to what is called: `test.skip.each([1])("a")` has test, skip and each. */
export function calleeOf(node: Node | null): string[] {
  if (!node) return [];
  if (node.namedChildCount === 0) return [node.text];
  const parts = ["function", "macro", "object", "receiver", "operand", "value", "path", "property", "attribute"];
  const names = [...parts, "field", "method", "name"].flatMap((field) => calleeOf(node.childForFieldName(field)));
  // A value with no name still stands first, or `/a/.test(b)` would be a call of `test`.
  return names.length > 0 ? names : [node.type];
}
