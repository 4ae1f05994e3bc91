import { rmdirSync } from "node:fs";
import { dirname, join } from "node:path";
import process from "node:process";
import type { Span } from "../../core/loop/proof.ts";
import type { TreePair } from "../../core/record/box_event.ts";
import { isFolder, listFolder, remove } from "../../system/files.ts";
import { entriesOf, git, readObjects, tryGit } from "../../system/git.ts";
import {
  blobOf,
  changedBlobs,
  type Entry,
  isMissing,
  TreeBuilder,
  writeBlob,
  writeTree,
} from "../../system/git_objects.ts";
import { committedPaths } from "../../system/git_snapshot.ts";
import { MECHANICAL } from "../../system/git_worktree.ts";
import { writePrivate } from "../../system/private_files.ts";
import type { Site } from "./site.ts";

/** One file as it is, and as it would be without some change. */
export interface Versions {
  path: string;
  now: Entry;
  without: Entry;
}

/** What some files would be without a change. */
export interface Reversal {
  files: Versions[];
  /** The files in which later work stands on the change, or is too near it. */
  conflicts: string[];
}

const isPlainFile = (entry: Entry): boolean => entry.startsWith("100");

/** `now` without the step from `was` to `is`. Nothing on a conflict. */
async function without(
  { repo: { root }, privateDir }: Site,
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
  return ok ? `${mode} ${await writeBlob(root, stdout)}` : undefined;
}

/** Works out what `tree` would be without the spans' changes to the chosen files. It changes nothing. */
export async function reversalOf(
  site: Site,
  spans: readonly TreePair[],
  tree: string,
  isChosen: (path: string) => boolean,
): Promise<Reversal> {
  const files = new Map<string, Versions>();
  const conflicts = new Set<string>();
  for (const { from, to } of spans.toReversed()) {
    const later = new Map((await changedBlobs(site.repo.root, to, tree)).map(([path, , is]) => [path, is]));
    for (const [path, was, is] of await changedBlobs(site.repo.root, from, to)) {
      if (!isChosen(path)) continue;
      const now = later.get(path) ?? is;
      const earlier = await without(site, files.get(path)?.without ?? now, was, is);
      if (!earlier) conflicts.add(path);
      files.set(path, { path, now, without: earlier ?? was });
    }
  }
  return { files: [...files.values()].filter(({ now, without }) => now !== without), conflicts: [...conflicts] };
}

/** Those of `entries` that `tree` has otherwise. */
export async function differingFrom(
  { repo }: Site,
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

export async function treesOf({ repo, privateDir }: Site, files: readonly Versions[]): Promise<TreePair> {
  const index = join(privateDir, "change.index");
  return {
    from: await writeTree(repo, index, entriesAs(files, "without")),
    to: await writeTree(repo, index, entriesAs(files, "now")),
  };
}

/** Makes the files below `folder` what the entries say. */
export async function writeEntries(site: Site, folder: string, entries: [string, Entry][]): Promise<void> {
  for (const [path] of entries.filter(([, entry]) => isMissing(entry))) {
    remove(join(folder, path));
    for (let above = dirname(path); above !== "."; above = dirname(above)) {
      const parent = join(folder, above);
      if (isFolder(parent) && listFolder(parent).length === 0 && parent !== process.cwd()) rmdirSync(parent);
    }
  }
  const builder = new TreeBuilder(site.repo, join(site.privateDir, "change.index"));
  await builder.reset(undefined);
  await builder.write(entries, undefined);
  await builder.checkOut(folder).finally(() => remove(builder.index));
}

/** A checkpoint may hold uncommitted work of the user's, which must not reach a commit. Such files go by the commits alone. */
export async function committedPart(
  site: Site,
  spans: readonly Span[],
  paths: Set<string>,
  head: string,
): Promise<Versions[]> {
  const { root } = site.repo;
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
  const whole = await reversalOf(site, spans, head, isChosen);
  const isSafe = ({ path, without }: Versions): boolean => !wereDirty.has(path) || isMissing(without);
  const unsafe = new Set(whole.files.filter((file) => !isSafe(file)).map(({ path }) => path));
  const byCommits = await reversalOf(site, commits, head, (path) => unsafe.has(path));
  return [{ ...whole, files: whole.files.filter(isSafe) }, byCommits]
    .flatMap(({ files, conflicts }) => files.filter(({ path }) => !conflicts.includes(path)));
}

/** Makes a commit on the branch, which is at `head`, that changes these entries alone. Returns its id. */
export async function commitEntries(
  { repo, privateDir }: Site,
  head: string,
  entries: [string, Entry][],
  message: string,
): Promise<string> {
  const builder = new TreeBuilder(repo, join(privateDir, "change.index"));
  await builder.reset(head);
  await builder.write(entries, head);
  await builder.commit(message).finally(() => remove(builder.index));
  return await git(repo.root, ["rev-parse", "HEAD"]);
}
