// The boxes that ralph itself writes into a new plan.
import { Buffer } from "node:buffer";
import { decodeText } from "../text/text_file.ts";
import { type Box, boxId, findBox, isOpen } from "./box.ts";
import { withComments } from "./box_comments.ts";
import { asksSomething } from "./box_line.ts";
import { editPlan, type PlanEdit } from "./plan_edit.ts";
import { asWording } from "./plan_text.ts";
import { parseTaskFile } from "./task_file.ts";

const NAME = "plan.md";
const LAST_LOOK = "Review the whole change, and mend what does not fit together";
/** With fewer boxes, there is little that could fail to fit together. */
const FEWEST_FOR_A_LAST_LOOK = 3;

export const boxesIn = (plan: string): Box[] => parseTaskFile(NAME, Buffer.from(plan)).boxes;

const edited = (plan: string, edit: PlanEdit): string => decodeText(editPlan(NAME, Buffer.from(plan), edit)[0]);

function freeId(boxes: readonly Box[], name: string): string {
  let id = name;
  for (let count = 2; findBox(boxes, id); count++) id = `${name}-${count}`;
  return id;
}

export function withFinalBox(plan: string): string {
  const boxes = boxesIn(plan);
  if (boxes.length < FEWEST_FOR_A_LAST_LOOK || boxes.some(({ final }) => final)) return plan;
  return edited(plan, { kind: "add", text: `${LAST_LOOK} <!-- id: ${freeId(boxes, "last-look")} --> <!-- final -->` });
}

/** For a question that was asked beside the plan. Nothing says which boxes are in doubt, so they all wait for it. */
export function withQuestion(plan: string, asked: string): string {
  const boxes = boxesIn(plan);
  const wording = asksSomething(asWording(asked)) ? asWording(asked) : `${asWording(asked)}?`;
  if (boxes.some(({ description }) => asWording(description) === wording)) return plan;
  const id = freeId(boxes, "question");
  const lines = plan.split("\n");
  for (const { line } of boxes.filter((box) => box.depth === 0 && isOpen(box) && !box.human)) {
    lines[line - 1] = lines[line - 1].replace(/ ?<!--|$/, (next) => ` <!-- needs: ${id} -->${next}`);
  }
  return edited(lines.join("\n"), { kind: "add", text: `${wording} <!-- id: ${id} --> <!-- human -->` });
}

/** Ticks a question and writes its answer. A question that the planner has since taken out comes back. */
export function withDecision(plan: string, question: Box, answer: string): string {
  const id = boxId(question);
  const text = withComments({ ...question, needs: undefined });
  const whole = findBox(boxesIn(plan), id) ? plan : edited(plan, { kind: "add", text });
  return edited(whole, { kind: "complete", text: id, answer });
}
