// Writes objects and refs directly, so that no hook, filter, signer or index of the user's has a part in it.
import { Buffer } from "node:buffer";
import fs from "node:fs";
import { join } from "node:path";
import { remove, statOf } from "./files.ts";
import { entriesOf, git, type Repository } from "./git.ts";
import { MECHANICAL } from "./git_worktree.ts";

/** A mode and a blob's id, as in "100644 1a2b…". */
export type Entry = string;

/** Entries by their paths from the root. A path with none is a deletion. */
export type Entries = Iterable<readonly [string, Entry | undefined]>;

const BYTES_AT_ONCE = 32 * 1024 * 1024;
const MOST_ARGUMENTS = 500;

const PLAIN_INDEX = ["core.sparseCheckout", "index.sparse", "core.splitIndex", "core.untrackedCache"]
  .flatMap((setting) => ["-c", `${setting}=false`]);

export const blobOf = (entry: Entry): string => entry.slice(entry.indexOf(" ") + 1);

/** How git writes the side of a change on which there is no file. */
export const isMissing = (entry: Entry): boolean => entry.startsWith("000000");

/** The entry of no file, in a repository whose ids are as long as this one. */
export const noEntry = (anyId: string): Entry => `000000 ${"0".repeat(anyId.length)}`;

export const isSubmodule = (entry: Entry): boolean => entry.startsWith("160000");

export const isLink = (entry: Entry): boolean => entry.startsWith("120000");

/** A file as git would hold it, byte for byte. Nothing for what is neither a file nor a link, or cannot be read. */
export function readAsBlob(path: string): { mode: string; bytes: Buffer } | undefined {
  const stats = statOf(path, fs.lstatSync);
  try {
    if (stats?.isSymbolicLink()) return { mode: "120000", bytes: fs.readlinkSync(path, "buffer") };
    return stats?.isFile()
      ? { mode: stats.mode & 0o100 ? "100755" : "100644", bytes: fs.readFileSync(path) }
      : undefined;
  } catch {
    return undefined;
  }
}

/** Stores the files at these paths. Many become one pack, which git's housekeeping does not count as clutter. */
export async function writeBlobs(root: string, paths: string[]): Promise<Map<string, Entry>> {
  const entries = new Map<string, Entry>();
  for (let at = 0; at < paths.length;) {
    const batch: { path: string; mode: string }[] = [];
    const stream: Buffer[] = [];
    for (let size = 0; at < paths.length && size < BYTES_AT_ONCE; at++) {
      const file = readAsBlob(join(root, paths[at]));
      if (!file) continue;
      batch.push({ path: paths[at], mode: file.mode });
      stream.push(
        Buffer.from(`blob\nmark :1\ndata ${file.bytes.length}\n`),
        file.bytes,
        Buffer.from("\nget-mark :1\n"),
      );
      size += file.bytes.length + 1024;
    }
    const ids = (await git(root, [...MECHANICAL, "fast-import", "--quiet"], Buffer.concat(stream))).split("\n");
    batch.forEach(({ path, mode }, index) => entries.set(path, `${mode} ${ids[index]}`));
  }
  return entries;
}

/** Stores bytes as they are, and returns the blob's id. */
export const writeBlob = (root: string, bytes: Uint8Array): Promise<string> =>
  git(root, ["hash-object", "-w", "--no-filters", "--stdin"], Buffer.from(bytes));

/** The input of `update-index -z --index-info`. Deletions come first, since a folder may have taken a file's place. */
export function indexInfo(entries: Entries, idLength: number): string {
  const [deleted, added]: string[][] = [[], []];
  for (const [path, entry] of entries) {
    if (entry && !isMissing(entry)) added.push(`${entry}\t${path}\0`);
    else deleted.push(`0 ${"0".repeat(idLength)}\t${path}\0`);
  }
  return deleted.join("") + added.join("");
}

/** Builds trees in an index of its own, which is kept between them. */
export class TreeBuilder {
  constructor(private readonly repo: Repository, readonly index: string) {}

  /** Starts afresh, from a commit or from nothing. */
  async reset(commit: string | undefined): Promise<void> {
    for (const path of [this.index, `${this.index}.lock`]) remove(path);
    await this.git(["read-tree", commit ?? "--empty"]);
  }

