import process from "node:process";
import { wrapAnsi } from "fast-wrap-ansi";
import { oneLine } from "../core/text/plain_text.ts";
import { mask } from "../system/secrets.ts";
import { colors } from "./terminal.ts";

/** Any narrower, and wrapped text would be harder to read than the terminal's own breaks. */
const LEAST_ROOM = 20;

/**
 * Text that starts at a column, and stays right of it. On a terminal, long lines break between words. `reserved` cells
 * are for what the caller puts before every line.
 */
export function hanging(text: string, column: number, reserved = 0): string {
  const room = process.stdout.isTTY ? process.stdout.columns - column - reserved : 0;
  // The library would drop a line's indent, so it gets only what follows that.
  const wrap = (_line: string, indent: string, words: string): string => indent + wrapAnsi(words, room - indent.length);
  const wrapped = room < LEAST_ROOM ? text : text.replace(/^( *)(.+)/gm, wrap);
  return wrapped.replaceAll("\n", `\n${" ".repeat(column)}`);
}

/** Rows of a name and a value, with the values lined up. */
export function table(rows: (readonly [string, string])[], paint = colors()): string {
  const width = Math.max(...rows.map(([name]) => name.length));
  return rows.map(([name, value]) => `  ${paint.dim(name.padEnd(width))}  ${hanging(value, width + 4)}`).join("\n");
}

/** Like `table`, for facts that may quote anything. Each gets one line, and those with no value are left out. */
export const factTable = (facts: Record<string, string | null | undefined>, longest: number): string =>
  table(
    Object.entries(facts).flatMap(([name, value]) => value ? [[name, oneLine(mask(value), longest)] as const] : []),
  );
