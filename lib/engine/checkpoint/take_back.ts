import { rmdirSync } from "node:fs";
import { dirname, join } from "node:path";
import process from "node:process";
import type { Span } from "../../core/loop/proof.ts";
import { isFolder, listFolder, remove } from "../../system/files.ts";
import { entriesOf, git, readObjects, tryGit } from "../../system/git.ts";
import { blobOf, changedBlobs, type Entry, isMissing, TreeBuilder, writeTree } from "../../system/git_objects.ts";
import { committedPaths } from "../../system/git_snapshot.ts";
import { MECHANICAL } from "../../system/git_worktree.ts";
import { writePrivate } from "../../system/private_files.ts";
import type { Place } from "./place.ts";

/** One file as it is, and as it would be without some change. */
export interface Versions {
  path: string;
  now: Entry;
  without: Entry;
}

export interface Change {
  files: Versions[];
  /** The files in which later work stands on the change, or is too near it. */
  conflicts: string[];
}

const isPlainFile = (entry: Entry): boolean => entry.startsWith("100");

/** `now` without the step from `was` to `is`. Nothing on a conflict. */
async function without(
  { repo: { root }, privateDir }: Place,
  now: Entry,
  was: Entry,
  is: Entry,
): Promise<Entry | undefined> {
  if ([was, is].some((entry) => entry.startsWith("160000"))) return undefined;
  if (now === is || now === was) return was;
  if (![now, was, is].every(isPlainFile)) return undefined;
  const [folder, blobs] = [join(privateDir, "merge"), [now, is, was].map(blobOf)];
  for (const [name, bytes] of await readObjects(root, blobs)) writePrivate(join(folder, name), bytes);
  const { ok, stdout } = await tryGit(root, ["merge-file", "--stdout", ...blobs.map((name) => join(folder, name))]);
  remove(folder);
  const mode = (now.slice(0, 6) === is.slice(0, 6) ? was : now).slice(0, 6);
  return ok ? `${mode} ${await git(root, ["hash-object", "-w", "--no-filters", "--stdin"], stdout)}` : undefined;
}

/** Works out what `tree` would be without the spans' changes to the chosen files. It changes nothing. */
export async function changeIn(
  place: Place,
  spans: readonly Pick<Span, "from" | "to">[],
  tree: string,
  isChosen: (path: string) => boolean,
): Promise<Change> {
  const files = new Map<string, Versions>();
  const conflicts = new Set<string>();
  for (const { from, to } of spans.toReversed()) {
    const later = new Map((await changedBlobs(place.repo.root, to, tree)).map(([path, , is]) => [path, is]));
    for (const [path, was, is] of await changedBlobs(place.repo.root, from, to)) {
      if (!isChosen(path)) continue;
      const now = later.get(path) ?? is;
      const earlier = await without(place, files.get(path)?.without ?? now, was, is);
      if (!earlier) conflicts.add(path);
      files.set(path, { path, now, without: earlier ?? was });
    }
  }
  return { files: [...files.values()].filter(({ now, without }) => now !== without), conflicts: [...conflicts] };
}

/** Those of `entries` that `tree` has otherwise. */
export async function differingFrom(
  { repo }: Place,
  tree: string,
  entries: Record<string, Entry>,
): Promise<Versions[]> {
  const rows = entriesOf(
    await git(repo.root, [...MECHANICAL, "ls-tree", "-r", "-z", tree, "--", ...Object.keys(entries)]),
  );
  const inTree = new Map(
    rows.map((row) => [row.slice(row.indexOf("\t") + 1), row.split("\t")[0].replace(/ \w+ /, " ")]),
  );
  return Object.entries(entries)
    .map(([path, without]) => ({ path, without, now: inTree.get(path) ?? `000000 ${"0".repeat(tree.length)}` }))
    .filter(({ now, without }) => now !== without);
}

export const entriesAs = (files: readonly Versions[], side: "now" | "without"): [string, Entry][] =>
  files.map((file) => [file.path, file[side]]);

/** Two trees that hold these files alone: without the change, and with it. */
export async function treesOf({ repo, privateDir }: Place, files: readonly Versions[]): Promise<[string, string]> {
  const index = join(privateDir, "change.index");
  return [
    await writeTree(repo, index, entriesAs(files, "without")),
    await writeTree(repo, index, entriesAs(files, "now")),
  ];
}

/** Makes the files below `folder` what the entries say. */
export async function writeEntries(place: Place, folder: string, entries: [string, Entry][]): Promise<void> {
  for (const [path] of entries.filter(([, entry]) => isMissing(entry))) {
    remove(join(folder, path));
    for (let above = dirname(path); above !== "."; above = dirname(above)) {
      const parent = join(folder, above);
      if (isFolder(parent) && listFolder(parent).length === 0 && parent !== process.cwd()) rmdirSync(parent);
    }
  }
  const builder = new TreeBuilder(place.repo, join(place.privateDir, "change.index"));
  await builder.reset(undefined);
  await builder.write(entries, undefined);
  await builder.checkOut(folder).finally(() => remove(builder.index));
}

/** A checkpoint may hold uncommitted work of the user's, which must not reach a commit. Such files go by the commits alone. */
async function committedPart(
  place: Place,
  spans: readonly Span[],
  paths: Set<string>,
  head: string,
): Promise<Versions[]> {
  const { root } = place.repo;
  const committed = new Set(await committedPaths(root, "", spans[0].base, head));
  const wereDirty = new Set<string>();
  for (const { base, from } of spans) {
    const paths = base
      ? (await changedBlobs(root, base, from)).map(([path]) => path)
      : await committedPaths(root, "", undefined, from);
    for (const path of paths) wereDirty.add(path);
  }
  const commits = spans.flatMap(({ base, head }) => base && head ? { from: base, to: head } : []);
  const isChosen = (path: string): boolean => paths.has(path) && committed.has(path);
  const whole = await changeIn(place, spans, head, isChosen);
  const isSafe = ({ path, without }: Versions): boolean => !wereDirty.has(path) || isMissing(without);
  const unsafe = new Set(whole.files.filter((file) => !isSafe(file)).map(({ path }) => path));
  const byCommits = await changeIn(place, commits, head, (path) => unsafe.has(path));
  return [{ ...whole, files: whole.files.filter(isSafe) }, byCommits]
    .flatMap(({ files, conflicts }) => files.filter(({ path }) => !conflicts.includes(path)));
}

/**
 * Takes a change out of the working tree. As much of it as is committed is taken out of the branch too, by a new commit
 * on `head`. True if there is one.
 */
export async function takeOut(
  place: Place,
  spans: readonly Span[],
  { files }: Change,
  head: string | undefined,
  message: string,
): Promise<boolean> {
  const { repo, repo: { root }, privateDir } = place;
  const paths = new Set(files.map(({ path }) => path));
  const reverted = head ? await committedPart(place, spans, paths, head) : [];
  if (reverted.length > 0) {
    const builder = new TreeBuilder(repo, join(privateDir, "change.index"));
    await builder.reset(head);
    await builder.write(entriesAs(reverted, "without"), head);
    await builder.commit(message).finally(() => remove(builder.index));
  }
  await writeEntries(place, root, entriesAs(files, "without"));
  const reset = ["reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"];
  if (paths.size > 0) await git(root, [...MECHANICAL, ...reset], [...paths].join("\0"));
  return reverted.length > 0;
}
