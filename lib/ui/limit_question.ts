import type { LimitQuestion } from "../core/loop/limit_question.ts";
import { PATIENCE } from "../core/record/run_event.ts";
import { formatDuration } from "../core/text/duration.ts";
import { formatClock } from "../core/text/format.ts";
import { oneLine } from "../core/text/plain_text.ts";
import { readLine } from "./read_line.ts";
import { colors, print } from "./terminal.ts";

/** Asks whether to wait for a usage limit. Returns undefined if no answer comes in time. */
export async function askToWait(
  { message, until, waitsByDefault }: LimitQuestion,
  signal: AbortSignal,
): Promise<boolean | undefined> {
  print(`\n${colors().yellow(oneLine(message))}`);
  print(`  1  wait ${formatDuration(until - Date.now())}, until ${formatClock(until)}, then go on`);
  print("  2  exit");
  const givenUp = AbortSignal.any([signal, AbortSignal.timeout(PATIENCE)]);
  const prompt = `Type 1 or 2 and Enter (${waitsByDefault ? 1 : 2} after ${formatDuration(PATIENCE)}): `;
  while (true) {
    const answer = await readLine(prompt, givenUp);
    if (answer === undefined) return void print();
    if (answer === "1" || answer === "2") return answer === "1";
  }
}
