import type { Buffer } from "node:buffer";
import fs from "node:fs";
import { basename, dirname, isAbsolute, join, relative } from "node:path";
import process from "node:process";
import { UserError } from "../core/user_error.ts";
import { folderLoss } from "./held_folder.ts";

export const errorCode = (error: unknown): string | undefined => (error as NodeJS.ErrnoException | undefined)?.code;

const FILE_PROBLEMS: Record<string, string> = {
  ENOSPC: "the disk is full. Free some space",
  EDQUOT: "the disk quota is used up. Free some space",
  EFBIG: "the file is larger than the system allows. Raise the limit",
  EROFS: "the file system is read-only. Make it writable",
  EACCES: "permission was denied. Check its owner and mode",
  EPERM: "permission was denied. Check its owner and mode",
  ENAMETOOLONG: "the name is too long. Shorten it",
  EISDIR: "it is a folder. Move it away",
  ENOTDIR: "a file stands where a folder is needed. Move it away",
  EEXIST: "a file stands where a folder is needed. Move it away",
};

/** Turns the operating system's refusal into one that the user can act on. Other errors pass unchanged. */
export function explainFileError(error: unknown, verb: "read" | "write", path: string): unknown {
  const problem = FILE_PROBLEMS[errorCode(error) ?? ""];
  return problem ? new UserError(`Cannot ${verb} ${path}: ${problem}, and try again.`) : error;
}

export function statOf(path: string, stat = fs.statSync): fs.Stats | undefined {
  try {
    return stat(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

export const isFile = (path: string): boolean => statOf(path)?.isFile() ?? false;

export const isFolder = (path: string): boolean => statOf(path)?.isDirectory() ?? false;

export function isWithin(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith("../") && !isAbsolute(way);
}

/** Nothing when there is no such file. */
export function readBytes(path: string): Buffer | undefined {
  try {
    return isFile(path) ? fs.readFileSync(path) : undefined;
  } catch (error) {
    if (errorCode(error) === "ENOENT") return undefined;
    throw explainFileError(error, "read", path);
  }
}

export const readText = (path: string): string | undefined => readBytes(path)?.toString();

export const listFolder = (path: string): string[] => isFolder(path) ? fs.readdirSync(path).sort() : [];

export function removeIfEmpty(folder: string): void {
  if (isFolder(folder) && listFolder(folder).length === 0) fs.rmdirSync(folder);
}

export const remove = (path: string): void => fs.rmSync(path, { recursive: true, force: true });

/** Sets the times of a file that exists to now. */
export const touch = (path: string): void => fs.utimesSync(path, new Date(), new Date());

/** Makes a folder and those above it, but none once the project's own is gone: that would make its old path again. */
export function makeFolder(path: string): void {
  const loss = folderLoss();
  if (loss) throw loss;
  fs.mkdirSync(path, { recursive: true });
}

/** Runs `write`, making the file's folder when it is missing. An agent may delete that folder at any moment. */
export function writing<Result>(path: string, write: () => Result): Result {
  for (let tries = 0;; tries++) {
    try {
      if (tries > 0) makeFolder(dirname(path));
      return write();
    } catch (error) {
      if (errorCode(error) !== "ENOENT" || tries === 5) throw explainFileError(error, "write", path);
    }
  }
}

/** Writes a draft beside `path` and hands it to `place`, so that no reader ever sees half a file. */
function viaDraft<Result>(
  path: string,
  data: string | Uint8Array,
  mode: number | undefined,
  place: (draft: string) => Result,
): Result {
  const draft = join(dirname(path), `.${basename(path)}.${process.pid}.ralph-tmp`);
  return writing(path, () => {
    try {
      fs.writeFileSync(draft, data, { mode });
      return place(draft);
    } catch (error) {
      if (isFile(draft)) remove(draft);
      throw error;
    }
  });
}

/** Replaces a file in one step. It keeps its mode, and a symbolic link keeps pointing at it. A new one gets `mode`. */
export function writeAtomic(path: string, data: string | Uint8Array, mode?: number): void {
  const existing = statOf(path, fs.lstatSync);
  if (existing?.isSymbolicLink() && fs.existsSync(path)) return writeAtomic(fs.realpathSync(path), data);
  viaDraft(path, data, existing?.isFile() ? existing.mode : mode, (draft) => fs.renameSync(draft, path));
}

/** Creates a file, whole, unless there is one. Of two processes that try at once, exactly one gets true. */
export function createFile(path: string, data: string | Uint8Array, mode?: number): boolean {
  if (fs.existsSync(path)) return false;
  return viaDraft(path, data, mode, (draft) => {
    try {
      fs.linkSync(draft, path);
    } catch (error) {
      if (errorCode(error) === "EEXIST") return false;
      // Some file systems have no hard links.
      fs.copyFileSync(draft, path, fs.constants.COPYFILE_EXCL);
    } finally {
      remove(draft);
    }
    return true;
  });
}
