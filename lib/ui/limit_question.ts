import { PATIENCE } from "../core/record/run_event.ts";
import { formatDuration } from "../core/text/duration.ts";
import { formatClock } from "../core/text/format.ts";
import { oneLine } from "../core/text/plain_text.ts";
import { readLine } from "./read_line.ts";
import { colors, print } from "./terminal.ts";

/** Asks whether to wait for a usage limit. With no answer in time, it is a no. */
export async function askToWait(message: string, until: number, signal: AbortSignal): Promise<boolean> {
  print(`\n${colors().yellow(oneLine(message))}`);
  print(`  1  wait ${formatDuration(until - Date.now())}, until ${formatClock(until)}, then go on`);
  print("  2  exit");
  const givenUp = AbortSignal.any([signal, AbortSignal.timeout(PATIENCE)]);
  while (true) {
    const answer = await readLine(`Type 1 or 2 and Enter (2 after ${formatDuration(PATIENCE)}): `, givenUp);
    if (answer === undefined) print();
    if (answer === undefined || answer === "1" || answer === "2") return answer === "1";
  }
}
