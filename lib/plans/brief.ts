import { basename, dirname, join, resolve } from "node:path";
import { stateOf } from "../core/loop/box_state.ts";
import { composeBrief } from "../core/loop/brief.ts";
import { lastLookAt, startOfWork } from "../core/loop/last_look.ts";
import type { Box } from "../core/tasks/box.ts";
import { titlesAround } from "../core/tasks/box_titles.ts";
import { familyOf } from "../core/tasks/box_tree.ts";
import { answerLine, isDecision, questionText } from "../core/tasks/decisions.ts";
import { type TaskText, taskText } from "../core/tasks/task_text.ts";
import { decodeText } from "../core/text/text_file.ts";
import type { AgentStep, PlanState } from "../engine/loop/work.ts";
import type { WrittenPlan } from "../engine/place/place.ts";
import { GUARDRAILS } from "../store/paths.ts";
import { signsIn } from "../store/signs.ts";
import { withTag } from "../store/task_file.ts";
import { isUntouched, TEMPLATES } from "../store/templates.ts";
import { readBytes, statOf } from "../system/files.ts";
import { mask, maskAll } from "../system/secrets.ts";
import { logLines, neededWork, ownCommits } from "./earlier_work.ts";
import { fill } from "./prompt_text.ts";
import lastLookText from "./prompts/last_look.md" with { type: "text" };

/** What a kind of work brings to a brief. */
export interface BriefTerms {
  /** The project's own folder, which has the Signs. */
  dir: string;
  /** Where the agent works, if that is elsewhere. */
  worktree?: string;
  /** By its path as the agent sees it. */
  task: WrittenPlan;
  /** The plan as it is now, where the agent has an older one. */
  latest?: WrittenPlan;
  /** A file that has more Signs. */
  ownNotes?: string;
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

function readSigns({ dir, ownNotes }: BriefTerms): string {
  const path = join(dir, GUARDRAILS);
  const shared = isUntouched(path, TEMPLATES.guardrails) ? "" : decodeText(readBytes(path)!);
  const notes = ownNotes && readBytes(join(dir, ownNotes));
  return [shared, ...notes ? signsIn(decodeText(notes)).values() : []].join("\n\n");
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

/** The plan has each answer with its secrets masked. While that stands, agents get the answer as it was given. */
function decisionsIn({ record }: PlanState, boxes: Box[], { textOf }: TaskText): string[] {
  return boxes.filter(isDecision).map((box) => {
    const written = questionText(textOf(box));
    const given = stateOf(record.boxes, box).answers.at(-1)?.text;
    return given ? written.replace(answerLine(mask(given)), () => answerLine(given)) : written;
  });
}

const lastLookOrder = (start: string | undefined): string =>
  fill(lastLookText, {
    diff: start
      ? `\`git diff ${start.slice(0, 10)}\` shows the whole change.`
      : "`git log` shows where the work began.",
  });

/** The step that gives an agent its boxes, with all that it would otherwise have to read first. */
export async function brief(now: PlanState, terms: BriefTerms): Promise<AgentStep> {
  const { given, record } = now;
  const { dir, worktree = dir, task, latest = task, rules, state = [], order } = terms;
  const read = ({ path, bytes, boxes }: WrittenPlan): TaskText =>
    taskText(withTag(resolve(dir, path)), decodeText(bytes), boxes);
  const own = read(task);
  const current = latest === task ? own : read(latest);
  const quote = (box: Box): string =>
    [...own.headingsOf(box).map((heading) => `Under: ${heading}`), own.textOf(box)].join("\n");
  const isFinal = given.some(({ final }) => final);
  const family = given.flatMap((box) => familyOf(box, task.boxes));
  // What the user has said of a box of their own is for the boxes that need it.
  const usersBoxes = task.boxes.filter(({ human, isQuestion, id = "" }) =>
    human && !isQuestion && family.some(({ needs }) => needs?.includes(id))
  );
  const text = composeBrief({
    rules: [rules, specsBeside(dir, task.path)].filter(Boolean).join("\n\n"),
    taskFile: task.path,
    prose: current.prose,
    decisions: decisionsIn(now, latest.boxes, current),
    signs: { file: GUARDRAILS, text: readSigns(terms) },
    state: [...state, checkState(now)],
    otherBoxes: isFinal ? "" : titlesAround(given, latest.boxes),
    commits: (await logLines(worktree, "-5")).join("\n"),
    closingWords: task.boxes.length === 0 ? record.closingWords : undefined,
    order: isFinal ? `${order}\n\n${lastLookOrder(startOfWork(record.boxes, task.boxes))}` : order,
    lastLook: isFinal ? maskAll(lastLookAt(record.boxes, task.boxes)) : undefined,
    boxText: given.map(quote).join("\n\n"),
    needed: await neededWork(worktree, now, task.boxes),
    ownCommits: await ownCommits(worktree, now),
    attempts: given.flatMap((box) => stateOf(record.boxes, box).attempts),
    answers: [undefined, ...usersBoxes, ...family].flatMap((box) => stateOf(record.boxes, box).answers),
  });
  return { kind: "work", ...text };
}
