import { Buffer } from "node:buffer";
import { basename } from "node:path";
import { WHOLE_TASK } from "../../core/loop/box_state.ts";
import { type Emit, notice } from "../../core/record/run_event.ts";
import { isBoxEvent } from "../../core/record/fold.ts";
import {
  type Box,
  boxId,
  findBox,
  isOpen,
  isTicked,
  keysOf,
  namesOfBox,
  quoteTitle,
  stableId,
} from "../../core/tasks/box.ts";
import { familyOf } from "../../core/tasks/box_tree.ts";
import { namedBox, type PlanEdit } from "../../core/tasks/plan_edit.ts";
import { formatCount, listSome } from "../../core/text/format.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { UserError } from "../../core/user_error.ts";
import type { Asked } from "../../store/inbox.ts";
import { loadTaskFile } from "../../store/task_file.ts";
import { mask, maskAll } from "../../system/secrets.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** All of a box's answers go whole into its prompts. */
const MOST_ANSWER_BYTES = 2000;

const DONE: Record<PlanEdit["kind"], string> = {
  add: "Added",
  skip: "Skipped",
  complete: "Ticked",
  incomplete: "Unticked",
};

/** Makes an edit where the run's plan is, and returns the boxes that it changed. */
export type PlanEditor = (edit: PlanEdit) => Box[] | Promise<Box[]>;

/** What the user's changes to boxes need of a task, be its plan in a workspace or on a branch. */
export type OpenTask = Pick<Workspace, "spec" | "record" | "boxes" | "boxesElsewhere" | "withOwnKeys" | "save">;

export const describeEdit = ({ kind, answer }: PlanEdit, [box]: Box[]): string =>
  `${answer ? "Decided" : DONE[kind]} ${quoteTitle(box)}`;

/** A box that the user has named, among the plan's. There is no `box` where they mean the task as a whole. */
interface Named {
  name: string;
  box?: Box;
  boxes: Box[];
}

function findNamed(workspace: OpenTask, name = ""): Named {
  const { boxesElsewhere, spec: { taskFile, byBox } } = workspace;
  if (!byBox) throw new UserError("Only task files and named loops keep answers. For this work, use `ralph steer`.");
  const boxes = boxesElsewhere ?? workspace.withOwnKeys(loadTaskFile(taskFile).boxes);
  const box = name === WHOLE_TASK ? findBox(boxes, name) : namedBox(basename(taskFile ?? ""), boxes, name);
  return { name, box, boxes };
}

function recordAnswer(workspace: OpenTask, { name, box, boxes }: Named, text: string, emit: Emit): void {
  const earlier = box?.isQuestion ? [] : workspace.record.of(box).answers;
  const bytes = Buffer.byteLength([...earlier.map(({ text }) => text), text].join(""));
  if (bytes > MOST_ANSWER_BYTES) {
    const sizes = `${formatCount(bytes)} bytes, and ${formatCount(MOST_ANSWER_BYTES)} fit`;
    throw new UserError(
      `The answers to ${name} would be too long: ${sizes}. Write the rest under the box, or in a file.`,
    );
  }
  const family = box ? keysOf(familyOf(box, boxes)) : [];
  emit({ type: "answered", key: box?.key ?? WHOLE_TASK, family, ...box ? namesOfBox(box) : { id: name }, text });
  workspace.save();
}

/** The answer to a question goes into the plan. Only the record has any secret in it. */
async function answer(workspace: OpenTask, { box: id, text }: Asked, emit: Emit, editor: PlanEditor): Promise<string> {
  const named = findNamed(workspace, id);
  const { name, box, boxes } = named;
  recordAnswer(workspace, named, text, emit);
  if (box?.isQuestion) {
    await editor({ kind: "complete", text: name, answer: mask(text) });
    const done = boxes.filter((other) => isTicked(other) && other.needs?.includes(name)).map(boxId);
    const redo = done.length > 0 ? ` Done before it, so perhaps for \`ralph redo\`: ${listSome(done)}.` : "";
    return `Decided ${name}. The answer is in the plan, and every later prompt will have it.${redo}`;
  }
  if (box && !isOpen(box)) {
    return `Noted, but ${quoteTitle(box)} is not open. To have it done again: ralph redo ${stableId(box)} "..."`;
  }
  return `Answered ${box ? quoteTitle(box) : "the task's question"}. Every later prompt for it will have that.`;
}

async function accept(workspace: Workspace, emit: Emit): Promise<string> {
  const list = (await workspace.accept(emit)).map((text) => `  ${oneLine(text)}`).join("\n");
  return list ? `Accepted:\n${list}` : "There was nothing to accept.";
}

/** Carries out what the user has asked for, in a run or between two. Returns what to tell them. */
export async function applyChange(
  workspace: Workspace,
  asked: Asked,
  emit: Emit,
  editor: PlanEditor = (edit) => workspace.editPlan(edit),
): Promise<string> {
  return await (asked.kind === "accept" ? accept(workspace, emit) : changeBoxes(workspace, asked, emit, editor));
}

export async function changeBoxes(workspace: OpenTask, asked: Asked, emit: Emit, editor: PlanEditor): Promise<string> {
  if (asked.kind === "answer") return await answer(workspace, asked, emit, editor);
  if (asked.kind === "redo") {
    const why = `This was ticked once, and is to be done again: ${asked.text}`;
    recordAnswer(workspace, findNamed(workspace, asked.box), why, emit);
    const reopening: PlanEdit = { kind: "incomplete", text: asked.box ?? "" };
    const boxes = await editor(reopening);
    emit(notice("info", "PLAN", describeEdit(reopening, boxes)));
    return `Reopened ${quoteTitle(boxes[0])}. Its work stays, and its next agent is told why.`;
  }
  const edit = asked as PlanEdit;
  const told = describeEdit(edit, await editor(edit));
  emit(notice("info", "PLAN", told));
  return told;
}

/** For a command of the user's while no run is under way: the record gets what it needs, and `listener` hears of it all. */
export const betweenRuns = ({ record }: OpenTask, listener?: Emit): Emit => (event) => {
  record.add(isBoxEvent(event) ? event : maskAll(event), { at: Date.now(), betweenRuns: true });
  listener?.(event);
};
