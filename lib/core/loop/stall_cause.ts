import { refusalAdvice } from "../checks/refused_write.ts";
import type { LoopCounters } from "./counters.ts";
import type { Outcome } from "./outcome.ts";
import type { Stop, StopReason } from "./stop.ts";

const STALLS: StopReason[] = ["stagnation_detected", "max_iterations", "completion_signals", "gutter"];

/** A tool that is denied time after time is the likely cause of a stall. */
function namingDenial(end: Stop, { denial }: Outcome, { denials }: LoopCounters): Stop {
  if (!denial || denials < 2 || !STALLS.includes(end.reason)) return end;
  const detail = `${end.detail} ${denial.tool} was denied in the last ${denials} iterations: ${denial.call}.`;
  return { ...end, detail, advice: [denial.fix, end.advice].filter(Boolean).join(" ") };
}

/** Adds to a stop what may have kept the agent from working, and what would allow that. */
export function namingCause(end: Stop, outcome: Outcome, counters: LoopCounters): Stop {
  const advice = refusalAdvice(outcome.check ?? {}) ?? refusalAdvice(outcome);
  if (!advice || ![...STALLS, "needs_person"].includes(end.reason)) return namingDenial(end, outcome, counters);
  return { ...end, detail: `${end.detail.replace(/(?<![.?!])$/, ".")} ${advice}` };
}
