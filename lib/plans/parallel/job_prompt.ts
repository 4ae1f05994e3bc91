import { join } from "node:path";
import { oneLine } from "../../core/text/plain_text.ts";
import { decodeText } from "../../core/text/text_file.ts";
import { GUARDRAILS } from "../../store/paths.ts";
import { readBytes } from "../../system/files.ts";
import { markerRules } from "../markers.ts";
import { COMMIT_STEP, fill, verifyStep } from "../prompt_text.ts";
import template from "../prompts/job.md" with { type: "text" };
import { type Job, reportPath } from "./job.ts";

export interface PromptFacts {
  /** The project's own folder. */
  dir: string;
  runName: string;
  taskPath: string;
  check?: string;
  /** Why the job's finished work could not land. */
  refusal?: string;
}

const section = (heading: string, text: string): string => `\n## ${heading}\n\n${text.trim()}\n`;

const repairText = (refusal: string): string =>
  "The job was finished, but ralph could not land it, and has now merged into your branch all that has landed since. " +
  "Resolve any conflict that `git status` shows, mend what went wrong, keep both sides working, and commit. " +
  `This is the last chance.\n\nWhat went wrong: ${refusal}`;

export function jobPrompt(job: Job, { dir, runName, taskPath, check, refusal }: PromptFacts): string {
  const parts = job.open.filter((box) => box !== job.box).map((box) => `- ${oneLine(box.description, 1000)}\n`);
  // They are quoted, since a worktree has only what was committed.
  const guardrails = readBytes(join(dir, GUARDRAILS));
  return fill(template, {
    box: oneLine(job.box.description, 1000),
    parts: parts.length > 0 ? `\nIt includes:\n\n${parts.join("")}` : "",
    line: String(job.box.line),
    taskFile: taskPath,
    branch: job.branch,
    repair: refusal ? section("Repair", repairText(refusal)) : "",
    guardrails: guardrails ? section("Lessons from earlier failures: follow them", decodeText(guardrails)) : "",
    verify: verifyStep(check),
    report: reportPath(runName, job),
    commit: COMMIT_STEP,
    markers: markerRules("the job is done and committed"),
  });
}
