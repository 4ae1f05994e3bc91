// What `ralph doctor` says of the hours in which nobody is there.
import { formatDuration } from "../core/text/duration.ts";
import type { Settings } from "../store/settings_table.ts";
import { INHIBITOR, whyNotAwake } from "../system/awake.ts";
import { isCi } from "../system/ci.ts";

export function describeSleep(): { staysAwake: boolean; text: string } {
  const problem = whyNotAwake();
  return problem
    ? { staysAwake: false, text: `The machine may sleep during a run: ${problem}. Turn sleep off, if it has any.` }
    : { staysAwake: true, text: `${INHIBITOR.name} keeps the machine awake during a run; leave the lid open` };
}

function atLimit({ onLimit, retryFor }: Settings): string {
  if (onLimit === "wait") return "waits for the reset, however far off";
  if (onLimit === "exit") return "stops";
  if (isCi()) return "stops unless you answer, since CI is set";
  return `waits for a reset within ${formatDuration(retryFor)}, and stops for a later one, unless you answer`;
}

export function describeLimit(settings: Settings): string {
  const handOver = settings.fallback?.length ? "a fallback takes over; with none left, " : "";
  return `at a usage limit ${handOver}ralph ${atLimit(settings)}`;
}
