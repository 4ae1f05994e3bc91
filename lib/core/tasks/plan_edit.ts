import { decodeText, editText, type TextEdit } from "../text/text_file.ts";
import { UserError } from "../user_error.ts";
import { type Box, findBox, isOpen } from "./box.ts";
import { readBoxLine } from "./box_line.ts";
import { orderProblem } from "./order_problem.ts";
import { prdAddEdit } from "./prd_tasks.ts";
import { partsOf } from "./select_box.ts";
import { isJson, parseTaskFile, setMark } from "./task_file.ts";
import { lastLineOf } from "./task_text.ts";

/** A change that the user makes by a command. `text` is a new box's wording, or else names a box. */
export interface PlanEdit {
  kind: "add" | "skip" | "complete" | "incomplete";
  text: string;
}

export function namedBox(file: string, boxes: readonly Box[], name: string): Box {
  const box = findBox(boxes, name);
  if (!box) throw new UserError(`${file} has no box "${name}". \`ralph task list\` shows the ids.`);
  return box;
}

function markdownAddEdit(text: string, boxes: Box[], wording: string, newline: string): TextEdit {
  const lines = text.trimEnd().split("\n");
  const last = boxes.findLast(({ depth }) => depth === 0);
  const line = last ? lastLineOf(text.split("\n"), last) : lines.length;
  const lead = last ? /^[\s>]*/.exec(lines[last.line - 1])![0] : newline;
  return { line, column: text.split("\n")[line - 1].length, length: 0, text: `${newline}${lead}- [ ] ${wording}` };
}

function add(name: string, bytes: Uint8Array, boxes: Box[], text: string): [Uint8Array, Box[]] {
  const wording = text.replace(/\s+/g, " ").replace(/^ ?(?:[-*] )?\[ \]/, "").trim();
  const newline = bytes.includes(13) ? "\r\n" : "\n";
  const edit = isJson(name)
    ? prdAddEdit(decodeText(bytes), wording, newline)
    : markdownAddEdit(decodeText(bytes), boxes, wording, newline);
  const edited = edit ? editText(bytes, edit) : bytes;
  const after = parseTaskFile(name, edited).boxes;
  if (wording === "" || after.length !== boxes.length + 1) {
    throw new UserError(`${JSON.stringify(text)} would not be a box in ${name}. Say what is to be done, in words.`);
  }
  const problem = orderProblem(boxes) ? undefined : orderProblem(after);
  if (problem) throw new UserError(`Nothing was added: ${problem.message}`);
  return [edited, [after.at(-1)!]];
}

function skip(name: string, bytes: Uint8Array, boxes: Box[], box: Box): [Uint8Array, Box[]] {
  if (isJson(name)) {
    throw new UserError(`A story in ${name} cannot be skipped. Delete it, or use \`ralph task complete\`.`);
  }
  const skipped = [box, ...partsOf(box, boxes)].filter(isOpen);
  if (skipped.length === 0) throw new UserError(`That box is not open: it is ${box.status} already.`);
  const lines = decodeText(bytes).split("\n");
  const edited = skipped.reduce((rest, { line }) => {
    const { markColumn: column, mark: { length } } = readBoxLine(lines[line - 1])!;
    return editText(rest, { line, column, length, text: "-" });
  }, bytes);
  return [edited, skipped.map((one) => ({ ...one, status: "skipped" }))];
}

/** The file with the change, in which no other byte differs, and the boxes that it is about, as they are then. */
export function editPlan(name: string, bytes: Uint8Array, { kind, text }: PlanEdit): [Uint8Array, Box[]] {
  const { boxes } = parseTaskFile(name, bytes);
  if (kind === "add") return add(name, bytes, boxes, text);
  const box = namedBox(name, boxes, text);
  if (kind === "skip") return skip(name, bytes, boxes, box);
  return [setMark(name, bytes, box, kind === "complete"), [{
    ...box,
    status: kind === "complete" ? "completed" : "pending",
  }]];
}
