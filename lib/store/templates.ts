import { join } from "node:path";
import { decodeText } from "../core/text/text_file.ts";
import { createFile, readBytes, statOf } from "../system/files.ts";
import { ATTRIBUTES, GUARDRAILS, PROGRESS } from "./paths.ts";
import fixPlan from "./templates/fix_plan.md" with { type: "text" };
import guardrails from "./templates/guardrails.md" with { type: "text" };
import progress from "./templates/progress.md" with { type: "text" };
import prompt from "./templates/prompt.md" with { type: "text" };
import task from "./templates/task.md" with { type: "text" };

export const TEMPLATES = { task, prompt, fixPlan, guardrails };

/** Agents only add to these, so a merge of two branches keeps the notes of both. */
const KEEP_BOTH = "/progress.md merge=union\n/guardrails.md merge=union\n";

const CHECK_LINES = /^# ralph runs this command.*\n(?:# )?test_command:.*/m;

/** The template of a task, with a check that the project is known to have. */
export const taskTemplate = (check: string | undefined): string =>
  check
    ? task.replace(
      CHECK_LINES,
      `# ralph runs this command itself, and the work is done only when it passes.\ntest_command: ${check}`,
    )
    : task;

const words = (text: string): string => text.replace(CHECK_LINES, "").replace(/\s+/g, " ").trim();

/** Whether a file is empty, or still its template. Saving it in another editor is no edit. */
export function isUntouched(path: string, template: string): boolean {
  if ((statOf(path)?.size ?? 0) > 4 * template.length) return false;
  const bytes = readBytes(path);
  return !bytes || ["", words(template)].includes(words(decodeText(bytes)));
}

/** Creates the files that agents hand on to each other, where they are missing. Returns those that it made. */
export function createMemoryFiles(dir: string): string[] {
  const files = { [GUARDRAILS]: guardrails, [PROGRESS]: progress, [ATTRIBUTES]: KEEP_BOTH };
  return Object.entries(files).filter(([path, text]) => createFile(join(dir, path), text)).map(([path]) => path);
}
