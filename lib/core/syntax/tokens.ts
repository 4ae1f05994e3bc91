// Code without its comments and layout, so that two versions can be compared by what they do.
import type { Node, TreeCursor } from "web-tree-sitter";
import { isBareString } from "./nodes.ts";
import { readSource } from "./parser.ts";

/** A word of the code, or the opening or closing of one of its constructs. */
export interface Token {
  text: string;
  isName: boolean;
}

/** What a formatter adds and removes. The constructs around them carry their meaning. */
const LAYOUT = /^(?:[,;()"'\n]|line_continuation|string_end|empty_statement)$/;
const WRAPPERS = /^(?:parenthesized_expression|formal_parameters|required_parameter)$/;
/** Their text is not all in their children. */
const TEXTS = /^(?:string_content|heredoc_body|\w*string_literal|regex)$/;
/** Comments that the compiler or the system obeys. */
const DIRECTIVE = /^(?:\/\/go:|#!)/;

/** Adds the token at the cursor, if it has one of its own. Returns whether the cursor has gone on to a child. */
function enter(cursor: TreeCursor, tokens: Token[]): boolean {
  const type = cursor.nodeType;
  const add = (text: string, isName = false): void => void tokens.push({ text, isName });
  if (LAYOUT.test(type) || (type === "expression_statement" && isDocstring(cursor.currentNode))) return false;
  if (type.endsWith("comment")) {
    if (DIRECTIVE.test(cursor.nodeText)) add(cursor.nodeText);
  } else if (type === "string_start") add(cursor.nodeText.replace(/["']/g, ""));
  else if (TEXTS.test(type) || !cursor.gotoFirstChild()) add(cursor.nodeText, /identifier|^constant$/.test(type));
  else {
    if (!WRAPPERS.test(type)) add(`<${type}`);
    return true;
  }
  return false;
}

/** It does not recurse, since generated code can be thousands of levels deep. */
export function tokensOf(node: Node): Token[] {
  const tokens: Token[] = [];
  const cursor = node.walk();
  let isDone = false;
  while (!isDone) {
    if (enter(cursor, tokens)) continue;
    while (!isDone && !cursor.gotoNextSibling()) {
      isDone = !cursor.gotoParent();
      if (!isDone && !WRAPPERS.test(cursor.nodeType)) tokens.push({ text: ">", isName: false });
    }
  }
  cursor.delete();
  return tokens;
}

const isDocstring = (node: Node): boolean => /^(?:block|module)$/.test(node.parent?.type ?? "") && isBareString(node);

/** Returns undefined for a language that ralph cannot parse. */
export const tokensIn = (path: string, text: string): Token[] | undefined => readSource(path, text, tokensOf);

export const spell = (tokens: readonly Token[]): string => tokens.map(({ text }) => text).join(" ");

export const namesIn = (tokens: readonly Token[]): string[] => tokens.flatMap(({ text, isName }) => isName ? text : []);

/** Whether `after` is `before`, but for names that `isRenamed` allows. */
export function isSameButForNames(
  before: readonly Token[],
  after: readonly Token[],
  isRenamed: (old: string, now: string) => boolean,
): boolean {
  return before.length === after.length && before.every((old, at) => {
    const now = after[at];
    return old.text === now.text || (old.isName && now.isName && isRenamed(old.text, now.text));
  });
}