  /** `head` is the commit that it started from, which alone has files to delete. */
  async write(entries: Entries, head: string | undefined): Promise<string> {
    const info = indexInfo(
      head ? entries : [...entries].filter(([, entry]) => entry && !isMissing(entry)),
      head?.length ?? 0,
    );
    if (info) await this.git(["update-index", "-z", "--index-info"], info);
    return await this.git(["write-tree", "--missing-ok"]);
  }

  /** Writes every file of the index below `folder`, through git's filters. */
  async checkOut(folder: string): Promise<void> {
    await this.git(["checkout-index", "--all", "--force", `--prefix=${folder}/`]);
  }

  private git(args: string[], input?: string): Promise<string> {
    return git(this.repo.root, [...MECHANICAL, ...PLAIN_INDEX, ...args], input, { GIT_INDEX_FILE: this.index });
  }
}

/** A tree of `entries` on top of a commit's, or of them alone. */
export async function writeTree(repo: Repository, index: string, entries: Entries, base?: string): Promise<string> {
  const builder = new TreeBuilder(repo, index);
  await builder.reset(base);
  return await builder.write(entries, base).finally(() => remove(index));
}

export function writeCommit(
  root: string,
  tree: string,
  parents: (string | undefined)[],
  text: string,
): Promise<string> {
  const who = `ralph <ralph@localhost> ${Math.floor(Date.now() / 1000)} +0000`;
  const links = [...new Set(parents)].flatMap((parent) => parent ? `parent ${parent}\n` : []).join("");
  const commit = `tree ${tree}\n${links}author ${who}\ncommitter ${who}\n\n${text}\n`;
  return git(root, ["hash-object", "-t", "commit", "-w", "--stdin"], commit);
}

/** Sets each ref, or deletes one that has no commit. */
export async function setRefs(root: string, refs: [name: string, commit: string | undefined][]): Promise<void> {
  const commands = refs.map(([name, commit]) => commit ? `update ${name} ${commit}\n` : `delete ${name}\n`).join("");
  if (commands) await git(root, [...MECHANICAL, "update-ref", "--stdin"], commands);
}

/** The refs under these names, each with its object. */
export async function listRefs(root: string, ...names: string[]): Promise<Map<string, string>> {
  const rows = await git(root, [
    "for-each-ref",
    "--format=%(refname) %(objectname)",
    ...names,
  ]);
  return new Map(rows.split("\n").filter(Boolean).map((row) => row.split(" ") as [string, string]));
}

/** Each file that differs between two trees, with its entry in both. One of zeros stands for none. */
export async function changedBlobs(root: string, from: string, to: string): Promise<[string, string, string][]> {
  const fields = from === to ? [] : entriesOf(await git(root, ["diff-tree", "-r", "-z", "--no-renames", from, to]));
  return Array.from({ length: fields.length / 2 }, (_, index) => {
    const [oldMode, mode, oldBlob, blob] = fields[2 * index].slice(1).split(" ");
    return [fields[2 * index + 1], `${oldMode} ${oldBlob}`, `${mode} ${blob}`];
  });
}

/** Reads the rows of `ls-tree` or `ls-files --stage`, in which the mode is the first word and the id the longest. */
function entriesListed(listing: string): Map<string, Entry> {
  const rows = listing.matchAll(/(\d+) (?:[a-z]+ )?([\da-f]{40,})(?: \d)?\t([^\0]+)\0/g);
  return new Map(rows.map(([, mode, blob, path]) => [path, `${mode} ${blob}`]));
}

/** What a tree has at these paths. */
export async function entriesIn(root: string, tree: string, paths: string[]): Promise<Map<string, Entry>> {
  if (paths.length === 0) return new Map();
  const chosen = paths.length > MOST_ARGUMENTS ? [] : paths;
  return entriesListed(await git(root, [...MECHANICAL, "ls-tree", "-r", "-z", tree, "--", ...chosen]));
}

export const entriesInIndex = async (root: string): Promise<Map<string, Entry>> =>
  entriesListed(await git(root, ["ls-files", "--stage", "-z"]));
