import type { Node, Parser } from "web-tree-sitter";

export type Language = "javascript" | "python" | "go" | "rust" | "java" | "ruby" | "bash";
export type Grammar = Language | "typescript" | "tsx";

const GRAMMARS: [RegExp, Grammar][] = [
  [/\.[cm]?jsx?$/, "javascript"],
  [/\.[cm]?ts$/, "typescript"],
  [/\.tsx$/, "tsx"],
  [/\.py$/, "python"],
  [/\.go$/, "go"],
  [/\.rs$/, "rust"],
  [/\.java$/, "java"],
  [/\.rb$/, "ruby"],
  [/\.(?:sh|bash)$/, "bash"],
];

export const grammarOf = (path: string): Grammar | undefined => GRAMMARS.find(([name]) => name.test(path))?.[1];

/** TypeScript's trees are JavaScript's with types in them, so the same rules read both. */
export function languageOf(path: string): Language | undefined {
  const grammar = grammarOf(path);
  return grammar === "typescript" || grammar === "tsx" ? "javascript" : grammar;
}

let parserFor: ((grammar: Grammar) => Parser) | undefined;

/** Grammars are files, which the core may not read, so `system/grammars.ts` hands them in. */
export function provideParsers(provider: (grammar: Grammar) => Parser): void {
  parserFor = provider;
}

/** The tree lives outside JavaScript's heap and is freed on return, so `read` must return no node. */
export function readTree<Result>(grammar: Grammar, text: string, read: (root: Node) => Result): Result {
  const tree = parserFor?.(grammar).parse(text);
  if (!tree) throw new Error(`The parser for ${grammar} is not loaded.`);
  try {
    return read(tree.rootNode);
  } finally {
    tree.delete();
  }
}

/** A bundle holds thousands of functions that nobody wrote for this project. */
const isMinified = (text: string): boolean => text.length > 20_000 && text.length / text.split("\n").length > 1000;

/** Returns undefined for a minified file, and for one in a language that ralph cannot parse. */
export function readSource<Result>(
  path: string,
  text: string,
  read: (root: Node, language: Language) => Result,
): Result | undefined {
  const grammar = grammarOf(path);
  const language = languageOf(path);
  if (!grammar || !language || isMinified(text)) return undefined;
  return readTree(grammar, text, (root) => read(root, language));
}
