import type { Problem } from "../text/problem.ts";
import { didYouMean } from "../text/suggest.ts";
import { type Box, boxId } from "./box.ts";
import { ancestorsOf, type BoxNode, boxTree, byId, holds } from "./box_tree.ts";

/** One circle among those that wait for each other. It walks with a list of its own, since a chain may be long. */
function findCycle(nodes: BoxNode[], waitsFor: (node: BoxNode) => BoxNode[]): BoxNode[] | undefined {
  const finished = new Set<BoxNode>();
  for (const start of nodes) {
    const path = finished.has(start) ? [] : [{ node: start, rest: waitsFor(start) }];
    const onPath = new Set([start]);
    while (path.length > 0) {
      const { node, rest } = path.at(-1)!;
      const next = rest.pop();
      if (!next) {
        finished.add(node);
        onPath.delete(path.pop()!.node);
      } else if (onPath.has(next)) {
        return path.slice(path.findIndex((step) => step.node === next)).map((step) => step.node);
      } else if (!finished.has(next)) {
        path.push({ node: next, rest: waitsFor(next) });
        onPath.add(next);
      }
    }
  }
  return undefined;
}

/** Why the boxes cannot be put in order: an id that two have or none has, or a cycle. */
export function orderProblem(boxes: readonly Box[]): Problem | undefined {
  const nodes = boxTree(boxes);
  const named = byId(nodes);
  for (const { box, box: { line, id, needs = [] } } of nodes) {
    const first = id === undefined ? box : named.get(id)!.box;
    if (first !== box) return { line, message: `the id "${id}" is taken by line ${first.line}. Give this box another` };
    const unknown = needs.find((need) => !named.has(need));
    if (unknown === undefined) continue;
    const hint = didYouMean(unknown, [...named.keys()]) || " Give that id to the box that it means";
    return { line, message: `this box needs "${unknown}", and no box has that id.${hint}` };
  }
  const needsOf = ({ box }: BoxNode): BoxNode[] => box.needs?.map((id) => named.get(id)!) ?? [];
  const parts = Map.groupBy(nodes, ({ parent }) => parent);
  const cycle = named.size > 0 && findCycle(nodes, (node) => [
    ...needsOf(node),
    ...parts.get(node) ?? [],
    ...ancestorsOf(node).flatMap((above) => needsOf(above).filter((need) => !holds(above, need))),
  ]);
  if (!cycle) return undefined;
  const names = [...cycle.slice(0, 10), cycle[0]].map(({ box }) => boxId(box)).join(" → ");
  const { line } = (cycle.find(({ box }) => box.needs) ?? cycle[0]).box;
  return { line, message: `these boxes wait for each other: ${names}. Take out one of their needs` };
}
