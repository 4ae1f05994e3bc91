import { relative, resolve } from "node:path";
import type { Box } from "../core/tasks/box.ts";
import { oneLine } from "../core/text/plain_text.ts";
import type { AgentStep, PlanState } from "../engine/loop/work.ts";
import { NOTES, PROGRESS } from "../store/paths.ts";
import { createMemoryFiles } from "../store/templates.ts";
import { readBytes } from "../system/files.ts";
import { brief } from "./brief.ts";
import type { WorkKind } from "./kind.ts";
import { CLOSING_WORDS_STEP, closingRules, commitStep, fill, verifyStep } from "./prompt_text.ts";
import template from "./prompts/task.md" with { type: "text" };

export const FRESH_AGENT =
  "You are one of a series of agents that work on the same task. You have no memory of those before you, and the next\n" +
  "will have none of you: only files and git carry over. Nobody is watching, so decide for yourself rather than wait.";

/** Where the prompt for a task file differs from one kind of work to another. */
export interface TaskWording {
  setting: string;
  /** Where notes go, as in "in `notes.md`". */
  notes: string;
  finish: string;
  rules: string;
  state?: string[];
}

const MOST_NAMED = 10;

function order({ boxes, given, isHeld }: PlanState, notes: string): string {
  const cite = ({ line, description }: Box): string =>
    `(line ${line}): ${oneLine(description, given.length > 1 ? 60 : 300)}`;
  if (isHeld) {
    return "Your only job is to make the check pass again, without taking away the work of the box that broke it. " +
      `ralph has unticked that box, and ticks it again once the check passes. It is this one ${cite(given[0])}`;
  }
  if (given.length === 1) {
    return `Do this one box, with all that is nested in it, and end the iteration ${cite(given[0])}`;
  }
  if (given.length > 1) {
    const rest = given.length > MOST_NAMED ? `\n- and the others below, up to line ${given.at(-1)!.line}` : "";
    const list = given.slice(0, MOST_NAMED).map((box) => `\n- ${cite(box)}`).join("");
    return `Do these ${given.length} boxes and no more, and end the iteration:${list}${rest}`;
  }
  const work = boxes.length > 0
    ? "No box is for you, yet the work is not done: fix what ralph's notes name."
    : `Work on the task. Earlier agents' notes are ${notes}.`;
  return `${work} When all the work is done, put \`<ralph>COMPLETE</ralph>\` where the other markers go.`;
}

/** The brief for the boxes of the file at `path` from the project's folder. */
export function taskBrief(dir: string, path: string, now: PlanState, wording: TaskWording): Promise<AgentStep> {
  const { state, ...words } = wording;
  const rules = fill(template, {
    ...words,
    taskFile: path,
    verify: verifyStep(now.check),
    closingWords: CLOSING_WORDS_STEP,
  });
  const bytes = readBytes(resolve(dir, path)) ?? new Uint8Array();
  return brief(now, { dir, task: { path, bytes, boxes: now.boxes }, rules, state, order: order(now, words.notes) });
}

/** A task file, worked through with the built-in prompt. */
export function taskKind(dir: string, taskFile: string): WorkKind {
  const name = relative(dir, taskFile);
  const wording = {
    setting: FRESH_AGENT,
    notes: `in \`${PROGRESS}\``,
    finish: commitStep([name, ...NOTES]),
    rules: closingRules(dir, name, true),
  };
  return {
    title: name,
    taskFile,
    byBox: true,
    defaults: {},
    createFiles: () => createMemoryFiles(dir),
    plan: () => (now) => taskBrief(dir, name, now, wording),
  };
}
