import { type Box, isOpen } from "./box.ts";

/** A box among the others: those nested in it are `boxes[index + 1]` up to `end`. */
export interface BoxNode {
  box: Box;
  index: number;
  end: number;
  parent?: BoxNode;
  /** Neither it nor any part of it is open. */
  isDone: boolean;
}

export function boxTree(boxes: readonly Box[]): BoxNode[] {
  const nodes: BoxNode[] = [];
  for (const [index, box] of boxes.entries()) {
    let parent = nodes.at(-1);
    while (parent && parent.box.depth >= box.depth) parent = parent.parent;
    const node: BoxNode = { box, index, end: index + 1, parent, isDone: true };
    for (let above: BoxNode | undefined = node; above; above = above.parent) {
      above.end = index + 1;
      above.isDone &&= !isOpen(box);
    }
    nodes.push(node);
  }
  return nodes;
}

export const holds = (whole: BoxNode, { index }: BoxNode): boolean => index >= whole.index && index < whole.end;

export const ancestorsOf = ({ parent }: BoxNode): BoxNode[] => parent ? [parent, ...ancestorsOf(parent)] : [];

export const byId = (nodes: readonly BoxNode[]): Map<string, BoxNode> =>
  new Map(nodes.toReversed().flatMap((node) => node.box.id === undefined ? [] : [[node.box.id, node]]));

/** A box with those that it is nested in, and those that are nested in it. */
export function familyOf({ key }: Box, boxes: readonly Box[]): Box[] {
  const nodes = boxTree(boxes);
  const own = nodes.find(({ box }) => box.key === key);
  return nodes.filter((node) => own && (holds(node, own) || holds(own, node))).map(({ box }) => box);
}
