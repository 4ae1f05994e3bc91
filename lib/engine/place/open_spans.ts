import type { Span } from "../../core/loop/proof.ts";
import type { OpenSpan } from "../../core/record/box_event.ts";
import { type Box, isTicked } from "../../core/tasks/box.ts";
import { familyOf } from "../../core/tasks/box_tree.ts";
import type { Workspace } from "../workspace/workspace.ts";

function openSpansAbout({ record, boxes: plan }: Workspace, boxes: Box[]): OpenSpan[] {
  const keys = new Set(boxes.flatMap((box) => familyOf(box, plan)).map(({ key }) => key));
  return record.state.spans.filter((span) => span.boxes.length === 0 || span.boxes.some((key) => keys.has(key)));
}

/** The unjudged changes that were made for these boxes, their parents or their parts, or for no box. */
export const openSpansOf = (workspace: Workspace, boxes: Box[]): Span[] =>
  openSpansAbout(workspace, boxes).map(({ boxes: _boxes, hidden: _hidden, ...span }) => span);

/** Whether work was done for the box that its open spans do not show. */
export function hasOtherWork(workspace: Workspace, box: Box): boolean {
  const family = familyOf(box, workspace.boxes).filter((relative) => relative.key === box.key || !isTicked(relative));
  return family.some((relative) => workspace.record.of(relative).hasSharedWork) ||
    openSpansAbout(workspace, [box]).some(({ hidden }) => hidden);
}
