import { type Box, isOpen, isTicked, keysOf, tally } from "./box.ts";
import { ancestorsOf, type BoxNode, boxTree, byId, holds } from "./box_tree.ts";

export type IsParked = (box: Box) => boolean;

/** The boxes that are nested in `box`. */
export function partsOf(box: Box, boxes: readonly Box[], index = boxes.indexOf(box)): Box[] {
  let end = index + 1;
  while (end < boxes.length && boxes[end].depth > box.depth) end++;
  return boxes.slice(index + 1, end);
}

/** What one agent is given, where a box has others nested in it. */
const UNITS = {
  /** An open box, with its parts. */
  box: ({ box }: BoxNode): boolean => isOpen(box),
  /** One box alone, and so after the parts that it rests on. */
  part: ({ box, index, end }: BoxNode, nodes: BoxNode[]): boolean =>
    isOpen(box) && nodes.slice(index + 1, end).every(({ isDone }) => isDone),
  /** A top-level box, for as long as it or a part of it is open. */
  family: ({ parent, isDone }: BoxNode): boolean => !parent && !isDone,
};

export type Unit = keyof typeof UNITS;

/** The units that are still to be worked on, whether or not they could start now. */
export function openBoxes(boxes: readonly Box[], unit: Unit = "box"): Box[] {
  return boxTree(boxes).filter((node, _index, nodes) => UNITS[unit](node, nodes)).map(({ box }) => box);
}

/**
 * The units that nothing holds back, in order: nothing in one is for a person or parked, and all that it needs is done.
 * Where a part holds its parent back, the other parts go alone.
 */
export function freeBoxes(boxes: readonly Box[], isParked: IsParked = () => false, unit: Unit = "box"): Box[] {
  const nodes = boxTree(boxes);
  const named = byId(nodes);
  const phase = boxes.find((box) => isOpen(box) && !box.final && box.phase !== undefined)?.phase ?? Infinity;
  const holdsBack = ({ box }: BoxNode, within: BoxNode): boolean => {
    const isMet = (need: BoxNode | undefined): boolean => need !== undefined && (need.isDone || holds(within, need));
    const isEarly = !box.final && (box.phase ?? phase) > phase;
    return isParked(box) ||
      (isOpen(box) && (box.human === true || isEarly || !(box.needs ?? []).every((id) => isMet(named.get(id)))));
  };
  const ready: BoxNode[] = [];
  for (const node of nodes) {
    if (!UNITS[unit](node, nodes) || (ready.length > 0 && holds(ready.at(-1)!, node))) continue;
    const isHeld = ancestorsOf(node).some((above) => holdsBack(above, above)) ||
      nodes.slice(node.index, node.end).some((part) => !part.isDone && holdsBack(part, node));
    if (!isHeld) ready.push(node);
  }
  return ready.map(({ box }) => box);
}

/** The final boxes, with their parts. */
export const finalBoxes = (boxes: readonly Box[]): Box[] =>
  boxes.flatMap((box, index) => box.final ? [box, ...partsOf(box, boxes, index)] : []);

/** A final box goes once no other is `free`, unless all the work that it would look at is still waiting. */
export function withFinalLast(free: Box[], boxes: readonly Box[]): Box[] {
  const finals = new Set(finalBoxes(boxes));
  const others = free.filter((box) => !finals.has(box));
  const { done, open } = tally(boxes.filter((box) => !finals.has(box) && !box.human));
  return others.length > 0 || (done === 0 && open > 0) ? others : free;
}

/** The ticked final boxes that have to look again, now that the `changed` boxes are done or undone. */
export function outdatedBy(changed: readonly Box[], boxes: readonly Box[]): Box[] {
  const finals = finalBoxes(boxes);
  const keys = keysOf(finals);
  return changed.length === 0 || changed.some(({ key }) => keys.includes(key)) ? [] : finals.filter(isTicked);
}

/** The units that an agent could start on now, in order. */
export const selectBoxes = (boxes: readonly Box[], isParked?: IsParked, unit?: Unit): Box[] =>
  withFinalLast(freeBoxes(boxes, isParked, unit), boxes);

export const selectBox = (boxes: readonly Box[], isParked?: IsParked): Box | undefined =>
  selectBoxes(boxes, isParked)[0];
