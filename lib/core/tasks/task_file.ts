import { basename } from "node:path";
import { lineAt } from "../text/problem.ts";
import { decodeText, editText } from "../text/text_file.ts";
import { UserError } from "../user_error.ts";
import { type Box, withKeys } from "./box.ts";
import { type DataFormat, DataPlan } from "./data_tasks.ts";
import { refuseIfForeign } from "./foreign_plans.ts";
import { adaptToDialect } from "./markdown_dialects.ts";
import { markdownMarkEdit, parseMarkdownTasks } from "./markdown_tasks.ts";
import type { TaskFile } from "./parsed_tasks.ts";

export const NO_TASK_FILE: TaskFile = { boxes: [], frontMatter: {}, warnings: [] };

const MAX_MEGABYTES = 10;

/** The refusal of a file of this many bytes, if it is too large to read. */
export function refuseIfLarge(size: number): TaskFile | undefined {
  const message = `the file is larger than ${MAX_MEGABYTES} MB. Move notes and logs to other files`;
  return size > MAX_MEGABYTES * 1024 * 1024 ? { ...NO_TASK_FILE, refusal: { line: 1, message } } : undefined;
}

/** `path` tells the format. After a plan with tags, `#TAG` names the one that the user has chosen. */
export function dataFormatOf(path: string): DataFormat | undefined {
  const [, extension, tag] = /\.(json|ya?ml)(?:#([^/]*))?$/i.exec(path) ?? [];
  return extension ? { format: /json/i.test(extension) ? "JSON" : "YAML", tag } : undefined;
}

function parseText(path: string, text: string): TaskFile {
  const format = dataFormatOf(path);
  if (format) return new DataPlan(text, format).file;
  const file = parseMarkdownTasks(text);
  adaptToDialect(path, text, file);
  const foreign = refuseIfForeign(path, text, file);
  return foreign ? { ...file, refusal: foreign } : file;
}

/** Never throws. */
export function parseTaskFile(path: string, bytes: Uint8Array): TaskFile {
  const refused = refuseIfLarge(bytes.length);
  if (refused) return refused;
  const text = decodeText(bytes);
  const file = parseText(path, text);
  if (file.boxes.length > 0 || !text.includes("\0")) return { ...file, boxes: withKeys(file.boxes) };
  const message = "this is not a text file. Save it as plain text in UTF-8";
  return { ...file, refusal: { line: lineAt(text, text.indexOf("\0")), message } };
}

/** Ticks or clears a box that was parsed from these bytes. Only the mark changes. */
export function setMark(path: string, bytes: Uint8Array, box: Box, done: boolean): Uint8Array {
  const [text, format] = [decodeText(bytes), dataFormatOf(path)];
  const edit = format
    ? new DataPlan(text, format).markEdit(box, done ? "completed" : "pending")
    : markdownMarkEdit(text, box, done);
  if (!edit) {
    throw new UserError(`${basename(path)} has no box on line ${box.line}. Run \`ralph task list\` for the ids.`);
  }
  return editText(bytes, edit);
}

/** `boxes` are as `bytes` have them. */
export function withMarks(name: string, bytes: Uint8Array, boxes: readonly Box[], ticked: boolean): Uint8Array {
  // From the last box up, since a tick in prd.json may add a line.
  const lastFirst = boxes.toSorted((a, b) => b.line - a.line);
  return lastFirst.reduce((marked, box) => setMark(name, marked, box, ticked), bytes);
}
