import process from "node:process";
import { createInterface } from "node:readline";

/** One typed line. Nothing when input ends or `signal` aborts. The terminal stays in its own mode, so Ctrl-C works. */
export function readLine(prompt: string, signal: AbortSignal): Promise<string | undefined> {
  if (signal.aborted) return Promise.resolve(undefined);
  process.stdout.write(prompt);
  const lines = createInterface({ input: process.stdin, terminal: false });
  const close = (): void => lines.close();
  signal.addEventListener("abort", close);
  return new Promise((resolve) => {
    lines.once("line", (line) => {
      resolve(line.trim());
      close();
    });
    lines.once("close", () => {
      signal.removeEventListener("abort", close);
      resolve(undefined);
    });
  });
}
