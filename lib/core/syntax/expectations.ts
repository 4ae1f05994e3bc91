// What a test file holds the code to: its assertions, and the values that they are given.
import type { Node } from "web-tree-sitter";
import { ancestorsOf, calleeOf, CALLS, childrenOf, contains, fieldText, type Range, rangeOf } from "./nodes.ts";
import { type Language, readSource } from "./parser.ts";
import { namesIn, type Token, tokensOf } from "./tokens.ts";

export interface Expectation extends Range {
  tokens: Token[];
  /** The conditions, handlers and early exits that decide whether an assertion runs and counts. */
  guards: Token[];
}

export interface Expectations {
  assertions: Expectation[];
  /** The rows of tables, and the constants that assertions name. */
  values: Expectation[];
  /** What the file calls, but for its assertions. */
  calls: (Range & { name: string })[];
  /** The file has a syntax error, so its guards may be misread. */
  isBroken: boolean;
}

const ASSERTS = /^(?:\w*assert\w*|expect\w*|should|raises|refute\w*|verify|fail|panic)$/i;
const OF_GO_OR_TAP = /^(?:t|require)\.(?!run$|test$|log|helper|parallel|cleanup|tempdir|setenv|skip|mock)/i;
const SHELL_SET_UP = /^(?:\.|source|cd|set|echo|printf|mkdir|rm|cp|trap|exit|return)$/;

const BLOCKS =
  /^(?:program|module|source_file|\w*block|statement_list|body_statement|then|do_group|compound_statement)$/;
const SCOPES = /function|method|lambda|func_literal|closure|^do_block$/;
const BRANCHES = /^(?:if|unless|while)(?:_statement|_expression|_modifier)?$/;
const HANDLERS = ["catch_clause", "except_clause", "rescue"];
const EXITS = ["return_statement", "return_expression", "return", "continue_statement", "command"];
const TABLES = ["array", "list", "dictionary", "literal_value", "array_expression", "array_initializer"];
const BINDINGS = [
  "variable_declarator",
  "assignment",
  "short_var_declaration",
  "let_declaration",
  "variable_assignment",
];

function isAssertion(call: Node): boolean {
  const callee = calleeOf(call);
  return callee.some((name) => ASSERTS.test(name)) || OF_GO_OR_TAP.test(callee.join("."));
}

/** The whole of `expect(a).toBe(1)`, or of `test -e a || true`. */
function wholeOf(node: Node): Node {
  const { parent } = node;
  const isLonger = parent && (parent.startIndex === node.startIndex || parent.type === "list");
  return isLonger && !BLOCKS.test(parent.type) && parent.type !== "ERROR" ? wholeOf(parent) : node;
}

function assertionsIn(root: Node, language: Language): Node[] {
  const found = language === "bash"
    ? root.descendantsOfType(["command", "test_command"]).filter((one) => !SHELL_SET_UP.test(fieldText(one, "name")))
    : [...root.descendantsOfType("assert_statement"), ...root.descendantsOfType(CALLS).filter(isAssertion)];
  return [...new Map(found.map(wholeOf).map((node) => [node.id, node])).values()];
}

const scopeOf = (node: Node): number | undefined => ancestorsOf(node).find(({ type }) => SCOPES.test(type))?.id;

function guardsOf(assertion: Node, exits: Map<number | undefined, Node[]>): Token[] {
  const conditions = ancestorsOf(assertion).flatMap((node) => {
    if (BRANCHES.test(node.type)) return node.childrenForFieldName("condition");
    return node.type === "try_statement" ? childrenOf(node).filter(({ type }) => HANDLERS.includes(type)) : [];
  });
  const earlier = exits.get(scopeOf(assertion))?.filter(({ endIndex }) => endIndex <= assertion.startIndex) ?? [];
  return [...conditions, ...earlier].flatMap(tokensOf);
}

function valuesIn(root: Node, language: Language, asserted: Set<string>): Node[] {
  const outermost: Node[] = [];
  // A `list` of the shell's is one of commands.
  for (const table of language === "bash" ? [] : root.descendantsOfType(TABLES)) {
    const last = outermost.at(-1);
    if (!last || !contains(rangeOf(last), rangeOf(table))) outermost.push(table);
  }
  const constants = root.descendantsOfType(BINDINGS).filter((binding) =>
    asserted.has(binding.firstNamedChild?.text ?? "") && binding.descendantsOfType([...CALLS, ...TABLES]).length === 0
  );
  return [...outermost.flatMap(childrenOf), ...constants];
}

/** Returns undefined for a language that ralph cannot parse. */
export function expectationsIn(path: string, text: string): Expectations | undefined {
  return readSource(path, text, (root, language) => {
    const isExit = (node: Node): boolean => node.type !== "command" || /^(?:exit|return)(?: 0)?$/.test(node.text);
    const exits = Map.groupBy(root.descendantsOfType(EXITS).filter((node) => node.isNamed && isExit(node)), scopeOf);
    const expectationOf = (node: Node, guards: Token[]): Expectation => ({
      ...rangeOf(node),
      tokens: tokensOf(node),
      guards,
    });
    const whole = (nodes: Node[]): Node[] => nodes.filter(({ hasError }) => !hasError);
    const assertions = whole(assertionsIn(root, language)).map((node) => expectationOf(node, guardsOf(node, exits)));
    const asserted = new Set(assertions.flatMap(({ tokens }) => namesIn(tokens)));
    const calls = root.descendantsOfType(CALLS).filter((call) => !isAssertion(call));
    return {
      assertions,
      values: whole(valuesIn(root, language, asserted)).map((node) => expectationOf(node, [])),
      calls: calls.map((call) => ({ ...rangeOf(call), name: calleeOf(call).at(-1) ?? "" })),
      isBroken: root.hasError,
    };
  });
}
