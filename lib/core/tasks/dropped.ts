import { type Box, isOpen } from "./box.ts";
import { compareBoxes, matchBoxes } from "./box_changes.ts";

/** An open box that an iteration made disappear. */
export interface Dropped {
  box: Box;
  /** It stands in the way of success. */
  blocks: boolean;
  /** An agent was told to restore it, had a whole iteration, and did not. */
  chanceUsed: boolean;
}

/** Those of `dropped` that have not come back. A box that was there all along cannot stand in for one. */
export function stillDropped(dropped: Dropped[], before: readonly Box[], after: readonly Box[]): Dropped[] {
  if (dropped.length === 0) return dropped;
  const counted = (box: Box): boolean => box.status !== "skipped";
  const survivors = new Set(matchBoxes(before.filter(counted), after.filter(counted)).values());
  const newcomers = after.filter((box) => counted(box) && !survivors.has(box));
  const missing = new Set(compareBoxes(dropped.map(({ box }) => box), newcomers).dropped);
  // A box that only lost its comments has been there all along.
  const isWhole = (box: Box): boolean =>
    after.some((now) => now.key === box.key && compareBoxes([box], [now]).dropped.length === 0);
  return dropped.filter(({ box }) => missing.has(box) && !isWhole(box));
}

/** Where drops are only reported, dropping the last open boxes still blocks: it is never a way to succeed. */
export function newlyDropped(boxes: Box[], remaining: readonly Box[], alwaysBlocks: boolean): Dropped[] {
  const blocks = alwaysBlocks || !remaining.some(isOpen);
  return boxes.map((box) => ({ box, blocks, chanceUsed: false }));
}

/**
 * Whether the user has written a new task: most of its boxes were never seen. Tasks often share one or two. After a
 * finished task, boxes that only read like its own are new too.
 */
export function isNewTask(before: readonly Box[], now: readonly Box[]): boolean {
  // Every plan of ralph's ends in the same final box, and a new one may have its questions answered already.
  const isTelling = (box: Box): boolean => !box.final && !box.isQuestion;
  const known = before.filter(isTelling);
  const current = now.filter(isTelling);
  const wordings = new Set(known.map(({ description }) => description));
  const shared = known.some(isOpen) || !current.every(isOpen)
    ? matchBoxes(known, current).size
    : current.filter(({ description }) => wordings.has(description)).length;
  return current.length > 0 && shared * 2 < current.length && shared * 2 <= known.length;
}

/** How far the boxes moved. One that is born ticked is only a line in a diary, and a new open one is planning. */
export function advance(before: Box[], after: Box[], ticked: Box[]): { closed: number; planned: boolean } {
  const [wasOpen, isOpenNow] = [before.filter(isOpen), after.filter(isOpen)];
  const openKeys = new Set(wasOpen.map(({ key }) => key));
  const closed = ticked.filter(({ key }) => openKeys.has(key)).length;
  return { closed, planned: after.length > before.length && isOpenNow.length > wasOpen.length };
}
