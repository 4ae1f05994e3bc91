// What the agent of a final box is told of the whole task.
import { type Box, isOpen, isTicked } from "../tasks/box.ts";
import { TITLE_LENGTH } from "../tasks/box_titles.ts";
import { finalBoxes } from "../tasks/select_box.ts";
import { listSome } from "../text/format.ts";
import { oneLine } from "../text/plain_text.ts";
import { type BoxStates, groundsOf, parkingOf, stateOf } from "./box_state.ts";

const MOST_FILES = 60;
const MOST_FUNCTIONS = 30;

export interface LastLook {
  files: string;
  notDone: string;
  untested: string;
}

function whyNotDone(states: BoxStates, box: Box): string {
  const parking = parkingOf(states, box);
  const stage = parking
    ? `parked: ${oneLine(parking.text, 200)}`
    : !isOpen(box)
    ? "skipped"
    : box.human
    ? "the user's"
    : "waits for another box";
  return stateOf(states, box).isUndone ? `the user undid its work; ${stage}` : stage;
}

function tellUntested(states: BoxStates, boxes: readonly Box[]): string {
  const coverages = boxes.flatMap((box) => groundsOf(states, box)?.coverage ?? []);
  const missed = coverages.flatMap(({ untested }) => untested.map(({ file, line, name }) => `${file}:${line} ${name}`));
  const unknown = new Set(coverages.flatMap(({ unknown }) => unknown ? `This may lack some, since ${unknown}.` : []));
  const none = coverages.length > 0 && missed.length === 0 && unknown.size === 0 ? "None: the tests run them all." : "";
  return [listSome([...new Set(missed)], MOST_FUNCTIONS), ...unknown, none].filter(Boolean).join("\n");
}

export function lastLookAt(states: BoxStates, boxes: readonly Box[]): LastLook {
  const finals = finalBoxes(boxes);
  const notDone = boxes.filter((box) => !isTicked(box) && !finals.includes(box));
  return {
    files: listSome([...new Set(boxes.flatMap((box) => stateOf(states, box).files))].sort(), MOST_FILES),
    notDone: notDone.map((box) => `- ${oneLine(box.description, TITLE_LENGTH)} (${whyNotDone(states, box)})`).join(
      "\n",
    ),
    untested: tellUntested(states, boxes),
  };
}

/** Where HEAD was before the first work that stands. Returns undefined where the record has none. */
export function startOfWork(states: BoxStates, boxes: readonly Box[]): string | undefined {
  const spans = boxes.flatMap((box) => stateOf(states, box).spans);
  return spans.sort((a, b) => a.iteration - b.iteration).at(0)?.base;
}
