import { createHash } from "node:crypto";
import fs from "node:fs";
import { join } from "node:path";
import { fromProject } from "../core/text/project_path.ts";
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

/** A working tree at one moment, as far as it differs from HEAD. */
export interface Snapshot extends Position {
  operation?: Operation;
  /** A fingerprint for each of the project's uncommitted files, by its path from the project. */
  dirty: Map<string, string>;
  /** The same for the whole repository. These two have paths from its root. */
  inRepo: Map<string, string>;
  tracked: Map<string, Tracked>;
}

export const NO_GIT: Snapshot = { dirty: new Map(), inRepo: new Map(), tracked: new Map() };

/** Past these, size and time stand in for the content. */
const LARGEST_HASHED = 1024 * 1024;
const MOST_HASHED = 1000;

/** How many fields come before the path, for each kind of entry in git's porcelain v2 format. */
const FIELDS_BEFORE_PATH: Record<string, number> = { "1": 8, u: 10, "?": 1 };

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

/**
 * One run of `git status` for `dir`, which lies at `prefix` in its repository. A file that `earlier` has is
 * fingerprinted in the same way again, or it would seem to have changed.
 */
export async function takeSnapshot(dir: string, prefix: string, earlier = NO_GIT): Promise<Snapshot> {
  const flags = ["--porcelain=v2", "-z", "--branch", "--no-ahead-behind", "--no-renames", "--untracked-files=all"];
  const entries = (await git(dir, ["status", ...flags])).split("\0");
  const header = (name: string): string | undefined => {
    const value = entries.find((entry) => entry.startsWith(`# branch.${name} `))?.split(" ")[2];
    return value === "(initial)" || value === "(detached)" ? undefined : value;
  };
  const root = join(dir, prefix.replace(/[^/]+/g, ".."));
  const [inRepo, tracked] = [new Map<string, string>(), new Map<string, Tracked>()];
  for (const entry of entries) {
    if (!(entry[0] in FIELDS_BEFORE_PATH)) continue;
    const fields = entry.split(" ");
    const path = fromProject("", fields.slice(FIELDS_BEFORE_PATH[entry[0]]).join(" "));
    const known = earlier.inRepo.get(path);
    const print = fingerprint(`${root}/${path}`, known ? isHash(known) : entries.length <= MOST_HASHED);
    inRepo.set(path, typeof print === "string" ? print : await print);
    if (entry[0] === "1") tracked.set(path, trackedOf(fields));
  }
  const inProject = (): [string, string][] =>
    [...inRepo].flatMap(([path, print]) =>
      `${path}/`.startsWith(prefix) ? [[fromProject(prefix, path) || ".", print]] : []
    );
  const operation = entries.some((entry) => entry.startsWith("u ")) ? BARE_CONFLICT : undefined;
  const dirty = prefix ? new Map(inProject()) : inRepo;
  return { head: header("oid"), branch: header("head"), operation, dirty, inRepo, tracked };
}

/** The uncommitted files that differ between two snapshots: the project's, or those of the whole repository. */
export function editedPaths(before: Snapshot, after: Snapshot, of: "dirty" | "inRepo" = "dirty"): string[] {
  const paths: string[] = [];
  after[of].forEach((print, path) => before[of].get(path) !== print && paths.push(path));
  const added = paths.filter((path) => !before[of].has(path)).length;
  const noneIsGone = before[of].size + added === after[of].size;
  return noneIsGone ? paths : [...before[of].keys().filter((path) => !after[of].has(path)), ...paths];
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
