import { readFileSync } from "node:fs";
import type { Parser } from "web-tree-sitter";
import { type Grammar, provideParsers } from "../core/syntax/parser.ts";

declare const require: (name: string) => string;

/** Bun puts each file that is required by its full name into the binary, and returns its path there. */
const EMBEDDED: Record<Grammar | "runtime", () => string> = {
  runtime: () => require("web-tree-sitter/web-tree-sitter.wasm"),
  bash: () => require("@vscode/tree-sitter-wasm/wasm/tree-sitter-bash.wasm"),
  go: () => require("@vscode/tree-sitter-wasm/wasm/tree-sitter-go.wasm"),
  java: () => require("@vscode/tree-sitter-wasm/wasm/tree-sitter-java.wasm"),
  javascript: () => require("@vscode/tree-sitter-wasm/wasm/tree-sitter-javascript.wasm"),
  python: () => require("@vscode/tree-sitter-wasm/wasm/tree-sitter-python.wasm"),
  ruby: () => require("@vscode/tree-sitter-wasm/wasm/tree-sitter-ruby.wasm"),
  rust: () => require("@vscode/tree-sitter-wasm/wasm/tree-sitter-rust.wasm"),
  tsx: () => require("@vscode/tree-sitter-wasm/wasm/tree-sitter-tsx.wasm"),
  typescript: () => require("@vscode/tree-sitter-wasm/wasm/tree-sitter-typescript.wasm"),
};

function readWasm(name: keyof typeof EMBEDDED): Uint8Array<ArrayBuffer> {
  if ("Bun" in globalThis) return readFileSync(EMBEDDED[name]());
  const file = name === "runtime"
    ? "web-tree-sitter/web-tree-sitter.wasm"
    : `@vscode/tree-sitter-wasm/wasm/tree-sitter-${name}.wasm`;
  return readFileSync(new URL(import.meta.resolve(file)));
}

async function load(): Promise<void> {
  const treeSitter = await import("web-tree-sitter");
  await treeSitter.Parser.init({ wasmBinary: readWasm("runtime") });
  const parsers = new Map<Grammar, Parser>();
  provideParsers((grammar) => {
    const known = parsers.get(grammar);
    if (known) return known;
    const language = treeSitter.Language.loadSync(new WebAssembly.Module(readWasm(grammar)));
    const parser = new treeSitter.Parser().setLanguage(language);
    parsers.set(grammar, parser);
    return parser;
  });
}

let loading: Promise<void> | undefined;

/** Must come before any source is parsed. Each grammar is read only when a file needs it. */
export function loadParser(): Promise<void> {
  loading ??= load();
  return loading;
}
