import type { QueueItem, QueueStatus } from "../../core/record/queue_status.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { hanging } from "../layout.ts";
import { type Colors, colors } from "../terminal.ts";
import {
  howToAnswer,
  howToOpen,
  howToTick,
  itemTitle,
  queueSummary,
  STATE_CELLS,
  STATE_TONES,
  stateWord,
} from "./wording.ts";

const MARGIN = STATE_CELLS + 4;

/** An address or a command is never wrapped, so that it can be copied. */
function itemLines(item: QueueItem, paint: Colors): string[] {
  const { state, detail, questions, yours } = item;
  const prose = (text: string): string => hanging(oneLine(text, 1000), MARGIN);
  const open = howToOpen(item);
  const below = [
    ...detail ? [prose(detail)] : [],
    ...questions.flatMap(({ id, text }) => [
      paint.yellow(prose(`${id}: ${text}`)),
      `${paint.dim("To answer:")} ${howToAnswer(item, id)}`,
    ]),
    ...yours.flatMap(({ id, text }) => [
      paint.yellow(prose(`${id} is yours: ${text}`)),
      `${paint.dim("To tick it:")} ${howToTick(item, id)}`,
    ]),
    ...item.run_id && !item.pr_url ? [`${paint.dim("Branch:")} ${oneLine(item.branch)}`] : [],
    ...open ? [`${paint.dim("To open:")} ${open}`] : [],
  ];
  return [
    `  ${paint[STATE_TONES[state]](stateWord(item).padEnd(STATE_CELLS))}  ${hanging(itemTitle(item), MARGIN)}`,
    ...below.map((line) => " ".repeat(MARGIN) + line),
  ];
}

/** The queue for a terminal. Its last line says how it stands as a whole. */
export function renderQueue(queue: QueueStatus, paint = colors()): string {
  const lines = queue.items.flatMap((item) => itemLines(item, paint));
  return [paint.bold("Queue"), ...lines, "", paint.bold(hanging(queueSummary(queue), 0))].join("\n");
}
