import process from "node:process";
import picocolors from "picocolors";
import { plainText } from "../core/text/plain_text.ts";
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
