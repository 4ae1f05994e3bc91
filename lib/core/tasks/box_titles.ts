import { plural } from "../text/format.ts";
import { oneLine } from "../text/plain_text.ts";
import { type Box, type BoxStatus, keysOf } from "./box.ts";
import { isDecision } from "./decisions.ts";
import { partsOf } from "./select_box.ts";

export const TITLE_LENGTH = 100;
const MOST_TITLES = 16;
const MARKS: Record<BoxStatus, string> = { pending: " ", completed: "x", skipped: "-" };

const titleOf = ({ status, description, human }: Box): string =>
  `- [${MARKS[status]}] ${oneLine(description, TITLE_LENGTH)}${human ? " (the user's)" : ""}`;

/** A line for each of the boxes that are nearest to the `given` ones, and no deeper. Decisions are told elsewhere. */
export function titlesAround(given: readonly Box[], boxes: readonly Box[]): string {
  const keys = new Set(keysOf(given));
  const own = new Set(boxes.filter(({ key }) => keys.has(key)).flatMap((box) => [box, ...partsOf(box, boxes)]));
  const [first] = own;
  const others = boxes.filter((box) => !own.has(box) && box.depth <= (first?.depth ?? 0) && !isDecision(box));
  const above = others.filter(({ line }) => line < (first?.line ?? 0)).length;
  const start = Math.max(0, Math.min(above - MOST_TITLES / 2, others.length - MOST_TITLES));
  const shown = others.slice(start, start + MOST_TITLES);
  const more = (count: number): string[] => count > 0 ? [`(${plural(count, "more box", "more boxes")})`] : [];
  return [...more(start), ...shown.map(titleOf), ...more(others.length - start - shown.length)].join("\n");
}
