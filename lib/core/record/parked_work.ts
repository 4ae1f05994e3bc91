import { type Box, boxId, isOpen } from "../tasks/box.ts";
import type { TakenOut } from "./box_event.ts";
import type { JournalEntry } from "./run_event.ts";

/** What has become of the work of the boxes that are still open, by their ids of today. */
export function parkedWork(
  journal: readonly JournalEntry[],
  boxes: readonly Box[],
): { taken_out: TakenOut[]; left_in_place: { id: string; files: string[] }[] } {
  const openIds = new Map(boxes.filter(isOpen).map((box) => [box.key, boxId(box)]));
  let takenOut: TakenOut[] = [];
  const left = new Map<string, string[]>();
  for (const entry of journal) {
    if (entry.type !== "taken_out" && entry.type !== "brought_back" && entry.type !== "put_away") continue;
    // Format 1 has no key, no reason and no command for each file.
    const id = entry.key ? openIds.get(entry.key) : openIds.values().find((id) => id === entry.id);
    if (id === undefined) continue;
    if (entry.type === "taken_out") {
      const { reason = "broke_check", files, command, restore = [] } = entry;
      takenOut.push({ id, reason, files, command, restore });
    } else if (entry.type === "brought_back") {
      takenOut = takenOut.filter((work) => work.id !== id || work.reason !== "parked");
    } else left.set(id, entry.left);
  }
  const leftInPlace = [...left].filter(([, files]) => files.length > 0).map(([id, files]) => ({ id, files }));
  return { taken_out: takenOut, left_in_place: leftInPlace };
}
