import { appendFileSync } from "node:fs";
import process from "node:process";
import type { Report } from "../../core/record/report.ts";
import { oneLine, plainText } from "../../core/text/plain_text.ts";
import { messageOf } from "../../core/user_error.ts";
import { complain } from "../terminal.ts";
import { renderMarkdown } from "./markdown.ts";
import { titleById } from "./wording.ts";

const escaped = (text: string, also = ""): string =>
  text.replace(new RegExp(`[%\\r\\n${also}]`, "g"), (found) => encodeURIComponent(found));

export function appendTo(variable: string, text: string): void {
  const path = process.env[variable];
  try {
    if (path) appendFileSync(path, text);
  } catch (error) {
    complain(`${variable} could not be written: ${messageOf(error)}`);
  }
}

/** In GitHub Actions: writes the job's summary and the step's outputs, and annotates each parked box. `prefix` leads from the repository's root. */
export function tellGitHubActions(report: Report, prefix = ""): void {
  if (process.env.GITHUB_ACTIONS !== "true") return;
  appendTo("GITHUB_STEP_SUMMARY", renderMarkdown(report));
  appendTo("GITHUB_OUTPUT", `exit_reason=${report.exit_reason}\npr_url=${oneLine(report.pr_url ?? "")}\n`);
  const { parked = [], questions = [], boxes, task_file } = report;
  for (const { id, text } of questions.slice(0, parked.length)) {
    const place = {
      file: prefix + task_file,
      line: `${boxes.find((box) => box.id === id)?.line ?? 1}`,
      title: `${titleById(report, id)} is parked`,
    };
    const properties = Object.entries(place).map(([name, value]) => `${name}=${escaped(value, ":,")}`);
    process.stdout.write(`::warning ${properties.join(",")}::${escaped(plainText(text))}\n`);
  }
}
