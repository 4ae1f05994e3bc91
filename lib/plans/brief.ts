import { basename, dirname, join, resolve } from "node:path";
import { stateOf } from "../core/loop/box_state.ts";
import { composeBrief } from "../core/loop/brief.ts";
import type { Box } from "../core/tasks/box.ts";
import { familyOf } from "../core/tasks/box_tree.ts";
import { taskText } from "../core/tasks/task_text.ts";
import { decodeText } from "../core/text/text_file.ts";
import type { AgentStep, PlanState } from "../engine/loop/work.ts";
import { GUARDRAILS } from "../store/paths.ts";
import { withTag } from "../store/task_file.ts";
import { isUntouched, TEMPLATES } from "../store/templates.ts";
import { readBytes, statOf } from "../system/files.ts";
import { askGit } from "../system/git.ts";
import { maskAll } from "../system/secrets.ts";

/** What a kind of work brings to a brief. */
export interface BriefTerms {
  /** The project's own folder, which has the Signs. */
  dir: string;
  /** Where the agent works, if that is elsewhere. */
  worktree?: string;
  /** By its path as the agent sees it. */
  task: { path: string; bytes: Uint8Array; boxes?: Box[] };
  rules: string;
  /** More paragraphs on how the work stands. */
  state?: string[];
  order: string;
}

function checkState({ check, checkPassed }: PlanState): string {
  if (check === undefined) return "There is no check.";
  if (checkPassed === undefined) return "The check has not run yet in this run.";
  return `The check ${checkPassed ? "passed" : "failed"} when it last ran.`;
}

function readSigns(dir: string): string {
  const path = join(dir, GUARDRAILS);
  return isUntouched(path, TEMPLATES.guardrails) ? "" : decodeText(readBytes(path)!);
}

/** What spec-kit, OpenSpec and Kiro write beside a `tasks.md`. */
const SPECS = [
  "spec.md",
  "proposal.md",
  "requirements.md",
  "plan.md",
  "design.md",
  "data-model.md",
  "research.md",
  "contracts",
  "specs",
];

function specsBeside(dir: string, path: string): string | undefined {
  const specs = basename(path) === "tasks.md" ? SPECS.map((name) => join(dirname(path), name)) : [];
  const found = specs.filter((spec) => statOf(resolve(dir, spec))).map((spec) => `\`${spec}\``);
  return found.length > 0
    ? `What the boxes are to achieve is in ${found.join(", ")}. Read what bears on yours.`
    : undefined;
}

/** The step that gives an agent its boxes, with all that it would otherwise have to read first. */
export async function brief(now: PlanState, terms: BriefTerms): Promise<AgentStep> {
  const { given, record } = now;
  const boxes = terms.task.boxes ?? now.boxes;
  const { dir, worktree, task: { path, bytes }, rules, state = [], order } = terms;
  const { prose, headingsOf, textOf } = taskText(withTag(resolve(dir, path)), decodeText(bytes), boxes);
  const text = composeBrief({
    rules: [rules, specsBeside(dir, path)].filter(Boolean).join("\n\n"),
    taskFile: path,
    prose,
    signs: { file: GUARDRAILS, text: readSigns(dir) },
    state: [...state, checkState(now)],
    commits: maskAll(await askGit(worktree ?? dir, ["log", "-5", "--no-show-signature", "--format=%h %<(80,trunc)%s"]))
      ?.replace(/ +$/gm, ""),
    // Those of another job would mislead.
    closingWords: worktree ? undefined : record.closingWords,
    order,
    boxText: given.map((box) => [...headingsOf(box).map((heading) => `Under: ${heading}`), textOf(box)].join("\n"))
      .join("\n\n"),
    attempts: given.flatMap((box) => stateOf(record.boxes, box).attempts),
    answers: [undefined, ...given.flatMap((box) => familyOf(box, boxes))].flatMap((box) =>
      stateOf(record.boxes, box).answers
    ),
  });
  return { kind: "work", ...text };
}
