// Lines that are put at the top of a function, in a copy. One leaves a mark, a file that shows that the function ran.
// Another empties the function: it returns at once, and keeps its body, so that its imports stay used.
import type { Node } from "web-tree-sitter";
import { shellQuote } from "../text/plain_text.ts";
import { childrenOf, fieldText, insertion, type Replacement, replaceRanges } from "./nodes.ts";
import { type Language, languageOf, readTree } from "./parser.ts";

/** Where a function's probe goes. */
export interface Entry {
  at: number;
  /** What it returns when emptied. Missing where it cannot be emptied. */
  emptyValue?: string;
  /** The end of a JavaScript body that is one expression. */
  expressionEnd?: number;
  /** What goes before and after each of Python's lines. */
  lineBreaks?: { before: string; after: string };
}

export interface Probe {
  entry: Entry;
  /** The name of its mark, which is also part of a variable's name. */
  mark: string;
  empties: boolean;
}

interface Shape {
  path: string;
  node: Node;
  body: Node;
  isBlock: boolean;
  first?: Node;
}

function javascriptEntry({ path, node, body, isBlock, first }: Shape): Entry {
  const returnsNoValue = fieldText(node, "name") === "constructor" || node.children.some(({ type }) => type === "set");
  const emptyValue = returnsNoValue ? "" : /tsx?$/.test(path) ? "undefined as never" : "undefined";
  if (!isBlock) return { at: body.startIndex, expressionEnd: body.endIndex, emptyValue };
  const callsSuper = body.descendantsOfType("super").length > 0 && returnsNoValue;
  return { at: first?.startIndex ?? body.endIndex - 1, emptyValue: callsSuper ? undefined : emptyValue };
}

function pythonEntry({ node, body, first }: Shape): Entry | undefined {
  if (!first) return undefined;
  const header = node.children.findLast(({ type }) => type === ":");
  const isOnItsOwnLine = first.startPosition.row !== header?.startPosition.row;
  const inFunction = node.text.slice(0, first.startIndex - node.startIndex);
  const indent = isOnItsOwnLine ? /[ \t]*$/.exec(inFunction)?.[0] : " ".repeat(node.startPosition.column + 4);
  const lineBreaks = { before: isOnItsOwnLine ? "" : `\n${indent}`, after: `\n${indent}` };
  return { at: isOnItsOwnLine ? first.startIndex : body.startIndex, emptyValue: "", lineBreaks };
}

function goEntry({ node, body }: Shape): Entry {
  const result = node.childForFieldName("result");
  const results = result?.type === "parameter_list" ? childrenOf(result) : result ? [result] : [];
  const areNamed = results.some((one) => one.type === "parameter_declaration" && one.childForFieldName("name"));
  return { at: body.startIndex + 1, emptyValue: areNamed ? "" : results.map(({ text }) => `*new(${text})`).join(", ") };
}

function rustEntry({ node, body }: Shape): Entry | undefined {
  if (node.children.some(({ type, text }) => type === "function_modifiers" && text.includes("const"))) return undefined;
  const isResult = /^[\w:]*Result\b/.test(fieldText(node, "return_type"));
  return { at: body.startIndex + 1, emptyValue: isResult ? "Ok(Default::default())" : "Default::default()" };
}

function javaEntry({ node, body, first }: Shape): Entry {
  if (first?.type === "explicit_constructor_invocation") return { at: first.endIndex };
  const values: Record<string, string> = { void_type: "", boolean_type: "false", integral_type: "0" };
  const type = node.childForFieldName("type")?.type;
  const emptyValue = type && (type === "floating_point_type" ? "0" : values[type] ?? "null");
  return { at: body.startIndex + 1, emptyValue };
}

const beforeFirstStatement = ({ isBlock, first }: Shape): Entry | undefined =>
  isBlock && first ? { at: first.startIndex, emptyValue: "" } : undefined;

const ENTRIES: Record<Language, (shape: Shape) => Entry | undefined> = {
  javascript: javascriptEntry,
  python: pythonEntry,
  go: goEntry,
  rust: rustEntry,
  java: javaEntry,
  ruby: beforeFirstStatement,
  bash: beforeFirstStatement,
};

