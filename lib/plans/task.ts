import { relative } from "node:path";
import { oneLine } from "../core/text/plain_text.ts";
import type { PlanState } from "../engine/loop/work.ts";
import { createMemoryFiles } from "../store/templates.ts";
import type { WorkKind } from "./kind.ts";
import { closingRules, COMMIT_STEP, fill, verifyStep } from "./prompt_text.ts";
import template from "./prompts/task.md" with { type: "text" };

function focus({ boxes, focus: next }: PlanState): string {
  if (next) return `Work on the next open box (line ${next.line}): ${oneLine(next.description, 1000)}`;
  return boxes.length > 0
    ? "Every box is ticked, yet the work is not done: mend what ralph's notes name."
    : "Work on the task.";
}

/** A task file, worked through with the built-in prompt. */
export function taskKind(dir: string, taskFile: string): WorkKind {
  const name = relative(dir, taskFile);
  const promptFor = (state: PlanState): string =>
    fill(template, {
      taskFile: name,
      focus: focus(state),
      verify: verifyStep(state.check),
      commit: COMMIT_STEP,
      rules: closingRules(name),
    });
  return {
    title: name,
    taskFile,
    defaults: {},
    createFiles: () => createMemoryFiles(dir),
    plan: () => (state) => ({ kind: "work", prompt: promptFor(state) }),
  };
}
