import { existsSync, realpathSync, renameSync } from "node:fs";
import { dirname, extname, join, relative } from "node:path";
import { isFile, remove, writing } from "../../system/files.ts";
import { RALPH_DIR } from "../paths.ts";
import { ARCHIVE, type NamedLoop, readLoops, saveLoop, statePath, taskFileOf } from "./loops.ts";
import { isReserved, nameAfter } from "./names.ts";

/** Whether a loop's task file may go with it. A state file can name any path, so this trusts none. */
function ownsTaskFile(dir: string, loop: NamedLoop): boolean {
  const file = taskFileOf(dir, loop);
  if (!isFile(file) || isReserved(nameAfter(file))) return false;
  const isShared = readLoops(dir).some((other) => other.name !== loop.name && taskFileOf(dir, other) === file);
  return !isShared && realpathSync(dirname(file)) === realpathSync(join(dir, RALPH_DIR));
}

/** Returns the path that it deleted. */
export function deleteState(dir: string, name: string): string {
  remove(join(dir, statePath(name)));
  return statePath(name);
}

/** Returns the path, if the file was the loop's to delete. */
export function deleteTaskFile(dir: string, loop: NamedLoop): string | undefined {
  if (!ownsTaskFile(dir, loop)) return undefined;
  remove(taskFileOf(dir, loop));
  return relative(dir, taskFileOf(dir, loop));
}

/** An earlier loop of the same name may be in the archive already. */
function freeArchiveName(dir: string, name: string, extension: string): string {
  for (let number = 1;; number++) {
    const free = number === 1 ? name : `${name}-${number}`;
    const paths = [statePath(free, ARCHIVE), `${ARCHIVE}/${free}${extension}`];
    if (!paths.some((path) => existsSync(join(dir, path)))) return free;
  }
}

/** Moves a loop's state to the archive, and its task file if that is its own. Returns the loop as it is there. */
export function archiveLoop(dir: string, loop: NamedLoop): NamedLoop {
  const extension = extname(loop.taskFile);
  const name = freeArchiveName(dir, loop.name, extension);
  const moves = ownsTaskFile(dir, loop);
  const taskFile = moves ? `${ARCHIVE}/${name}${extension}` : loop.taskFile;
  const archived: NamedLoop = { ...loop, name, taskFile, status: loop.status === "active" ? "paused" : loop.status };
  saveLoop(dir, archived, ARCHIVE);
  if (moves) writing(join(dir, taskFile), () => renameSync(taskFileOf(dir, loop), join(dir, taskFile)));
  deleteState(dir, loop.name);
  return archived;
}
