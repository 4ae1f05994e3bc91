// A journal is a file of events, one to a line, that is only ever added to. Each writer begins with a line that gives
// its format.
import type { JournalEntry } from "../core/record/run_event.ts";
import { withKeys } from "../core/tasks/box.ts";
import { parseJson } from "../core/text/json_text.ts";
import { CappedLog } from "../system/capped_log.ts";
import { readLastLines } from "../system/file_tail.ts";
import { readText } from "../system/files.ts";
import { newerFormatError, TASK_FORMAT } from "./state_file.ts";

export class JournalWriter {
  readonly log: CappedLog;
  /** False until a write has succeeded, and after one has failed: the file may then end in half a line. */
  private isAtLineStart = false;

  constructor(path: string) {
    this.log = new CappedLog(path);
  }

  append(entry: JournalEntry): void {
    const heading = this.isAtLineStart ? "" : `\n${JSON.stringify({ format_version: TASK_FORMAT })}\n`;
    this.isAtLineStart = false;
    this.log.append(`${heading}${JSON.stringify(entry)}\n`);
    this.isAtLineStart = true;
  }
}

/** Release 0.1.0 wrote two counted events as notices, and only the wording of a ticked box. Only Claude Code had allowances. */
function fromFormat1(stored: JournalEntry): JournalEntry {
  const entry = { ...stored, format: 1 };
  if (entry.type === "notice" && entry.label === "ROTATE") return { ...entry, type: "rotated", tokens: 0 };
  if (entry.type === "notice" && entry.label === "REJECTED") return { ...entry, type: "claim_rejected", reason: "" };
  if (entry.type === "allowance") return { ...entry, agent: "claude" };
  if (entry.type === "undone") return { ...entry, betweenRuns: true };
  if (entry.type !== "ticked") return entry;
  return { ...entry, boxes: withKeys(entry.boxes.map((box) => ({ ...box, status: "completed" }))) };
}

/** A line that a crash cut short is left out. */
function parseJournal(path: string, lines: string[]): JournalEntry[] {
  const entries: JournalEntry[] = [];
  let format = TASK_FORMAT;
  for (const line of lines) {
    const value = parseJson(line);
    if (!(value instanceof Object)) continue;
    if ("format_version" in value) format = Number(value.format_version);
    if (format > TASK_FORMAT) throw newerFormatError(path, format);
    if (!("type" in value && "at" in value)) continue;
    entries.push(format === 1 ? fromFormat1(value as JournalEntry) : value as JournalEntry);
  }
  return entries;
}

export const readJournalAt = (path: string): JournalEntry[] => parseJournal(path, (readText(path) ?? "").split("\n"));

/** Takes the same time however long the journal is. */
export const readJournalsEnd = (path: string, entries: number): JournalEntry[] =>
  parseJournal(path, readLastLines(path, entries));
