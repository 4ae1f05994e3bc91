import { lstatSync, readdirSync } from "node:fs";
import { basename, join } from "node:path";
import { isRebuildable } from "../../core/checks/file_roles.ts";
import type { NotKept } from "../../core/record/kept.ts";
import { mayHoldSecrets } from "../../core/text/secrets.ts";
import { readRange } from "../../system/file_tail.ts";
import { isFile, statOf } from "../../system/files.ts";
import { entriesOf, git } from "../../system/git.ts";
import { isRepository } from "../../system/git_nested.ts";
import { LARGEST_KEPT, MOST_BYTES_KEPT } from "./site.ts";

const MOST_IN_FOLDER = 1000;
/** Tools leave one of these in a folder that they can make again. */
const MARKS_OF_TOOLS = ["CACHEDIR.TAG", "pyvenv.cfg", "CMakeCache.txt"];
/** PostgreSQL, MySQL and MariaDB, and MongoDB. Old files among such a folder's newer ones would corrupt it. */
const MARKS_OF_DATABASES = ["PG_VERSION", "ibdata1", "WiredTiger"];
/** ELF and Mach-O. */
const PROGRAMS = ["7f454c46", "cffaedfe"];

/** The ignored files that are worth a copy, and those that cannot have one. */
export interface Survey {
  files: string[];
  notKept: NotKept[];
}

type Found = NotKept | { path: string; size: number };

const isDatabase = (folder: string): boolean => MARKS_OF_DATABASES.some((name) => isFile(join(folder, name)));

function* walk(root: string, path: string): Generator<Found> {
  const place = join(root, path);
  const stats = statOf(place, lstatSync);
  if (!stats) return;
  if (isRebuildable(basename(path), stats.isDirectory()) && !(stats.isFile() && mayHoldSecrets(path))) return;
  try {
    if (stats.isDirectory()) {
      if (isRepository(place)) return yield { path, reason: "a repository of its own" };
      if (isDatabase(place)) return yield { path, reason: "a database" };
      if (MARKS_OF_TOOLS.some((name) => isFile(join(place, name)))) return;
      for (const name of readdirSync(place)) yield* walk(root, `${path}/${name}`);
    } else if (
      stats.isSymbolicLink() || (stats.isFile() && !PROGRAMS.includes(readRange(place, 0, 4).toString("hex")))
    ) {
      yield stats.size > LARGEST_KEPT ? { path, reason: "too large" } : { path, size: stats.size };
    }
  } catch {
    yield { path, reason: "unreadable" };
  }
}

/** Git lists such files one by one where it tracks another there, or a rule reads `dist/*`. */
const isInOutput = (path: string): boolean => path.split("/").slice(0, -1).some((name) => isRebuildable(name, true));

/** Puts a database's folder in the place of its files, which git lists one by one where a rule reads `pgdata/*`. */
function withWholeDatabases(root: string, paths: string[]): string[] {
  const foldersAbove = (path: string): string[] => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));
  const folders = [...new Set(paths.flatMap(foldersAbove))];
  const databases = new Set(folders.filter((folder) => isDatabase(join(root, folder))));
  return [...new Set(paths.map((path) => foldersAbove(path).find((folder) => databases.has(folder)) ?? path))];
}

/** The tracked files whose changes git has been told not to look for. Like ignored ones, they are in no checkpoint. */
export async function unwatchedFiles(root: string): Promise<string[]> {
  const entries = entriesOf(await git(root, ["ls-files", "-v", "-z"]));
  return entries.filter((entry) => /^[a-zS] /.test(entry)).map((entry) => entry.slice(2));
}

/** `ignored` are files and whole folders, as git lists them. */
export function surveyIgnored(root: string, ignored: string[]): Survey {
  const wanted = ignored.filter((path) => !isInOutput(path) || mayHoldSecrets(path));
  const found = withWholeDatabases(root, wanted).flatMap((path): Found[] => {
    const some = walk(root, path).take(MOST_IN_FOLDER + 1).toArray();
    return some.length > MOST_IN_FOLDER ? [{ path, reason: "too large" }] : some;
  });
  const survey: Survey = { files: [], notKept: found.filter((file) => "reason" in file) };
  let room = MOST_BYTES_KEPT;
  for (const { path, size } of found.filter((file) => "size" in file).sort((a, b) => a.size - b.size)) {
    if ((room -= size) >= 0) survey.files.push(path);
    else survey.notKept.push({ path, reason: "too large" });
  }
  return survey;
}
