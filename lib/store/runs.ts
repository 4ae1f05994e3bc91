import { randomBytes } from "node:crypto";
import { join } from "node:path";
import type { JournalEntry } from "../core/record/run_event.ts";
import { withKeys } from "../core/tasks/box.ts";
import { isoTime } from "../core/text/format.ts";
import { parseJson } from "../core/text/json_text.ts";
import { listFolder, readText, remove } from "../system/files.ts";
import { RUNS } from "./paths.ts";

export const JOURNAL = "journal.jsonl";
export const REPORT = "report.json";

const RUNS_KEPT = 20;
const RUNS_WITH_STREAMS = 3;

/** Ids sort by the time of their making. */
export function newRunId(now: number): string {
  const [date, time] = isoTime(now).replace(/[-:.Z]/g, "").split("T");
  return `${date}-${time}${randomBytes(1).toString("hex")}`;
}

export const runFile = (dir: string, id: string, name: string): string => join(dir, RUNS, id, name);

export const listRuns = (dir: string): string[] =>
  listFolder(join(dir, RUNS)).filter((name) => /^\d{8}-\w+$/.test(name));

/** Release 0.1.0 wrote two counted events as notices, and only the wording of a ticked box. */
function upToDate(entry: JournalEntry): JournalEntry {
  if (entry.type === "notice" && entry.label === "ROTATE") return { ...entry, type: "rotated", tokens: 0 };
  if (entry.type === "notice" && entry.label === "REJECTED") return { ...entry, type: "claim_rejected", reason: "" };
  if (entry.type !== "ticked") return entry;
  return { ...entry, boxes: withKeys(entry.boxes.map((box) => ({ ...box, status: "completed" }))) };
}

/** A line that a crash cut short is left out. */
export function readJournalAt(path: string): JournalEntry[] {
  const entries = (readText(path) ?? "").split("\n").map(parseJson);
  return entries.filter((entry): entry is JournalEntry => entry instanceof Object && "type" in entry && "at" in entry)
    .map(upToDate);
}

export const readJournal = (dir: string, id: string): JournalEntry[] => readJournalAt(runFile(dir, id, JOURNAL));

/** Makes room for a new run. Raw streams and the output of checks are the bulk, so they go first. */
export function pruneRuns(dir: string): void {
  for (const [age, id] of listRuns(dir).reverse().entries()) {
    const folder = join(dir, RUNS, id);
    if (age + 1 >= RUNS_KEPT) remove(folder);
    else if (age + 1 >= RUNS_WITH_STREAMS) {
      for (const name of listFolder(folder)) if (/^(stream|check)/.test(name)) remove(join(folder, name));
    }
  }
}
