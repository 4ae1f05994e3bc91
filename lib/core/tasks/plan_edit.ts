import { basename } from "node:path";
import { decodeText, editText, type TextEdit } from "../text/text_file.ts";
import { UserError } from "../user_error.ts";
import { type Box, findBox, isOpen } from "./box.ts";
import { readBoxLine } from "./box_line.ts";
import { DataPlan } from "./data_tasks.ts";
import { answerEdit } from "./decisions.ts";
import { isKiro, isOpenSpec } from "./markdown_dialects.ts";
import { orderProblem } from "./order_problem.ts";
import { partsOf } from "./select_box.ts";
import { dataFormatOf, parseTaskFile, setMark } from "./task_file.ts";
import { lastLineOf } from "./task_text.ts";

/** A change that the user makes by a command. `text` is a new box's wording, or else names a box. */
export interface PlanEdit {
  kind: "add" | "skip" | "complete" | "incomplete";
  text: string;
  /** For a question that is completed. */
  answer?: string;
}

export function namedBox(file: string, boxes: readonly Box[], name: string): Box {
  const box = findBox(boxes, name);
  if (!box) throw new UserError(`${file} has no box "${name}". \`ralph task list\` shows the ids.`);
  return box;
}

/** The same edit by its box's line. Only `boxes` that have the record's keys know a reworded box by its stable id. */
export function byLine(edit: PlanEdit, boxes: readonly Box[]): PlanEdit {
  const box = edit.kind === "add" ? undefined : findBox(boxes, edit.text);
  return box && edit.text !== box.id ? { ...edit, text: `line_${box.line}` } : edit;
}

function markdownAddEdit(text: string, boxes: Box[], wording: string): TextEdit {
  const lines = text.trimEnd().split("\n");
  const last = boxes.findLast(({ depth }) => depth === 0);
  const line = last ? lastLineOf(text.split("\n"), last, boxes) : lines.length;
  const lead = last ? /^[\s>]*/.exec(lines[last.line - 1])![0] : "\n";
  return { line, column: text.split("\n")[line - 1].length, length: 0, text: `\n${lead}- [ ] ${wording}` };
}

function add(name: string, bytes: Uint8Array, boxes: Box[], text: string): [Uint8Array, Box[]] {
  const wording = text.replace(/\s+/g, " ").replace(/^ ?(?:[-*] )?\[ \]/, "").trim();
  const format = dataFormatOf(name);
  const edit = format
    ? new DataPlan(decodeText(bytes), format).addEdit(wording)
    : markdownAddEdit(decodeText(bytes), boxes, wording);
  if (!edit) {
    throw new UserError(
      `ralph adds no item to ${basename(name)}. Add it with the tool that wrote the file, or by hand.`,
    );
  }
  const edited = editText(bytes, edit);
  const after = parseTaskFile(name, edited).boxes;
  if (wording === "" || after.length !== boxes.length + 1) {
    throw new UserError(
      `${JSON.stringify(text)} would not be a box in ${basename(name)}. Say what is to be done, in words.`,
    );
  }
  const problem = orderProblem(boxes) ? undefined : orderProblem(after);
  if (problem) throw new UserError(`Nothing was added: ${problem.message}`);
  return [edited, [after.at(-1)!]];
}

function skipEdit(name: string, text: string, box: Box): TextEdit | undefined {
  const format = dataFormatOf(name);
  if (format) return new DataPlan(text, format).markEdit(box, "skipped");
  if (isOpenSpec(name)) {
    throw new UserError(
      "OpenSpec has no mark for a skipped task. Delete its line, or keep it for yourself with <!-- human -->.",
    );
  }
  const { markColumn: column, mark: { length } } = readBoxLine(text.split("\n")[box.line - 1])!;
  // To Kiro a dash is work in progress, and a star is work that need not be done.
  return isKiro(name)
    ? { line: box.line, column, length: length + 1, text: " ]*" }
    : { line: box.line, column, length, text: "-" };
}

function skip(name: string, bytes: Uint8Array, boxes: Box[], box: Box): [Uint8Array, Box[]] {
  const skipped = [box, ...partsOf(box, boxes)].filter(isOpen);
  if (skipped.length === 0) throw new UserError(`That box is not open: it is ${box.status} already.`);
  const edited = skipped.reduceRight((rest, one) => {
    const edit = skipEdit(name, decodeText(rest), one);
    if (edit) return editText(rest, edit);
    throw new UserError(
      `${basename(name)} has no way to say that an item is skipped. Delete it, or use \`ralph task complete\`.`,
    );
  }, bytes);
  return [edited, skipped.map((one) => ({ ...one, status: "skipped" }))];
}

/** The file with the change, in which no other byte differs, and the boxes that it is about, as they are then. */
export function editPlan(name: string, bytes: Uint8Array, { kind, text, answer }: PlanEdit): [Uint8Array, Box[]] {
  const { boxes } = parseTaskFile(name, bytes);
  if (kind === "add") return add(name, bytes, boxes, text);
  const box = namedBox(basename(name), boxes, text);
  if (kind === "skip") return skip(name, bytes, boxes, box);
  const answered = answer ? editText(bytes, answerEdit(decodeText(bytes), boxes, box, answer)) : bytes;
  const isDone = kind === "complete";
  return [setMark(name, answered, box, isDone), [{ ...box, status: isDone ? "completed" : "pending" }]];
}
