import { accessSync, constants, lstatSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { hasToolsName, isNamedLikeOutput, marksOfTools } from "../../core/checks/ignored_roles.ts";
import type { NotKept } from "../../core/record/kept.ts";
import { mayHoldSecrets } from "../../core/text/secrets.ts";
import { readRange } from "../../system/file_tail.ts";
import { isFile, statOf } from "../../system/files.ts";
import { entriesOf, git } from "../../system/git.ts";
import { isRepository } from "../../system/git_nested.ts";
import { LARGEST_KEPT, MOST_BYTES_KEPT } from "./site.ts";

const MOST_IN_FOLDER = 1000;
const MOST_BYTES_OF_OUTPUT = 50 * 1024 * 1024;
/** PostgreSQL, MySQL and MariaDB, and MongoDB. Old files among such a folder's newer ones would corrupt it. */
export const MARKS_OF_DATABASES = ["PG_VERSION", "ibdata1", "WiredTiger"];
/** ELF and Mach-O. */
const PROGRAMS = ["7f454c46", "cffaedfe"];

/** The ignored files that get a copy, and what is worth naming of those that cannot have one. */
export interface Survey {
  files: string[];
  notKept: NotKept[];
}

interface Sized {
  path: string;
  size: number;
}

type Found = NotKept | Sized;

export const isDatabase = (folder: string): boolean => MARKS_OF_DATABASES.some((name) => isFile(join(folder, name)));

/** Whether there is evidence that a tool can make a file or a folder again. */
export function isToolsOwn(place: string, isFolder: boolean): boolean {
  const name = basename(place);
  return hasToolsName(name) || (isFolder && marksOfTools(name).some((mark) => isFile(join(place, mark))));
}

/** Whether the file `path`, of which `folder` has a version, is named like a build's output or is a compiled program. */
export function mayBeOutput(folder: string, path: string): boolean {
  const stats = statOf(join(folder, path), lstatSync);
  if (isNamedLikeOutput(path, stats?.isDirectory())) return true;
  const isExecutable = stats !== undefined && stats.isFile() && (stats.mode & 0o500) === 0o500;
  return isExecutable && PROGRAMS.includes(readRange(join(folder, path), 0, 4).toString("hex"));
}

/** With `outputs`, what may be output is added to that list, and is not walked. */
function* walk(root: string, path: string, outputs?: string[]): Generator<Found> {
  const place = join(root, path);
  const stats = statOf(place, lstatSync);
  if (!stats || isToolsOwn(place, stats.isDirectory())) return;
  try {
    if (outputs && mayBeOutput(root, path)) outputs.push(path);
    else if (stats.isDirectory()) {
      if (isRepository(place)) return yield { path, reason: "a repository of its own" };
      if (isDatabase(place)) return yield { path, reason: "a database" };
      for (const name of readdirSync(place)) yield* walk(root, `${path}/${name}`, outputs);
    } else if (stats.isFile() || stats.isSymbolicLink()) {
      if (stats.isFile()) accessSync(place, constants.R_OK);
      yield stats.size > LARGEST_KEPT ? { path, reason: "too large" } : { path, size: stats.size };
    }
  } catch {
    yield { path, reason: "unreadable" };
  }
}

function findIn(root: string, path: string, outputs?: string[]): Found[] {
  const some = walk(root, path, outputs).take(MOST_IN_FOLDER + 1).toArray();
  return some.length > MOST_IN_FOLDER ? [{ path, reason: "too large" }] : some;
}

/**
 * Git lists a folder's files one by one where it tracks another there, or a rule reads `pgdata/*`. This leaves out those
 * of a tool's folder, and puts a database's folder in the place of its files.
 */
export function byTheirFolders(root: string, paths: readonly string[]): string[] {
  const foldersAbove = (path: string): string[] => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
  const folders = [...new Set(paths.flatMap(foldersAbove))];
  const databases = new Set(folders.filter((folder) => isDatabase(join(root, folder))));
  const tools = new Set(folders.filter((folder) => isToolsOwn(join(root, folder), true)));
  const wanted = paths.filter((path) => mayHoldSecrets(path) || !foldersAbove(path).some((above) => tools.has(above)));
  return [...new Set(wanted.map((path) => foldersAbove(path).find((folder) => databases.has(folder)) ?? path))];
}

/** The tracked files whose changes git has been told not to look for. Like ignored ones, they are in no checkpoint. */
export async function unwatchedFiles(root: string): Promise<string[]> {
  const entries = entriesOf(await git(root, ["ls-files", "-v", "-z"]));
  return entries.filter((entry) => /^[a-zS] /.test(entry)).map((entry) => entry.slice(2));
}

/** The smallest of the files that fit into `room` bytes together. */
function fitting(found: Found[], room: number): Set<Found> {
  const bySize = found.filter((file) => "size" in file).sort((a, b) => a.size - b.size);
  return new Set(bySize.filter(({ size }) => (room -= size) >= 0));
}

/** `ignored` are files and whole folders, as git lists them. What may be output has a small allowance of its own. */
export function surveyIgnored(root: string, ignored: string[]): Survey {
  const outputs: string[] = [];
  const found = byTheirFolders(root, ignored).flatMap((path) => findIn(root, path, outputs));
  const copied = fitting(found, MOST_BYTES_KEPT);
  const inOutputs = outputs.map((path) => findIn(root, path)).sort((a, b) => a.length - b.length).flat();
  const copiedOutput = fitting(inOutputs.slice(0, MOST_IN_FOLDER), MOST_BYTES_OF_OUTPUT);
  return {
    files: [...copied, ...copiedOutput].map(({ path }) => path),
    notKept: found.filter((file) => !copied.has(file))
      .map((file) => "reason" in file ? file : { path: file.path, reason: "too large" }),
  };
}
