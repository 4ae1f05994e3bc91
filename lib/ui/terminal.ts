import process from "node:process";
import picocolors from "picocolors";
import { plainText } from "../core/plain_text.ts";
import { atExit } from "../system/at_exit.ts";
import { isInForeground } from "../system/process_table.ts";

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

export function print(text = ""): void {
  process.stdout.write(`${text}\n`);
}

/** For warnings and errors, which may quote text from files and agents. */
export function complain(text: string): void {
  process.stderr.write(`ralph: ${plainText(text)}\n`);
}

/** Rows of a name and a value, with the values lined up. */
export function table(rows: (readonly [string, string])[], paint = colors()): string {
  const width = Math.max(...rows.map(([name]) => name.length));
  const hang = `\n${" ".repeat(width + 4)}`;
  return rows.map(([name, value]) => `  ${paint.dim(name.padEnd(width))}  ${value.replaceAll("\n", hang)}`).join("\n");
}
