// The user's check is rewritten by these tokens, so they must be exact. tree-sitter's grammar is not: without an
// error, it misreads `time { a; } | cat`, a heredoc before a pipe, and a redirection on the line after a pipeline.
import { unquote } from "../syntax/shell.ts";

/** A word or an operator as it is written, quotes and all. */
export interface ShellToken {
  text: string;
  start: number;
  end: number;
}

const BLANK = /(?:[ \t\r]|\\\n)+|#.*/y;
const OPERATOR = /;;&?|;&|&&|\|[|&]?|<<<|<<-?|&>>?|[<>][<>&|]?|[;&()\n]/y;
const WORD_END = /[ \t\r\n;&|()<>]/;
const LITERAL = /\\[^]|'[^']*'|\$'(?:[^'\\]|\\[^])*'|`(?:[^`\\]|\\[^])*`/y;
const LITERAL_IN_QUOTES = /\\[^]|`(?:[^`\\]|\\[^])*`/y;
const OPENING = /\$?\(|\$\{|"/y;
const OPENING_IN_QUOTES = /\$[({]/y;

/** The tokens outside comments and heredocs. A substitution is part of its word. Nothing if a quote is never closed. */
export function shellTokens(script: string): ShellToken[] | undefined {
  const tokens: ShellToken[] = [];
  const heredocs: RegExp[] = [];
  for (let start = 0; start < script.length;) {
    const blank = matchAt(BLANK, script, start);
    if (blank) {
      start += blank.length;
      continue;
    }
    const end = tokenEnd(script, start);
    if (end > script.length) return undefined;

    const text = script.slice(start, end);
    const indent = { "<<": "", "<<-": "\\t*" }[tokens.at(-1)?.text ?? ""];
    if (typeof indent === "string") {
      heredocs.push(new RegExp(`[^]*?(?<=\\n)${indent}${escapeRegExp(unquote(text))}(?:\\n|$)|[^]*`, "y"));
    }
    tokens.push({ text, start, end });
    start = end;
    if (text !== "\n") continue;
    for (const body of heredocs.splice(0)) start += matchAt(body, script, start).length;
  }
  return tokens;
}

function tokenEnd(script: string, start: number): number {
  const isProcessSubstitution = /^[<>]\(/.test(script.slice(start, start + 2));
  if (isProcessSubstitution) return pieceEnd(script, start + 1);
  let end = start + matchAt(OPERATOR, script, start).length;
  if (end > start) return end;
  while (end < script.length && !WORD_END.test(script[end])) end = pieceEnd(script, end);
  return end;
}

/** The end of the character, quotation or substitution at `start`. It is infinite for one that is never closed. */
function pieceEnd(script: string, start: number, inQuotes = false): number {
  const literal = matchAt(inQuotes ? LITERAL_IN_QUOTES : LITERAL, script, start);
  if (literal) return start + literal.length;
  const opening = matchAt(inQuotes ? OPENING_IN_QUOTES : OPENING, script, start);
  if (!opening) return !inQuotes && script[start] === "'" ? Infinity : start + 1;
  const closing = opening === '"' ? '"' : opening === "${" ? "}" : ")";
  let end = start + opening.length;
  while (end < script.length && script[end] !== closing) end = pieceEnd(script, end, closing === '"');
  return end < script.length ? end + 1 : Infinity;
}

function matchAt(sticky: RegExp, text: string, offset: number): string {
  sticky.lastIndex = offset;
  return sticky.exec(text)?.[0] ?? "";
}

const escapeRegExp = (text: string): string => text.replace(/\W/g, "\\$&");
