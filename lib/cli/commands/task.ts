import { join, relative } from "node:path";
import type { Status } from "../../core/record/status.ts";
import { type Box, boxId } from "../../core/tasks/box.ts";
import { orderProblem } from "../../core/tasks/order_problem.ts";
import { selectBox } from "../../core/tasks/select_box.ts";
import { plural } from "../../core/text/format.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { UsageError, UserError } from "../../core/user_error.ts";
import type { WorkspaceSpec } from "../../engine/workspace/spec.ts";
import { currentWork, lastWork } from "../../store/current_task.ts";
import { findWork, type FoundWork, NoWorkError } from "../../store/find_work.ts";
import { ensureIgnoreRules } from "../../store/ignore_rules.ts";
import type { Asked } from "../../store/inbox.ts";
import { lastTaskFile } from "../../store/last_run.ts";
import { TASKS_YAML } from "../../store/paths.ts";
import { openProject, type Project } from "../../store/project.ts";
import type { Flags } from "../../store/setting_sources.ts";
import { type Config, isFromUser, loadConfig } from "../../store/settings.ts";
import { readStatus } from "../../store/status_file.ts";
import {
  describeProblem,
  loadTaskFile,
  readTaskFile,
  type TaskRow,
  taskRow,
  tasksYaml,
  writeTaskList,
} from "../../store/task_file.ts";
import { planOnBranch } from "../../store/work_branch.ts";
import { isFile } from "../../system/files.ts";
import { complain, print } from "../../ui/terminal.ts";
import { type Call, type Handler, NOT_SET_UP } from "../command.ts";

type Guess = (project: Project, status: Status) => FoundWork | undefined;

/** The file that the user names, or else the one that `guess` makes of the status. */
function chooseWork(project: Project, flags: Flags, guess: Guess): FoundWork {
  const config = loadConfig({ project, flags });
  const isNamed = isFromUser(config, "taskFile") || isFromUser(config, "promptFile");
  return (isNamed ? undefined : guess(project, readStatus(project.dir, Date.now()))) ?? findWork(config);
}

function locate(
  project: Project,
  flags: Flags,
  guess: Guess = currentWork,
): FoundWork & { dir: string; config: Config } {
  const { dir } = project;
  try {
    const work = chooseWork(project, flags, guess);
    if (!isFile(work.taskFile)) {
      throw new NoWorkError(`There is no ${relative(dir, work.taskFile)}. Create it, with a box a line.`);
    }
    return { ...work, dir, config: loadConfig({ project, flags, work: { taskFile: work.taskFile } }) };
  } catch (error) {
    throw error instanceof NoWorkError ? new UserError(error.message, NOT_SET_UP) : error;
  }
}

const rowsOf = (boxes: Box[], { settings }: Config): TaskRow[] =>
  boxes.map((box) => taskRow(box, settings.defaultGroup));

async function open({ flags }: Call): Promise<{ dir: string; path: string; boxes: Box[]; rows: TaskRow[] }> {
  const project = await openProject();
  const { dir, taskFile: path, config } = locate(project, flags);
  const onBranch = await planOnBranch(project, path);
  if (onBranch) complain(`These are the boxes on ${onBranch.branch}.`);
  const { boxes, warnings } = onBranch ? { ...onBranch, warnings: [] } : loadTaskFile(path);
  for (const warning of [...warnings, orderProblem(boxes) ?? []].flat()) complain(describeProblem(path, warning));
  return { dir, path, boxes, rows: rowsOf(boxes, config) };
}

export async function list(call: Call): Promise<number> {
  const { rows } = await open(call);
  const width = rows.reduce((widest, { id }) => Math.max(widest, id.length), 0);
  const line = ({ id, status, description }: TaskRow): string =>
    `${id.padEnd(width)}  ${status.padEnd(9)}  ${oneLine(description, Infinity)}`;
  print(call.options.json ? JSON.stringify(rows, null, 2) : rows.map(line).join("\n") || "The task file has no boxes.");
  return 0;
}

export async function next(call: Call): Promise<number> {
  const box = selectBox((await open(call)).boxes);
  if (box) print(`${boxId(box)}|${box.status}|${oneLine(box.description, Infinity)}`);
  return 0;
}

function specOf(project: Project, flags: Flags, guess: Guess): WorkspaceSpec {
  const { dir, taskFile, promptFile, config } = locate(project, flags, guess);
  const byBox = !promptFile && (guess === currentWork || readStatus(dir, Date.now()).live?.by_box !== false);
  return { project, config, taskFile, byBox };
}

/** The work of the last run, whichever file that was in. */
export function lastSpec(project: Project, flags: Flags): WorkspaceSpec {
  const taskFile = lastTaskFile(project);
  return specOf(project, flags, ({ dir }, status) => lastWork(dir, status) ?? (taskFile ? { taskFile } : undefined));
}

/** Changes the plan or its record for the user, and says what came of it. */
export async function change(project: Project, flags: Flags, asked: Asked, signal: AbortSignal): Promise<string> {
  const spec = ["accept", "answer", "redo"].includes(asked.kind)
    ? lastSpec(project, flags)
    : specOf(project, flags, currentWork);
  const { taskFile, config } = spec;
  if (asked.kind !== "accept") loadTaskFile(taskFile);
  const told = await (await import("./users_change.ts")).changeAsUser(spec, asked, signal);
  if (isFile(join(project.dir, TASKS_YAML))) {
    const { boxes } = await planOnBranch(project, taskFile) ?? readTaskFile(taskFile);
    writeTaskList(project.dir, taskFile!, rowsOf(boxes, config));
  }
  return told;
}

async function tellChange({ flags, signal }: Call, asked: Asked): Promise<number> {
  print(await change(await openProject(), flags, asked, signal));
  return 0;
}

const changing = (kind: Asked["kind"]): Handler => (call) => tellChange(call, { kind, text: call.args.join(" ") });

export const add = changing("add");
export const skip = changing("skip");
export const complete = changing("complete");
export const incomplete = changing("incomplete");
export const accept = changing("accept");

/** Nothing, or only the dots that stand for the user's words in a command that ralph has printed. */
const saysNothing = (words: string): boolean => /^[\s.…]*$/.test(words);

export function answerOf(box: string | undefined, words: string): Asked {
  if (saysNothing(words)) {
    throw new UsageError(`The answer is empty. Put your own words in it: ralph answer ${box} "use the test account"`);
  }
  return { kind: "answer", box, text: words.trim() };
}

export const answer: Handler = (call) => tellChange(call, answerOf(call.args[0], call.args.slice(1).join(" ")));

export function redo(call: Call): Promise<number> {
  const [box, ...words] = call.args;
  const text = words.join(" ").trim();
  if (saysNothing(text)) {
    throw new UsageError(`The reason is empty. Put your own words in it: ralph redo ${box} "it misses empty input"`);
  }
  return tellChange(call, { kind: "redo", box, text });
}

export async function parse(call: Call): Promise<number> {
  const { dir, path, boxes, rows } = await open(call);
  ensureIgnoreRules(await openProject(dir));
  writeTaskList(dir, path, rows);
  print(`Wrote ${plural(boxes.length, "box", "boxes")} to ${TASKS_YAML}.`);
  return 0;
}

export async function exportYaml(call: Call): Promise<number> {
  const { dir, path, rows } = await open(call);
  print(tasksYaml(relative(dir, path), rows).trimEnd());
  return 0;
}
