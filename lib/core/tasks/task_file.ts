import { lineAt } from "../text/problem.ts";
import { decodeText, editText } from "../text/text_file.ts";
import { UserError } from "../user_error.ts";
import { type Box, withKeys } from "./box.ts";
import { refuseIfForeign } from "./foreign_plans.ts";
import { markdownMarkEdit, parseMarkdownTasks } from "./markdown_tasks.ts";
import type { TaskFile } from "./parsed_tasks.ts";
import { parsePrdTasks, prdMarkEdit } from "./prd_tasks.ts";

export const NO_TASK_FILE: TaskFile = { boxes: [], frontMatter: {}, warnings: [] };

const MAX_MEGABYTES = 10;

/** The refusal of a file of this many bytes, if it is too large to read. */
export function refuseIfLarge(size: number): TaskFile | undefined {
  const message = `the file is larger than ${MAX_MEGABYTES} MB. Move notes and logs to other files`;
  return size > MAX_MEGABYTES * 1024 * 1024 ? { ...NO_TASK_FILE, refusal: { line: 1, message } } : undefined;
}

/** Reads Markdown, or `prd.json` if the name ends in `.json`. Never throws. */
export function parseTaskFile(name: string, bytes: Uint8Array): TaskFile {
  const refused = refuseIfLarge(bytes.length);
  if (refused) return refused;
  const text = decodeText(bytes);
  const file = isJson(name) ? parsePrdTasks(text) : parseMarkdownTasks(text);
  const foreign = isJson(name) ? undefined : refuseIfForeign(name, text, file);
  if (foreign) file.refusal = foreign;
  if (file.boxes.length > 0 || !text.includes("\0")) return { ...file, boxes: withKeys(file.boxes) };
  const message = "this is not a text file. Save it as plain text in UTF-8";
  return { ...file, refusal: { line: lineAt(text, text.indexOf("\0")), message } };
}

/** Ticks or clears a box that was parsed from these bytes. Only the mark changes. */
export function setMark(name: string, bytes: Uint8Array, box: Box, done: boolean): Uint8Array {
  const text = decodeText(bytes);
  const edit = isJson(name) ? prdMarkEdit(text, box, done) : markdownMarkEdit(text, box, done);
  if (!edit) throw new UserError(`${name} has no box on line ${box.line}. Run \`ralph task list\` for the ids.`);
  return editText(bytes, edit);
}

export function isJson(name: string): boolean {
  return /\.json$/i.test(name);
}
