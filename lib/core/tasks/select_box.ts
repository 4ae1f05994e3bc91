import { type Box, isOpen } from "./box.ts";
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
 * The units that an agent could start on now, in order: nothing in one is for a person or parked, and all that it needs
 * is done. Where a part holds its parent back, the other parts go alone.
 */
export function selectBoxes(boxes: readonly Box[], isParked: IsParked = () => false, unit: Unit = "box"): Box[] {
  const nodes = boxTree(boxes);
  const named = byId(nodes);
  const phase = boxes.find((box) => isOpen(box) && box.phase !== undefined)?.phase ?? Infinity;
  const holdsBack = ({ box }: BoxNode, within: BoxNode): boolean => {
    const isMet = (need: BoxNode | undefined): boolean => need !== undefined && (need.isDone || holds(within, need));
    return isParked(box) ||
      (isOpen(box) &&
        (box.human === true || (box.phase ?? phase) > phase || !(box.needs ?? []).every((id) => isMet(named.get(id)))));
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

export const selectBox = (boxes: readonly Box[], isParked?: IsParked): Box | undefined =>
  selectBoxes(boxes, isParked)[0];
