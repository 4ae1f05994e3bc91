import { realpathSync } from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { UserError } from "../../core/user_error.ts";
import { createFile, isFile } from "../../system/files.ts";
import { RALPH_DIR } from "../paths.ts";
import type { Warn } from "../state_file.ts";
import { isUntouched } from "../templates.ts";
import template from "../templates/named.md" with { type: "text" };
import { liveLoop, type NamedLoop, newLoop, ownTaskPath, readLoop, taskFileOf } from "./loops.ts";
import { assertFreeName, isPath, isReserved, nameAfter } from "./names.ts";

/** An unfinished loop carries on. A completed one begins again, with none of its old settings. */
const takenUp = (loop: NamedLoop): NamedLoop => loop.status === "completed" ? newLoop(loop.name, loop.taskFile) : loop;

function loopByName(dir: string, name: string, warn?: Warn): NamedLoop {
  const known = readLoop(dir, name, RALPH_DIR, warn);
  if (known) return takenUp(known);
  assertFreeName(name);
  return newLoop(name);
}

function loopByPath(dir: string, path: string, warn?: Warn): NamedLoop {
  if (!isFile(resolve(dir, path))) {
    throw new UserError(`There is no file "${path}". Check the path, or give a plain name to get a template.`);
  }
  const file = join(realpathSync(dirname(resolve(dir, path))), basename(path));
  // Several tools call every plan "tasks", and name its folder.
  const plain = readLoop(dir, nameAfter(file), RALPH_DIR, warn);
  const goesByFolder = basename(file) === "tasks.md" && dirname(file) !== dir && !isReserved(basename(dirname(file))) &&
    dirname(file) !== join(dir, RALPH_DIR) && !(plain && taskFileOf(dir, plain) === file);
  const name = nameAfter(goesByFolder ? `${dirname(file)}.md` : file);
  const known = readLoop(dir, name, RALPH_DIR, warn);
  if (known && taskFileOf(dir, known) === file) return takenUp(known);
  if (known && known.status !== "completed") {
    throw new UserError(`The loop "${name}" works on ${known.taskFile}. Rename ${path}, or \`ralph cancel ${name}\`.`);
  }
  if (dirname(file) === join(dir, RALPH_DIR)) assertFreeName(name);
  return newLoop(name, relative(dir, file));
}

/** The loop that `ralph start TARGET` means. Without `warn`, which sets a corrupt state aside, nothing is written. */
export const loopByTarget = (dir: string, target: string, warn?: Warn): NamedLoop =>
  isPath(target) && !readLoop(dir, target) ? loopByPath(dir, target, warn) : loopByName(dir, target, warn);

export function assertNotLive(dir: string, { name }: NamedLoop): void {
  if (liveLoop(dir)?.name !== name) return;
  throw new UserError(
    `The loop "${name}" is already active. Watch it with \`ralph monitor\`, or pause it with \`ralph stop\`.`,
  );
}

/** Whether there is a task, rather than nothing or the untouched template. */
export const hasTask = (dir: string, loop: NamedLoop): boolean => !isUntouched(taskFileOf(dir, loop), template);

/** Gives a new loop its template. False when the loop has a file, or had one. */
export function createTemplate(dir: string, loop: NamedLoop): boolean {
  const isNew = loop.startedAt === undefined && loop.taskFile === ownTaskPath(loop.name);
  return isNew && createFile(taskFileOf(dir, loop), template);
}

export function assertHasTask(dir: string, loop: NamedLoop): void {
  const { name, taskFile } = loop;
  if (hasTask(dir, loop)) return;
  if (isFile(taskFileOf(dir, loop))) throw new UserError(`There is no task yet: edit ${taskFile} first.`);
  const branch = loop.flags?.branch;
  if (branch) {
    throw new UserError(`There is no ${taskFile} here. The loop "${name}" works on branch ${branch}: switch to it.`);
  }
  const orCancel = readLoop(dir, name) ? `, or forget the loop with \`ralph cancel ${name}\`` : "";
  throw new UserError(`The loop "${name}" has no task file. Write ${taskFile}${orCancel}.`);
}
