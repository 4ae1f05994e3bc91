import { type Box, isOpen } from "./box.ts";

/** The boxes that are nested in `box`. */
export function partsOf(box: Box, boxes: readonly Box[], index = boxes.indexOf(box)): Box[] {
  let end = index + 1;
  while (end < boxes.length && boxes[end].depth > box.depth) end++;
  return boxes.slice(index + 1, end);
}

function partsFirst(boxes: readonly Box[]): Box[] {
  const ordered: Box[] = [];
  const parents: Box[] = [];
  for (const box of boxes) {
    while (parents.length > 0 && parents.at(-1)!.depth >= box.depth) ordered.push(parents.pop()!);
    parents.push(box);
  }
  return [...ordered, ...parents.reverse()];
}

/** What one agent is given, where a box has others nested in it. */
const UNITS = {
  /** The first open box, with its parts. */
  box: (boxes: readonly Box[]): Box[] => boxes.filter(isOpen),
  /** One box alone, and so after the parts that it rests on. */
  part: (boxes: readonly Box[]): Box[] => partsFirst(boxes).filter(isOpen),
  /** A top-level box, for as long as it or a part of it is open. */
  family: (boxes: readonly Box[]): Box[] =>
    boxes.filter((box, index) => box.depth === 0 && [box, ...partsOf(box, boxes, index)].some(isOpen)),
};

/** The boxes that are still to be worked on, in the order in which they are taken. */
export const selectBoxes = (boxes: readonly Box[], unit: keyof typeof UNITS = "box"): Box[] => UNITS[unit](boxes);

export const selectBox = (boxes: readonly Box[]): Box | undefined => selectBoxes(boxes)[0];
