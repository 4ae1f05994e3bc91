import type { TakenOut } from "./box_event.ts";
import type { JournalEntry } from "./run_event.ts";

/** What has become of the work of the boxes that are still `open`, by their ids. */
export function parkedWork(
  journal: readonly JournalEntry[],
  open: ReadonlySet<string>,
): { taken_out: TakenOut[]; left_in_place: { id: string; files: string[] }[] } {
  let takenOut: TakenOut[] = [];
  const left = new Map<string, string[]>();
  for (const entry of journal) {
    if (entry.type === "taken_out" && open.has(entry.id)) {
      // Format 1 has neither a reason nor a command for each file.
      const { id, reason = "broke_check", files, command, restore = [] } = entry;
      takenOut.push({ id, reason, files, command, restore });
    } else if (entry.type === "brought_back") {
      takenOut = takenOut.filter(({ id, reason }) => id !== entry.id || reason !== "parked");
    } else if (entry.type === "put_away" && open.has(entry.id)) left.set(entry.id, entry.left);
  }
  const leftInPlace = [...left].filter(([, files]) => files.length > 0).map(([id, files]) => ({ id, files }));
  return { taken_out: takenOut, left_in_place: leftInPlace };
}
