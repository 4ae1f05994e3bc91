import { type Box, boxId, isOpen, tally } from "../tasks/box.ts";
import { plural } from "../text/format.ts";
import { oneLine, shellQuote } from "../text/plain_text.ts";
import { type BoxStates, type Parking, parkingOf, waitingOn } from "./box_state.ts";
import type { CheckResult } from "./outcome.ts";
import { type Stop, stop, type StopReason } from "./stop.ts";

/** With so many parked and no progress between, the cause is not in the boxes. */
const MOST_PARKED_IN_A_ROW = 3;

/** The stops that say something of one box, and nothing of the next. The most telling is first. */
const OF_ONE_BOX: StopReason[] = ["needs_person", "jobs_failed", "gutter", "stagnation_detected", "completion_signals"];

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
  const reasons = boxes.filter(isOpen).flatMap((box) => parkingOf(states, box)?.reason ?? []);
  const { parked, questions, yours } = waitingOn(boxes, states);
  const blocked = reasons.filter((reason) => reason === "needs_person").length;
  const [forYou, stuck] = [blocked + yours.length, reasons.length - blocked];
  const waiting = open - forYou - stuck;
  const counts = [
    `${done} of ${total} done`,
    check && `\`${check.command}\` ${check.passed ? "passes" : "fails"}`,
    forYou > 0 && plural(forYou, "needs you", "need you"),
    stuck > 0 && plural(stuck, "is stuck", "are stuck"),
    waiting > 0 && plural(waiting, "waits", "wait"),
  ].filter(Boolean).join(", ");

  const reason = OF_ONE_BOX.find((one) => reasons.includes(one)) ?? "needs_person";
  const only = parked.length === 1 ? ` ${parked[0]}: ${oneLine(questions[0].text, 600)}` : "";
  const question = boxes.find((box) => isOpen(box) && box.isQuestion);
  const next = parked.length > 0
    ? `Answer with \`ralph answer ${shellQuote(parked[0])} TEXT\`, or skip it with \`ralph task skip ${
      shellQuote(parked[0])
    }${taskFlag}\``
    : question
    ? `Answer with \`ralph answer ${shellQuote(boxId(question))} TEXT\``
    : yours.length > 0
    ? `Do your boxes, and tick each, as with \`ralph task complete ${shellQuote(yours[0].id)}${taskFlag}\``
    : "See what the open boxes need";
  const own = reason !== "needs_person" && last?.reason === reason ? `${last.advice} ` : "";
  const headline = parked.length === 0 ? { headline: "The rest is up to you" } : {};
  return stop(reason, `${counts}.${only}`, { advice: `${own}${next}. Then \`ralph resume\`.`, ...headline });
}
