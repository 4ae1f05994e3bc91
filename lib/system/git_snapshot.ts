import { createHash } from "node:crypto";
import fs from "node:fs";
import { join, posix } from "node:path";
import { askGit, entriesOf, git, since } from "./git.ts";
import { BARE_CONFLICT, type Operation } from "./git_operation.ts";

/** Where HEAD is. */
export interface Position {
  head?: string;
  branch?: string;
}

/** A working tree at one moment, as far as it differs from HEAD. Paths start at the project. */
export interface Snapshot extends Position {
  operation?: Operation;
  /** A fingerprint for each uncommitted file. */
  dirty: Map<string, string>;
}

export const NO_GIT: Snapshot = { dirty: new Map() };

/** Past these, size and time stand in for the content. */
const LARGEST_HASHED = 1024 * 1024;
const MOST_HASHED = 1000;

/** How many fields come before the path, for each kind of entry in git's porcelain v2 format. */
const FIELDS_BEFORE_PATH: Record<string, number> = { "1": 8, u: 10, "?": 1 };

async function fingerprint(path: string, mayHash: boolean): Promise<string> {
  try {
    const stats = fs.lstatSync(path);
    if (stats.isDirectory() && fs.existsSync(join(path, ".git"))) {
      const { head, dirty } = await takeSnapshot(path, "");
      return `${head} ${[...dirty]}`;
    }
    if (!mayHash || !stats.isFile() || stats.size > LARGEST_HASHED) return `${stats.size} ${stats.mtimeMs}`;
    return createHash("sha1").update(fs.readFileSync(path)).digest("base64");
  } catch {
    return "gone";
  }
}

/** A path from the repository's root, as one from the project at `prefix`. */
export const fromProject = (prefix: string, path: string): string => posix.relative(`/${prefix}`, `/${path}`);

const isHash = (print: string): boolean => !print.includes(" ");

export const stillHas = async (path: string, print: string): Promise<boolean> =>
  await fingerprint(path, isHash(print)) === print;

/**
 * One run of `git status`, limited to `dir`, which lies at `prefix` in its repository. A file that `earlier` has is
 * fingerprinted in the same way again, or it would seem to have changed.
 */
export async function takeSnapshot(dir: string, prefix: string, earlier = NO_GIT): Promise<Snapshot> {
  const flags = ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all"];
  const entries = (await git(dir, ["status", ...flags, ...prefix ? ["--", "."] : []])).split("\0");
  const header = (name: string): string | undefined => {
    const value = entries.find((entry) => entry.startsWith(`# branch.${name} `))?.split(" ")[2];
    return value === "(initial)" || value === "(detached)" ? undefined : value;
  };
  const dirty = new Map<string, string>();
  for (const entry of entries) {
    if (!(entry[0] in FIELDS_BEFORE_PATH)) continue;
    const fromRoot = entry.split(" ").slice(FIELDS_BEFORE_PATH[entry[0]]).join(" ");
    const path = fromProject(prefix, fromRoot) || ".";
    const print = earlier.dirty.get(path);
    dirty.set(path, await fingerprint(join(dir, path), print ? isHash(print) : entries.length <= MOST_HASHED));
  }
  const operation = entries.some((entry) => entry.startsWith("u ")) ? BARE_CONFLICT : undefined;
  return { head: header("oid"), branch: header("head"), operation, dirty };
}

/** The uncommitted files that differ between two snapshots. */
export function editedPaths(before: Snapshot, after: Snapshot): string[] {
  const paths = new Set([...before.dirty.keys(), ...after.dirty.keys()]);
  return [...paths].filter((path) => before.dirty.get(path) !== after.dirty.get(path));
}

/** The files that differ between two commits, by their paths from the project. Those outside it start with `..`. */
export async function committedPaths(
  dir: string,
  prefix: string,
  from: string | undefined,
  to: string,
): Promise<string[]> {
  const range = from ? ["diff-tree", "-r", from, to] : ["ls-tree", "-r", "--full-tree", to];
  const names = await askGit(dir, [range[0], "-z", "--name-only", ...range.slice(1)]);
  return entriesOf(names).map((name) => fromProject(prefix, name));
}

/** For each line of a file that a commit after `base` wrote, that commit. */
export async function commitsByLine(dir: string, path: string, base: string | undefined): Promise<Map<number, string>> {
  const blame = await askGit(dir, ["blame", "--root", "-l", "-s", since(base), "--", path]) ?? "";
  const lines = blame.split("\n").map((line, index) => [index + 1, line.split(" ", 1)[0]] as const);
  return new Map(lines.filter(([, commit]) => /^[\da-f]+$/.test(commit)));
}

/** Every file that a commit after `base` changed, also where a later commit undid that. */
export async function pathsInCommits(dir: string, prefix: string, base: string | undefined): Promise<string[]> {
  const flags = ["-c", "-z", "--name-only", "--format=", "--no-renames", "--no-show-signature"];
  const names = await askGit(dir, ["-c", "diff.relative=false", "log", "--root", ...flags, since(base), "--"]);
  return [...new Set(entriesOf(names))].map((name) => fromProject(prefix, name));
}
