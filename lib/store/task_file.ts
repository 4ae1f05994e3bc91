import { basename, join, relative } from "node:path";
import { type Box, boxId, type BoxStatus } from "../core/tasks/box.ts";
import type { TaskFile } from "../core/tasks/parsed_tasks.ts";
import { editPlan, type PlanEdit } from "../core/tasks/plan_edit.ts";
import { NO_TASK_FILE, parseTaskFile, refuseIfLarge, withMarks } from "../core/tasks/task_file.ts";
import { parseJson } from "../core/text/json_text.ts";
import { oneLine } from "../core/text/plain_text.ts";
import type { Problem } from "../core/text/problem.ts";
import { UserError } from "../core/user_error.ts";
import { readBytes, readText, statOf, writeAtomic } from "../system/files.ts";
import { TASKS_MTIME, TASKS_YAML } from "./paths.ts";
import { FORMAT_VERSION } from "./state_file.ts";

/** The last parse of each file, by content: a time stamp would miss an edit within the same second. */
const parsed = new Map<string, { bytes: Uint8Array; file: TaskFile }>();

/** The path as the parser takes it: with the tag that Taskmaster has been set to, where the file is one of its. */
export function withTag(path: string): string {
  const state = path.endsWith("/.taskmaster/tasks/tasks.json") &&
    parseJson(readText(join(path, "../../state.json")) ?? "");
  const { currentTag } = (state || {}) as { currentTag?: unknown };
  return typeof currentTag === "string" ? `${path}#${currentTag}` : path;
}

/** A missing file has no boxes. */
export function readTaskFile(path: string | undefined): TaskFile {
  if (path === undefined) return NO_TASK_FILE;
  const refused = refuseIfLarge(statOf(path)?.size ?? 0);
  if (refused) return refused;
  const bytes = readBytes(path);
  if (!bytes) return NO_TASK_FILE;
  const name = withTag(path);
  const last = parsed.get(name);
  if (last && bytes.equals(last.bytes)) return last.file;
  const file = parseTaskFile(name, bytes);
  parsed.set(name, { bytes, file });
  return file;
}

export const describeProblem = (path: string, { line, message }: Problem): string =>
  `${basename(path)}, line ${line}: ${message}`;

/** Like `readTaskFile`, but a file that cannot be trusted is an error. */
export function loadTaskFile(path: string | undefined): TaskFile {
  const file = readTaskFile(path);
  if (file.refusal) throw new UserError(describeProblem(path!, file.refusal));
  return file;
}

/** Returns the boxes that it changed. */
export function editTaskFile(path: string, edit: PlanEdit): Box[] {
  const bytes = readBytes(path);
  if (!bytes) throw new UserError(`${path} is gone, so it cannot be changed.`);
  const [edited, boxes] = editPlan(withTag(path), bytes, edit);
  writeAtomic(path, edited);
  return boxes;
}

/** `boxes` are as the file has them now. */
export function markBoxes(path: string, boxes: Box[], ticked: boolean): void {
  const bytes = readBytes(path);
  if (!bytes) throw new UserError(`${path} is gone, so it cannot be changed.`);
  writeAtomic(path, withMarks(withTag(path), bytes, boxes, ticked));
}

export interface TaskRow {
  id: string;
  line: number;
  status: BoxStatus;
  description: string;
  group: number;
}

export function taskRow(box: Box, defaultGroup: number): TaskRow {
  const { line, status, description, group = defaultGroup } = box;
  return { id: boxId(box), line, status, description, group };
}

/** A JSON string is a YAML string too, and writing it so is many times faster for a long list. */
export function tasksYaml(source: string, rows: TaskRow[]): string {
  const tasks = rows.map(({ id, line, status, description, group }) =>
    `\n  - id: ${
      /^line_\d+$/.test(id) ? id : JSON.stringify(id)
    }\n    line: ${line}\n    status: ${status}\n    description: ${JSON.stringify(description)}\n    group: ${group}`
  );
  return `format_version: ${FORMAT_VERSION}\nsource: ${JSON.stringify(source)}\ntasks:${tasks.join("") || " []"}\n`;
}

/** Writes the list for people and scripts to read. ralph itself never reads it back. */
export function writeTaskList(dir: string, path: string, rows: TaskRow[]): void {
  writeAtomic(join(dir, TASKS_YAML), tasksYaml(relative(dir, path), rows));
  writeAtomic(join(dir, TASKS_MTIME), `${Math.floor((statOf(path)?.mtimeMs ?? 0) / 1000)}\n`);
}

/** The `task` of the front matter. */
export function taskTitleOf(path: string | undefined): string | undefined {
  const { task } = readTaskFile(path).frontMatter;
  return typeof task === "string" && task.trim() ? oneLine(task, 100) : undefined;
}
