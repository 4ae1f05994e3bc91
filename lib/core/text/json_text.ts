import { getNodeValue, type Node, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { lineAt, type Problem } from "./problem.ts";

const EXPLANATIONS: Record<string, string> = {
  CommaExpected: "a comma is missing before this",
  ColonExpected: "a colon is missing",
  CloseBraceExpected: "a closing } is missing",
  CloseBracketExpected: "a closing ] is missing",
  ValueExpected: "a value is missing",
  PropertyNameExpected: "a key in double quotes is missing",
  EndOfFileExpected: "there is more text after the end",
  InvalidSymbol: "expected text in straight double quotes, a number, true, false or null",
  InvalidEscapeCharacter: "a backslash must be written twice",
  UnexpectedEndOfString: "a closing quote is missing",
  UnexpectedEndOfComment: "a comment is never closed",
};

/** Nothing for text that is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** Reads JSON as people write it: comments and trailing commas are fine. */
export function parseLooseJson(text: string): { value: unknown } | { problem: Problem } {
  const parsed = parseJsonTree(text);
  if ("problem" in parsed) return parsed;
  // The library's objects have no prototype; the clone's are ordinary.
  return { value: structuredClone(getNodeValue(parsed.tree)) };
}

/** Like `parseLooseJson`, but keeps the position of every value. */
export function parseJsonTree(text: string): { tree: Node } | { problem: Problem } {
  const errors: ParseError[] = [];
  let tree: Node | undefined;
  try {
    tree = parseTree(blankNoBreakSpaces(text), errors, { allowTrailingComma: true });
  } catch {
    return { problem: { line: 1, message: "not valid JSON: it is nested too deeply" } };
  }
  if (!tree && text.trim() === "") return { problem: { line: 1, message: "not valid JSON: the file is empty" } };
  if (tree && errors.length === 0) return { tree };

  const { error, offset, length } = errors[0];
  const explanation = text.startsWith("```", offset)
    ? "remove the Markdown fence around it"
    : EXPLANATIONS[printParseErrorCode(error)] ?? "this cannot be read";
  const found = length > 0 ? ` (at ${text.slice(offset, offset + Math.min(length, 40)).trim()})` : "";
  return { problem: { line: lineAt(text, offset), message: `not valid JSON: ${explanation}${found}` } };
}

/** JSON copied from a web page is indented with no-break spaces. */
function blankNoBreakSpaces(text: string): string {
  return text.replace(/^[ \t\u00a0]+/gm, (indent) => " ".repeat(indent.length));
}
