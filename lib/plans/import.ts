import { join } from "node:path";
import { withoutShell } from "../agents/options.ts";
import { isOpen } from "../core/tasks/box.ts";
import { blockedBy } from "../engine/verifiers/verifier.ts";
import { describeProblem, readTaskFile } from "../store/task_file.ts";
import { isUntouched, TEMPLATES } from "../store/templates.ts";
import type { WorkKind } from "./kind.ts";
import { SAY_BLOCKED } from "./markers.ts";
import { fill } from "./prompt_text.ts";
import instructions from "./prompts/import.md" with { type: "text" };

const PLAN = "@fix_plan.md";

/** What the agent is to write. */
export const IMPORTED_FILES = ["PROMPT.md", PLAN, "specs/requirements.md"];

/** A longer document is left for the agent to read in parts. */
const MOST_QUOTED_CHARACTERS = 40_000;

/** The boxes of an imported plan that a run would work on. */
export const countPlanned = (dir: string): number =>
  readTaskFile(join(dir, PLAN)).boxes.filter((box) => isOpen(box) && !box.optional).length;

function whatIsLacking(dir: string): string | undefined {
  const unwritten = IMPORTED_FILES.filter((path) => isUntouched(join(dir, path), TEMPLATES.prompt));
  if (unwritten.length > 0) {
    return `${new Intl.ListFormat("en-GB").format(unwritten)} ${unwritten.length > 1 ? "are" : "is"} not written`;
  }
  const { refusal } = readTaskFile(join(dir, PLAN));
  if (refusal) return describeProblem(PLAN, refusal).replace(/\.$/, "");
  return countPlanned(dir) === 0 ? `${PLAN} has no open box that is not optional` : undefined;
}

/** Has an agent turn the `text` that is kept at `source` into the files of a prompt project. */
export function importKind(dir: string, source: string, text: string): WorkKind {
  const prompt = (iteration: number): string => {
    const lacking = iteration > 1 && whatIsLacking(dir);
    return [
      fill(instructions, { source, outline: TEMPLATES.prompt.trimEnd(), blocked: SAY_BLOCKED }),
      text.length <= MOST_QUOTED_CHARACTERS && `This is the whole document:\n\n<document>\n${text}\n</document>`,
      lacking && `The last attempt fell short: ${lacking}.`,
    ].filter(Boolean).join("\n\n");
  };
  return {
    title: "import",
    defaults: {},
    defaultTools: withoutShell,
    // A sandbox would not keep a document's commands from reading secrets and sending them.
    keepsTools: true,
    traits: () => ({ claimsToFinish: 0, attempts: 2, runsCheck: false }),
    plan: () => ({ iteration }) => ({ kind: "work", prompt: prompt(iteration) }),
    verifiers: [blockedBy("import", () => whatIsLacking(dir))],
  };
}
