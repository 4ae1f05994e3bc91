import { errorSignature } from "../checks/error_signature.ts";
import { MINUTE } from "../text/duration.ts";
import { oneLine } from "../text/plain_text.ts";

const FAILURES = 3;
const REWRITES = 5;
const REWRITE_WINDOW = 10 * MINUTE;
const MOST_TRACKED = 500;

function track<Value>(map: Map<string, Value>, key: string, value: Value): void {
  if (map.size >= MOST_TRACKED && !map.has(key)) map.delete(map.keys().next().value!);
  map.set(key, value);
}

/** Spots an agent that goes round in circles within one iteration. Each method returns the finding, once. */
export class GutterWatch {
  private readonly failures = new Map<string, { signature: string; count: number }>();
  private readonly rewrites = new Map<string, number[]>();

  ran(fullCommand: string, exitCode: number, output: string): string | undefined {
    const command = fullCommand.slice(0, 2000);
    if (exitCode === 0) {
      this.failures.delete(command);
      return undefined;
    }
    const signature = errorSignature(output);
    const last = this.failures.get(command);
    const count = last?.signature === signature ? last.count + 1 : 1;
    track(this.failures, command, { signature, count });
    return count === FAILURES ? `\`${oneLine(command)}\` failed ${FAILURES} times with the same error` : undefined;
  }

  rewrote(path: string, now: number): string | undefined {
    const recent = (this.rewrites.get(path) ?? []).filter((at) => now - at < REWRITE_WINDOW).slice(-REWRITES);
    track(this.rewrites, path, [...recent, now]);
    return recent.length + 1 === REWRITES
      ? `${oneLine(path)} was rewritten ${REWRITES} times in 10 minutes`
      : undefined;
  }
}
