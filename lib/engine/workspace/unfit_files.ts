import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { LeftOut } from "../../core/record/left_out.ts";
import { isSecretFile } from "../../core/text/secrets.ts";
import { readSmallFile } from "../../system/file_tail.ts";
import { statOf } from "../../system/files.ts";
import { objectSizes, readObjects } from "../../system/git.ts";
import type { WrittenFile } from "../../system/git_outgoing.ts";
import { keysIn } from "../../system/secrets.ts";

// Likely secrets and huge files are not for a commit, whoever made them. What a file had before is no news.

const HUGE = 10 * 1024 * 1024;
const LARGEST_SEARCHED = 1024 * 1024;
const READ_AT_ONCE = 100;

/** `before` is git's name for the file's last committed version, if it may have one. */
interface Version {
  path: string;
  size: number;
  keys: string[];
  before?: string;
}

async function findUnfit(dir: string, versions: Version[]): Promise<LeftOut[]> {
  const suspects = versions.filter(({ path, size, keys }) => size > HUGE || keys.length > 0 || isSecretFile(path));
  const sizes = await objectSizes(dir, suspects.flatMap(({ before }) => before ?? []));
  const texts = await readObjects(dir, [...sizes].flatMap(([name, size]) => size <= HUGE ? name : []));
  return suspects.flatMap(({ path, size, keys, before = "" }): LeftOut[] => {
    const hasNewKey = keys.some((key) => !texts.get(before)?.includes(key));
    if (hasNewKey || (isSecretFile(path) && !sizes.has(before))) return [{ path, reason: "secret" }];
    return size > HUGE && (sizes.get(before) ?? 0) <= HUGE ? [{ path, reason: "huge" }] : [];
  });
}

/** Of files in the working tree at `dir`. */
export function unfitFiles(dir: string, paths: string[]): Promise<LeftOut[]> {
  const versions = paths.flatMap((path) => {
    const stats = statOf(join(dir, path), lstatSync);
    if (!stats?.isFile()) return [];
    const keys = keysIn(path, readSmallFile(join(dir, path), LARGEST_SEARCHED));
    return { path, size: stats.size, keys, before: `HEAD:./${path}` };
  });
  return findUnfit(dir, versions);
}

/** Of files that are committed. */
export async function unfitInCommits(dir: string, files: WrittenFile[]): Promise<LeftOut[]> {
  const sizes = await objectSizes(dir, files.map(({ blob }) => blob));
  const versions: Version[] = [];
  for (let at = 0; at < files.length; at += READ_AT_ONCE) {
    const some = files.slice(at, at + READ_AT_ONCE).map((file) => ({ ...file, size: sizes.get(file.blob) ?? 0 }));
    const blobs = await readObjects(dir, some.flatMap(({ blob, size }) => size <= LARGEST_SEARCHED ? blob : []));
    versions.push(...some.map((file) => ({ ...file, keys: keysIn(file.path, String(blobs.get(file.blob) ?? "")) })));
  }
  return findUnfit(dir, versions);
}
