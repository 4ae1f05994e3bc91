import { relative } from "node:path";
import type { Status } from "../../core/record/status.ts";
import { type Box, boxId } from "../../core/tasks/box.ts";
import { selectBox } from "../../core/tasks/select_box.ts";
import { plural } from "../../core/text/format.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { UserError } from "../../core/user_error.ts";
import { currentWork, lastWork } from "../../store/current_task.ts";
import { findWork, type FoundWork, NoWorkError } from "../../store/find_work.ts";
import { ensureIgnoreRules } from "../../store/ignore_rules.ts";
import { TASKS_YAML } from "../../store/paths.ts";
import { openProject, projectDir } from "../../store/project.ts";
import type { Flags } from "../../store/setting_sources.ts";
import { type Config, isFromUser, loadConfig } from "../../store/settings.ts";
import { readStatus } from "../../store/status_file.ts";
import {
  describeProblem,
  loadTaskFile,
  markBox,
  readTaskFile,
  type TaskRow,
  taskRow,
  tasksYaml,
  writeTaskList,
} from "../../store/task_file.ts";
import { isFile } from "../../system/files.ts";
import { complain, print } from "../../ui/terminal.ts";
import { type Call, NOT_SET_UP } from "../command.ts";

type Guess = (dir: string, status: Status) => FoundWork | undefined;

/** The file that the user names, or else the one that `guess` makes of the status. */
function chooseWork(dir: string, flags: Flags, guess: Guess): FoundWork {
  const config = loadConfig({ dir, flags });
  const isNamed = isFromUser(config, "taskFile") || isFromUser(config, "promptFile");
  return (isNamed ? undefined : guess(dir, readStatus(dir, Date.now()))) ?? findWork(config);
}

function locate({ flags }: Call, guess: Guess = currentWork): FoundWork & { dir: string; config: Config } {
  const dir = projectDir();
  try {
    const work = chooseWork(dir, flags, guess);
    if (!isFile(work.taskFile)) {
      throw new NoWorkError(`There is no ${relative(dir, work.taskFile)}. Create it, with a box a line.`);
    }
    return { ...work, dir, config: loadConfig({ dir, flags, frontMatter: readTaskFile(work.taskFile).frontMatter }) };
  } catch (error) {
    throw error instanceof NoWorkError ? new UserError(error.message, NOT_SET_UP) : error;
  }
}

function open(call: Call): { dir: string; path: string; boxes: Box[]; rows(): TaskRow[] } {
  const { dir, taskFile: path, config } = locate(call);
  const { boxes, warnings } = loadTaskFile(path);
  for (const warning of warnings) complain(describeProblem(path, warning));
  const rows = (): TaskRow[] => loadTaskFile(path).boxes.map((box) => taskRow(box, config.settings.defaultGroup));
  return { dir, path, boxes, rows };
}

export function list(call: Call): number {
  const rows = open(call).rows();
  const width = rows.reduce((widest, { id }) => Math.max(widest, id.length), 0);
  const line = ({ id, status, description }: TaskRow): string =>
    `${id.padEnd(width)}  ${status.padEnd(9)}  ${oneLine(description, Infinity)}`;
  print(call.options.json ? JSON.stringify(rows, null, 2) : rows.map(line).join("\n") || "The task file has no boxes.");
  return 0;
}

export function next(call: Call): number {
  const box = selectBox(open(call).boxes);
  if (box) print(`${boxId(box)}|${box.status}|${oneLine(box.description, Infinity)}`);
  return 0;
}

function mark(call: Call, done: boolean): number {
  const { dir, path, boxes, rows } = open(call);
  const [id] = call.args;
  const box = boxes.find((box) => boxId(box) === id);
  if (!box) throw new UserError(`${relative(dir, path)} has no box "${id}". \`ralph task list\` shows the ids.`);
  markBox(path, box, done);
  if (isFile(`${dir}/${TASKS_YAML}`)) writeTaskList(dir, path, rows());
  print(`${done ? "Ticked" : "Unticked"} ${id}: ${oneLine(box.description)}`);
  return 0;
}

export const complete = (call: Call): number => mark(call, true);

export const incomplete = (call: Call): number => mark(call, false);

export async function parse(call: Call): Promise<number> {
  const { dir, path, boxes, rows } = open(call);
  ensureIgnoreRules(await openProject(dir));
  writeTaskList(dir, path, rows());
  print(`Wrote ${plural(boxes.length, "box", "boxes")} to ${TASKS_YAML}.`);
  return 0;
}

export function exportYaml(call: Call): number {
  const { dir, path, rows } = open(call);
  print(tasksYaml(relative(dir, path), rows()).trimEnd());
  return 0;
}

export async function accept(call: Call): Promise<number> {
  // It is the last run that advised this, whichever file that worked on.
  const { dir, taskFile, config } = locate(call, lastWork);
  await (await import("./accept.ts")).acceptChanges({ project: await openProject(dir), config, taskFile }, call.signal);
  return 0;
}
