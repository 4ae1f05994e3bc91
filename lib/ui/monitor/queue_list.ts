import { isUnderWay, type QueueItem } from "../../core/record/queue_status.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { howToAnswer, howToOpen, howToTick, itemTitle, STATE_CELLS, STATE_TONES, stateWord } from "../queue/wording.ts";
import { fit, gap, type Line, widthOf } from "./line.ts";

const LEAST_TITLE_CELLS = 12;

function hintFor(item: QueueItem): string {
  const [question] = item.questions;
  if (question) return howToAnswer(item, question.id);
  if (item.yours.length > 0) return howToTick(item, item.yours[0].id);
  return (item.state === "skipped" ? item.detail : howToOpen(item)) ?? item.detail;
}

/** The title gives way to the hint, which is of no use when it is cut. */
export function queueRow(item: QueueItem, cells: number): Line {
  const state: Line = [[`${stateWord(item).padEnd(STATE_CELLS)} `, STATE_TONES[item.state]]];
  const hint: Line = [[oneLine(hintFor(item), 500), "dim"]];
  const room = cells - widthOf(state) - 1;
  const titleCells = Math.max(LEAST_TITLE_CELLS, Math.min(Math.floor(room / 3), room - widthOf(hint)));
  return [...state, ...fit([[itemTitle(item)]], titleCells), gap(1), ...hint];
}

export const currentItem = (items: readonly QueueItem[]): number => Math.max(0, items.findLastIndex(isUnderWay));
