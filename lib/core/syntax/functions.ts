import type { Node } from "web-tree-sitter";
import { ancestorsOf, calleeOf, childrenOf, fieldText, isBareString, type Range, rangeOf } from "./nodes.ts";
import { type Language, readSource } from "./parser.ts";
import { type Entry, entryOf } from "./probes.ts";
import { type Token, tokensOf } from "./tokens.ts";

export interface SourceFunction extends Range {
  /** With its class or receiver, as in `Cart.total`. */
  name: string;
  line: number;
  tokens: Token[];
  /** `stub` where all that it does is to throw. */
  does: "nothing" | "stub" | "work";
  /** Missing where no line can be put at its top. */
  entry?: Entry;
}

const FUNCTIONS: Record<Language, string[]> = {
  javascript: [
    "function_declaration",
    "generator_function_declaration",
    "method_definition",
    "function_expression",
    "generator_function",
    "arrow_function",
  ],
  python: ["function_definition"],
  go: ["function_declaration", "method_declaration"],
  rust: ["function_item"],
  java: ["method_declaration", "constructor_declaration"],
  ruby: ["method", "singleton_method"],
  bash: ["function_definition"],
};

const OWNERS =
  /^(?:(?:abstract_)?class(?:_declaration|_definition)?|(?:enum|record)_declaration|impl_item|trait_item)$/;
/** What gives its name to a function that has none, and the field that holds the name. */
const NAMERS: Record<string, string> = {
  variable_declarator: "name",
  assignment_expression: "left",
  pair: "key",
  field_definition: "property",
  public_field_definition: "name",
};

function ownName(node: Node): string {
  const namer = NAMERS[node.parent?.type ?? ""];
  const name = (namer && fieldText(node.parent, namer)) || fieldText(node, "name");
  return name.replace(/^(?:module\.)?exports\./, "");
}

/** Names a callback after what it is given to, as in `app.get("/users")`. */
function callbackName(node: Node): string {
  const call = node.parent?.type === "arguments" ? node.parent.parent : null;
  const first = node.parent?.firstNamedChild;
  if (!call) return "(anonymous)";
  return ownName(call) || `${calleeOf(call).join(".")}(${first?.type === "string" ? first.text : ""})`;
}

function fullName(node: Node): string {
  const owner = ancestorsOf(node).find(({ type }) => OWNERS.test(type)) ?? null;
  const receiver = node.childForFieldName("receiver")?.descendantsOfType("type_identifier")[0]?.text;
  const ownerName = receiver ?? (fieldText(owner, "name") || fieldText(owner, "type")).replace(/<.*/s, "");
  return [ownerName, ownName(node) || callbackName(node)].filter(Boolean).join(".");
}

/** A local helper or a callback cannot be reached from outside, so it counts as part of the function around it. */
function standsAlone(node: Node, types: string[]): boolean {
  const outer = ancestorsOf(node).find(({ type }) => types.includes(type));
  if (!outer) return true;
  const isMember = node.type === "method_definition" ||
    /^(?:pair|assignment_expression)$/.test(node.parent?.type ?? "");
  return isMember || (ownName(node) !== "" && ownName(outer) === "");
}

const BLOCK = /^(?:(?:statement_)?block|body_statement|constructor_body|compound_statement)$/;

function statementsOf(body: Node): Node[] {
  if (!BLOCK.test(body.type)) return [body];
  const children = childrenOf(body).flatMap((child) => child.type === "statement_list" ? childrenOf(child) : child);
  return children.filter((child) => !isBareString(child));
}

function onlyThrows(statement: Node): boolean {
  const inner = statement.type === "expression_statement" ? statement.firstNamedChild : statement;
  return /^(?:throw|raise)_statement$/.test(statement.type) ||
    /^(?:panic|todo|unimplemented|raise)$/.test(calleeOf(inner).join("."));
}

function whatItDoes(statements: Node[]): SourceFunction["does"] {
  if (statements.every(({ text }) => text === "pass" || text === "...")) return "nothing";
  return statements.length === 1 && onlyThrows(statements[0]) ? "stub" : "work";
}

/** Returns none for a language that ralph cannot parse. */
export function functionsIn(path: string, text: string): SourceFunction[] {
  return readSource(path, text, (root, language) => {
    const types = FUNCTIONS[language];
    return root.descendantsOfType(types).flatMap((node): SourceFunction[] => {
      const body = node.childForFieldName("body");
      if (!body || !standsAlone(node, types)) return [];
      const statements = statementsOf(body);
      return [{
        ...rangeOf(node),
        name: fullName(node),
        line: node.startPosition.row + 1,
        tokens: tokensOf(node),
        does: whatItDoes(statements),
        entry: entryOf(language, { path, node, body, first: statements[0], isBlock: BLOCK.test(body.type) }),
      }];
    });
  }) ?? [];
}
