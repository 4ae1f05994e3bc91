import { join } from "node:path";
import { decodeText } from "../core/text/text_file.ts";
import { createFile, readBytes, statOf } from "../system/files.ts";
import { GUARDRAILS, PROGRESS } from "./paths.ts";
import fixPlan from "./templates/fix_plan.md" with { type: "text" };
import guardrails from "./templates/guardrails.md" with { type: "text" };
import progress from "./templates/progress.md" with { type: "text" };
import prompt from "./templates/prompt.md" with { type: "text" };
import task from "./templates/task.md" with { type: "text" };

export const TEMPLATES = { task, prompt, fixPlan, guardrails };

const words = (text: string): string => text.replace(/\s+/g, " ").trim();

/** Whether a file is empty, or still its template. Saving it in another editor is no edit. */
export function isUntouched(path: string, template: string): boolean {
  if ((statOf(path)?.size ?? 0) > 4 * template.length) return false;
  const bytes = readBytes(path);
  return !bytes || ["", words(template)].includes(words(decodeText(bytes)));
}

/** Creates the files that agents hand on to each other, where they are missing. Returns those that it made. */
export function createMemoryFiles(dir: string): string[] {
  const files = { [GUARDRAILS]: guardrails, [PROGRESS]: progress };
  return Object.entries(files).filter(([path, text]) => createFile(join(dir, path), text)).map(([path]) => path);
}