export const entryOf = (language: Language, shape: Shape): Entry | undefined => ENTRIES[language](shape);

const quoted = JSON.stringify;

/** `Function` hides the code from type checkers and bundlers, and its result keeps the old body reachable for them. */
function javascriptProbe({ entry: { at, emptyValue, expressionEnd }, mark, empties }: Probe): Replacement[] {
  const fs = "(process.getBuiltinModule?.('fs') ?? process.mainModule.require('fs'))";
  const code = `try { process[Symbol.for(m)] ??= [${fs}.writeFileSync(m, '')] } catch {} return ${empties}`;
  const condition = `Function("m", ${quoted(code)})(${quoted(mark)})`;
  if (expressionEnd !== undefined) {
    return [insertion(at, `${condition} ? ${emptyValue} : (`), insertion(expressionEnd, ")")];
  }
  return [insertion(at, empties ? `;if (${condition}) return ${emptyValue}; ` : `;${condition}; `)];
}

/** Tests often replace `open` and `os`, but not `_io`. */
function pythonProbe({ entry: { at, lineBreaks }, mark, empties }: Probe): Replacement[] {
  const seen = `__import__("sys").__dict__`;
  const write = `__import__("_io").FileIO(${quoted(mark)}, "a").close()`;
  const lines = [`${quoted(mark)} in ${seen} or ${seen}.setdefault(${quoted(mark)}, ${write})`];
  if (empties) lines.push("if __name__: return");
  return [insertion(at, `${lineBreaks?.before}${lines.map((line) => line + lineBreaks?.after).join("")}`)];
}

const nameFor = (mark: string): string => `ralph_${mark.slice(mark.lastIndexOf("/") + 1)}`;

const withStatements = (
  marking: (mark: string) => string,
  returning: (value?: string) => string,
): (probe: Probe) => Replacement[] =>
({ entry, mark, empties }) => [insertion(entry.at, ` ${marking(mark)}; ${empties ? returning(entry.emptyValue) : ""}`)];

/** Each writes its mark once, since a function may run millions of times. */
const PROBES: Record<Language, (probe: Probe) => Replacement[]> = {
  javascript: javascriptProbe,
  python: pythonProbe,
  go: withStatements(
    (mark) => `${nameFor(mark)}.Do(func() { _ = ralphos.Mkdir(${quoted(mark)}, 0700) })`,
    (value) => `if true { return ${value} }; `,
  ),
  rust: withStatements(
    (mark) =>
      "#[allow(warnings)] { extern crate std; static RAN: std::sync::Once = std::sync::Once::new(); " +
      `RAN.call_once(|| { let _ = std::fs::create_dir(${quoted(mark)}); }) }`,
    (value) => `if true { return ${value}; } `,
  ),
  java: withStatements(
    (mark) => `if (System.setProperty(${quoted(mark)}, "") == null) new java.io.File(${quoted(mark)}).mkdir()`,
    (value) => `if (Boolean.TRUE) return ${value}; `,
  ),
  ruby: withStatements((mark) => `$${nameFor(mark)} ||= (::IO.write(${quoted(mark)}, "") rescue 0)`, () => "return; "),
  bash: withStatements(
    (mark) => `ralph_status=$?; : >>${shellQuote(mark)}; (exit $ralph_status) && :`,
    () => "return 0; ",
  ),
};

function goDeclarations(text: string, probes: readonly Probe[]): Replacement[] {
  const afterPackage = readTree("go", text, (root) => root.descendantsOfType("package_clause")[0]?.endIndex ?? 0);
  const variables = probes.map(({ mark }) => `\nvar ${nameFor(mark)} ralphsync.Once\n`).join("");
  return [insertion(afterPackage, '; import ralphos "os"; import ralphsync "sync"'), insertion(text.length, variables)];
}

export function withProbes(path: string, text: string, named: readonly Probe[], marksFolder: string): string {
  const language = languageOf(path);
  const probes = named.map((probe) => ({ ...probe, mark: `${marksFolder}/${probe.mark}` }));
  if (!language || probes.length === 0) return text;
  const declarations = language === "go" ? goDeclarations(text, probes) : [];
  return replaceRanges(text, [...probes.flatMap(PROBES[language]), ...declarations]);
}
