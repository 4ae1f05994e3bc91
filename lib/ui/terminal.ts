import process from "node:process";
import { wrapAnsi } from "fast-wrap-ansi";
import picocolors from "picocolors";
import { oneLine, plainText } from "../core/text/plain_text.ts";
import { atExit } from "../system/at_exit.ts";
import { isInForeground } from "../system/process_table.ts";
import { mask } from "../system/secrets.ts";

for (const stream of [process.stdout, process.stderr]) {
  // A terminal that has closed, or a reader that has left, is no reason to drop the work.
  stream.on("error", () => {});
  // Exiting at once could cut off what is still on its way down a pipe.
  atExit(() => new Promise<void>((done) => stream.end(done)));
}

export type Colors = ReturnType<typeof picocolors.createColors>;

/** Whether someone is there to answer a question. */
export const hasTerminal = (): boolean => Boolean(process.stdin.isTTY && process.stdout.isTTY) && isInForeground();

/** Whether output may use colour and move the cursor. */
export const isFancy = (): boolean =>
  Boolean(process.stdout.isTTY) && !process.env.NO_COLOR && process.env.TERM !== "dumb";

export const colors = (enabled = isFancy()): Colors => picocolors.createColors(enabled);

/** GitHub Actions takes such lines for commands, and an agent or a check may have written them. */
const inert = (text: string): string =>
  process.env.GITHUB_ACTIONS === "true" ? text.replace(/^\s*:(?=:)|#(?=#\[)/gm, "$&\u200b") : text;

export function write(text: string): void {
  process.stdout.write(inert(text));
}

export const print = (text = ""): void => write(`${text}\n`);

/** For warnings and errors, which may quote text from files and agents. */
export function complain(text: string): void {
  process.stderr.write(inert(`ralph: ${mask(plainText(text))}\n`));
}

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
