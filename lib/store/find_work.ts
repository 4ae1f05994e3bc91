import { join, relative, resolve } from "node:path";
import { tally } from "../core/tasks/box.ts";
import { UserError } from "../core/user_error.ts";
import { isFile, isWithin } from "../system/files.ts";
import { noWorkMessage } from "./no_work.ts";
import { RALPH_DIR, TASK_FILE } from "./paths.ts";
import type { Config } from "./settings.ts";
import { readTaskFile } from "./task_file.ts";
import { isUntouched, TEMPLATES } from "./templates.ts";

const TASK_FILES = [TASK_FILE, "ralph_task.md"];
const PROMPT_FILES = ["PROMPT.md", "prompt.md", ".ralph/PROMPT.md"];
const ROOT_PLANS = ["@fix_plan.md", "fix_plan.md"];
const INNER_PLANS = [".ralph/fix_plan.md", ".ralph/@fix_plan.md"];

/** A task file alone, or the user's own prompt with its plan. A plan need not exist yet. */
export interface FoundWork {
  taskFile: string;
  promptFile?: string;
}

/** There is nothing to work on. Some commands answer this with an exit code of their own. */
export class NoWorkError extends UserError {}

export const isAtRoot = (dir: string, { promptFile }: FoundWork): boolean =>
  promptFile !== undefined && !isWithin(join(dir, RALPH_DIR), promptFile);

function withPlan(dir: string, promptFile: string): FoundWork {
  const inner = isWithin(join(dir, RALPH_DIR), promptFile);
  const plans = (inner ? [...INNER_PLANS, ...ROOT_PLANS] : [...ROOT_PLANS, ...INNER_PLANS]).map((name) =>
    join(dir, name)
  );
  return { promptFile, taskFile: plans.find(isFile) ?? plans[0] };
}

export function isTemplate({ taskFile, promptFile }: FoundWork): boolean {
  if (!promptFile) return isUntouched(taskFile, TEMPLATES.task);
  return isUntouched(promptFile, TEMPLATES.prompt) && isUntouched(taskFile, TEMPLATES.fixPlan);
}

/** The work that a flag, a variable or the config names. Of a task file and a prompt, the stronger source wins. */
function namedWork({ input: { project: { dir } }, settings, given }: Config): FoundWork | undefined {
  const rank = (name: "taskFile" | "promptFile"): number => given.get(name)?.rank ?? Infinity;
  const locate = (name: "taskFile" | "promptFile"): string | undefined => {
    const value = settings[name];
    if (value === undefined || rank(name) > Math.min(rank("taskFile"), rank("promptFile"))) return undefined;
    const path = [resolve(dir, value), resolve(value)].find(isFile);
    if (!path) {
      throw new NoWorkError(`There is no file "${value}", which ${given.get(name)?.where} names. Check the path.`);
    }
    return path;
  };
  const [taskFile, promptFile] = [locate("taskFile"), locate("promptFile")];
  if (taskFile) return { taskFile, promptFile };
  return promptFile ? withPlan(dir, promptFile) : undefined;
}

/** All the work in a folder by its usual names, templates included. */
export function workCandidates(dir: string): FoundWork[] {
  const existing = (names: string[]): string[] => names.map((name) => join(dir, name)).filter(isFile);
  return [
    ...existing(TASK_FILES).map((taskFile) => ({ taskFile })),
    ...existing(PROMPT_FILES).map((path) => withPlan(dir, path)),
  ];
}

/** What is found may be an untouched template, where there is nothing else. */
export function findWork(config: Config): FoundWork {
  const named = namedWork(config);
  if (named) return named;
  const { dir } = config.input.project;
  const candidates = workCandidates(dir);
  if (candidates.length === 0) throw new NoWorkError(noWorkMessage(dir));
  const [first = candidates[0], ...others] = candidates.filter((work) => !isTemplate(work));
  const boxesOf = ({ taskFile }: FoundWork) => tally(readTaskFile(taskFile).boxes);
  if (others.length === 0 || boxesOf(first).open > 0 || boxesOf(first).total === 0) return first;

  const unfinished = others.find((work) => boxesOf(work).open > 0);
  const boxless = others.find((work) => work.promptFile && boxesOf(work).total === 0);
  if (unfinished || !boxless) return unfinished ?? first;
  const [ticked, prompt] = [first.taskFile, boxless.promptFile!].map((path) => relative(dir, path));
  throw new UserError(
    `Every box in ${ticked} is ticked, and ${prompt} has none. Choose with --task ${ticked} or -p ${prompt}.`,
  );
}

export function refuseTemplate(dir: string, work: FoundWork): void {
  if (!isTemplate(work)) return;
  throw new UserError(`There is no task yet: edit ${relative(dir, work.promptFile ?? work.taskFile)} first.`);
}
