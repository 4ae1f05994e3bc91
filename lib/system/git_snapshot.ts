import { createHash } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { fromProject, fromRoot } from "../core/text/project_path.ts";
import { askGit, entriesOf, git, since } from "./git.ts";
import { BARE_CONFLICT, type Operation } from "./git_operation.ts";

/** Where HEAD is. */
export interface Position {
  head?: string;
  branch?: string;
}

/** What git holds of a file that has uncommitted changes. An entry is a mode and a blob's id, as in "100644 1a2b…". */
export interface Tracked {
  /** Its entry in HEAD. */
  base?: string;
  /** Its entry in the index, where that differs from HEAD's. A mode of zeros is a deletion. */
  staged?: string;
  /** What is staged is not what is in the file. */
  isPartlyStaged: boolean;
}

type Fingerprints = ReadonlyMap<string, string>;

/** A working tree at one moment, as far as it differs from HEAD. */
export interface Snapshot extends Position {
  operation?: Operation;
  /** A fingerprint for each of the project's uncommitted files, by its path from the project. */
  dirty: Fingerprints;
  /** The same for the whole repository. These two have paths from its root. */
  inRepo: Fingerprints;
  tracked: ReadonlyMap<string, Tracked>;
}

export const NO_GIT: Snapshot = { dirty: new Map(), inRepo: new Map(), tracked: new Map() };

/** Past these, size and time stand in for the content. */
const LARGEST_HASHED = 1024 * 1024;
const MOST_HASHED = 1000;

/** What comes before a file's path in git's porcelain v2 format, if it is untracked, changed or in conflict. */
const BEFORE_PATH = /^(?:\? |1 (?:\S+ ){7}|u (?:\S+ ){9})/;

/** A repository within the tree has its fingerprint only once git has been asked. */
function fingerprint(path: string, mayHash: boolean): string | Promise<string> {
  try {
    const stats = fs.lstatSync(path);
    if (stats.isDirectory() && fs.existsSync(join(path, ".git"))) {
      return takeSnapshot(path, "").then(({ head, dirty }) => `${head} ${[...dirty]}`, () => "gone");
    }
    if (!mayHash || !stats.isFile() || stats.size > LARGEST_HASHED) return `${stats.size} ${stats.mtimeMs}`;
    return createHash("sha1").update(fs.readFileSync(path)).digest("base64");
  } catch {
    return "gone";
  }
}

const isHash = (print: string): boolean => !print.includes(" ");

function trackedOf([, [inIndex, inTree], , headMode, indexMode, , headBlob, indexBlob]: string[]): Tracked {
  return {
    base: headMode === "000000" ? undefined : `${headMode} ${headBlob}`,
    staged: inIndex === "." ? undefined : `${indexMode} ${indexBlob}`,
    isPartlyStaged: inIndex !== "." && inTree !== ".",
  };
}

/** Returns `earlier` itself if it has the same fingerprints, so that comparing the two costs nothing later. */
const sharedWith = (earlier: Fingerprints, now: Fingerprints): Fingerprints =>
  differences(earlier, now).length === 0 ? earlier : now;

function inProject(inRepo: Fingerprints, prefix: string): Fingerprints {
  const within = [...inRepo].filter(([path]) => `${path}/`.startsWith(prefix));
  return new Map(within.map(([path, print]) => [fromProject(prefix, path) || ".", print]));
}

/**
 * One run of `git status` for `dir`, which lies at `prefix` in its repository. A file that `earlier` has is
 * fingerprinted in the same way again, or it would seem to have changed.
 */
export async function takeSnapshot(dir: string, prefix: string, earlier = NO_GIT): Promise<Snapshot> {
  const flags = ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all"];
  const status = git(dir, ["status", ...flags]);
  const root = join(dir, prefix.replace(/[^/]+/g, ".."));
  // Most of these files will be listed again, and in a large tree they take as long to look at as git takes.
  const known = new Map<string, string | Promise<string>>();
  for (const [path, print] of earlier.inRepo) known.set(path, fingerprint(`${root}/${path}`, isHash(print)));

  const entries = (await status).split("\0");
  const inRepo = new Map<string, string>();
  const tracked = new Map<string, Tracked>();
  for (const entry of entries) {
    const fields = BEFORE_PATH.exec(entry)?.[0];
    if (!fields) continue;
    const path = fromProject("", entry.slice(fields.length));
    const print = known.get(path) ?? fingerprint(`${root}/${path}`, entries.length <= MOST_HASHED);
    inRepo.set(path, typeof print === "string" ? print : await print);
    if (entry[0] === "1") tracked.set(path, trackedOf(fields.split(" ")));
  }
  const header = (name: string): string | undefined => {
    const value = entries.find((entry) => entry.startsWith(`# branch.${name} `))?.split(" ")[2];
    return value === "(initial)" || value === "(detached)" ? undefined : value;
  };
  const operation = entries.some((entry) => entry.startsWith("u ")) ? BARE_CONFLICT : undefined;
  const all = sharedWith(earlier.inRepo, inRepo);
  const dirty = prefix ? sharedWith(earlier.dirty, inProject(all, prefix)) : all;
  return { head: header("oid"), branch: header("head"), operation, dirty, inRepo: all, tracked };
}

/** Each guard compares the same two snapshots, which can have tens of thousands of files. */
const compared = new WeakMap<Fingerprints, WeakMap<Fingerprints, readonly string[]>>();

function differences(before: Fingerprints, after: Fingerprints): readonly string[] {
  if (before === after) return [];
  const known = compared.get(after)?.get(before);
  if (known) return known;
  const changed: string[] = [];
  for (const [path, print] of after) if (before.get(path) !== print) changed.push(path);
  const added = changed.filter((path) => !before.has(path));
  const gone = before.size + added.length === after.size ? [] : [...before.keys()].filter((path) => !after.has(path));
  const paths = [...gone, ...changed];
  compared.set(after, new WeakMap([[before, paths]]));
  return paths;
}

/** The uncommitted files that differ between two snapshots: the project's, or those of the whole repository. */
export const editedPaths = (before: Snapshot, after: Snapshot, of: "dirty" | "inRepo" = "dirty"): string[] => [
  ...differences(before[of], after[of]),
];

/** The snapshot as it would be if these files of the project at `prefix` had no uncommitted changes. */
export function withoutFiles(snapshot: Snapshot, prefix: string, paths: readonly string[]): Snapshot {
  if (!paths.some((path) => snapshot.inRepo.has(fromRoot(prefix, path)))) return snapshot;
  const dirty = new Map(snapshot.dirty);
  const inRepo = new Map(snapshot.inRepo);
  for (const path of paths) {
    dirty.delete(path);
    inRepo.delete(fromRoot(prefix, path));
  }
  return { ...snapshot, dirty, inRepo };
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
