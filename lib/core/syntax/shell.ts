// A shell script as a list of its commands, with the operators between them.
import type { Node } from "web-tree-sitter";
import { childrenOf, fieldText } from "./nodes.ts";
import { readTree } from "./parser.ts";

/** A command, a group of commands, or a word such as `then` that begins a branch of a group. */
export interface ShellNode {
  /** Unquoted. Only a command has words, but for a function, which has its name. */
  words: string[];
  /** `(`, `{`, `function`, the keyword of a compound command, or the word that begins a branch. */
  opener?: string;
  body: ShellNode[];
  /** The operator after it. */
  then: string;
}

export function unquote(word: string): string {
  return word.replace(/"((?:[^"\\]|\\[^])*)"|'([^']*)'|\\([^])/g, "$1$2$3");
}

const OPERATOR = /^(?:&&|\|\||\|&?|&)$/;
const BRANCH = /^(?:then|else|elif|do|;;)$/;
const OPENERS: Record<string, string> = {
  subshell: "(",
  compound_statement: "{",
  if_statement: "if",
  case_statement: "case",
  for_statement: "for",
  c_style_for_statement: "for",
  while_statement: "while",
};
const SIMPLE = /^(?:command|test_command|declaration_command|unset_command|variable_assignments?)$/;
/** These only hold commands. Whatever else is met, such as a pattern or the text of a heredoc, has none. */
const HOLDER =
  /^(?:list|pipeline|negated_command|redirected_statement|heredoc_redirect|\w+_clause|do_group|case_item|ERROR)$/;

const group = (opener: string, body: ShellNode[] = [], then = ";"): ShellNode => ({ words: [], opener, body, then });

function wordsOf(command: Node): string[] {
  if (command.type === "test_command") return command.text.split(/\s+/).map(unquote);
  const parts = command.type === "variable_assignment" ? [command] : command.children;
  const words = parts.filter(({ type }) => !/redirect$|^comment$/.test(type));
  // What a substitution runs is a command of its own, and must not make this one look like another.
  const textOf = (word: Node): string =>
    word.descendantsOfType("command_substitution").reduce((text, inner) => text.replace(inner.text, "$"), word.text);
  return words.map((word) => unquote(textOf(word)));
}

function simpleCommand(command: Node): ShellNode[] {
  const substitutions = command.descendantsOfType("command_substitution");
  const outermost = substitutions.filter(({ endIndex }, at) =>
    !substitutions.slice(0, at).some((it) => it.endIndex >= endIndex)
  );
  const own: ShellNode = { words: wordsOf(command), body: [], then: outermost.length > 0 ? "&&" : ";" };
  return [own, ...outermost.map((inner, at) => group("(", nodesIn(inner), at < outermost.length - 1 ? "&&" : ";"))];
}

function nodesIn(parent: Node, nodes: ShellNode[] = []): ShellNode[] {
  for (const child of parent.children) {
    const { type } = child;
    const last = nodes.at(-1);
    if (OPERATOR.test(type) && last && parent.type !== "case_item") last.then = type === "|&" ? "|" : type;
    else if (BRANCH.test(type)) nodes.push(group(type));
    else if (SIMPLE.test(type)) nodes.push(...simpleCommand(child));
    else if (type in OPENERS) nodes.push(group(OPENERS[type], nodesIn(child)));
    else if (HOLDER.test(type)) nodesIn(child, nodes);
    else if (type === "function_definition") {
      const body = childrenOf(child).slice(1).flatMap((part) => nodesIn(part));
      nodes.push({ ...group("function", body), words: [fieldText(child, "name")] });
    }
  }
  return nodes;
}

export const parseShell = (script: string): ShellNode[] => script.trim() ? readTree("bash", script, nodesIn) : [];
