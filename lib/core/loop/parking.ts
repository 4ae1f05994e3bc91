import { type Box, isOpen, quoteTitle, stableId, tally } from "../tasks/box.ts";
import { plural } from "../text/format.ts";
import { oneLine, shellQuote } from "../text/plain_text.ts";
import { type BoxStates, countNeeding, type Parking, parkingOf, waitingOn } from "./box_state.ts";
import type { CheckResult } from "./outcome.ts";
import { type Stop, stop, type StopReason } from "./stop.ts";

/** With so many parked and no progress between, the cause is not in the boxes. */
const MOST_PARKED_IN_A_ROW = 3;

/** The stops that say something of one box, and nothing of the next. The most telling is first. */
export const OF_ONE_BOX: StopReason[] = [
  "needs_person",
  "jobs_failed",
  "gutter",
  "stagnation_detected",
  "completion_signals",
];

/** The stop that a box is parked with, if `end` is of that kind. To run out of attempts is. */
export function parkingFor(end: Stop): Stop | undefined {
  if (end.reason === "max_iterations" && end.scope === "job") return stop("jobs_failed", "it is out of attempts.");
  return OF_ONE_BOX.includes(end.reason) ? end : undefined;
}

/** Ends a run in which so many boxes were parked `inARow` that the next would be too. */
export function tooManyParked(inARow: readonly Parking[]): Stop | undefined {
  const last = inARow.at(-1);
  if (!last || inARow.length < MOST_PARKED_IN_A_ROW) return undefined;
  const reason = last.reason === "jobs_failed" ? "stagnation_detected" : last.reason;
  const detail = `${MOST_PARKED_IN_A_ROW} boxes in a row were parked, with no progress between. The last: ${last.text}`;
  return stop(reason, detail);
}

interface LastFacts {
  check?: CheckResult;
  /** What the latest box was parked with. */
  last?: Stop;
  /** What a `ralph task` command needs to find the file. */
  taskFlag: string;
}

/** How a run ends when no open box can be given to an agent. */
export function nothingReady(boxes: readonly Box[], states: BoxStates, { check, last, taskFlag }: LastFacts): Stop {
  const { done, total, open } = tally(boxes);
  const parked = boxes.filter(isOpen).flatMap((box) => {
    const parking = parkingOf(states, box);
    return parking ? { box, ...parking } : [];
  });
  const yours = boxes.filter((box) => isOpen(box) && box.human);
  const waiting = open - parked.length - yours.length;
  const needing = countNeeding(waitingOn(boxes, states));
  const counts = [
    `${done} of ${total} done`,
    check && `\`${check.command}\` ${check.passed ? "passes" : "fails"}`,
    needing > 0 && plural(needing, "needs you", "need you"),
    waiting > 0 && plural(waiting, "waits", "wait"),
  ].filter(Boolean).join(", ");

  const reason = OF_ONE_BOX.find((one) => parked.some(({ reason }) => reason === one)) ?? "needs_person";
  const only = parked.length === 1 ? ` ${quoteTitle(parked[0].box)}: ${oneLine(parked[0].text, 600)}` : "";
  const own = reason !== "needs_person" && last?.reason === reason ? `${last.advice} ` : "";
  const next = firstStep(parked.at(0)?.box, yours.find(({ isQuestion }) => isQuestion) ?? yours.at(0), taskFlag);
  const headline = parked.length === 0 ? { headline: "The rest is up to you" } : {};
  return stop(reason, `${counts}.${only}`, { advice: `${own}${next}. Then \`ralph resume\`.`, ...headline });
}

function firstStep(parked: Box | undefined, yours: Box | undefined, taskFlag: string): string {
  if (parked) {
    const id = shellQuote(stableId(parked));
    return `Answer with \`ralph answer ${id} "..."\`, or skip it with \`ralph task skip ${id}${taskFlag}\``;
  }
  if (!yours) return "See what the open boxes need";
  if (yours.isQuestion) return `Answer with \`ralph answer ${shellQuote(stableId(yours))} "..."\``;
  return `Do your boxes, and tick each, as with \`ralph task complete ${shellQuote(stableId(yours))}${taskFlag}\``;
}
