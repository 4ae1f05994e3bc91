import { type Box, isOpen, isTicked } from "./box.ts";
import { pairBoxes } from "./box_pairing.ts";
import { parseTaskFile, withMarks } from "./task_file.ts";

/** Gives `bytes` the ticks that were made or cleared between `before` and `after`, which git would take for conflicts. */
export function withSameTicks(name: string, bytes: Uint8Array, before: Uint8Array, after: Uint8Array): Uint8Array {
  const boxesIn = (version: Uint8Array): Box[] => parseTaskFile(name, version).boxes;
  const old = boxesIn(before);
  const later = pairBoxes(old, boxesIn(after)).pairs;
  let marked = bytes;
  for (const ticked of [true, false]) {
    const here = pairBoxes(old, boxesIn(marked)).pairs;
    const changed = [...later].filter(([was, now]) => isTicked(was) !== ticked && isTicked(now) === ticked);
    const boxes = changed.flatMap(([was]) => here.get(was) ?? []).filter(ticked ? isOpen : isTicked);
    marked = withMarks(name, marked, boxes, ticked);
  }
  return marked;
}
