import { rmdirSync } from "node:fs";
import { dirname, join } from "node:path";
import process from "node:process";
import type { TreePair } from "../../core/record/box_event.ts";
import { isFolder, listFolder, remove } from "../../system/files.ts";
import { readObjects, tryGit } from "../../system/git.ts";
import {
  blobOf,
  changedBlobs,
  entriesIn,
  type Entry,
  isMissing,
  noEntry,
  TreeBuilder,
  writeBlob,
  writeTree,
} from "../../system/git_objects.ts";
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

/** `now` without the step from `was` to `is`. Returns undefined on a conflict. */
export async function withoutStep(
  { repo: { root }, privateDir }: Site,
  now: Entry,
  was: Entry,
  is: Entry,
): Promise<Entry | undefined> {
  if (was === is) return now;
  if (now === is || now === was) return was;
  if (![now, was, is].every(isPlainFile)) return undefined;
  const folder = join(privateDir, "merge");
  const blobs = [now, is, was].map(blobOf);
  for (const [name, bytes] of await readObjects(root, blobs)) writePrivate(join(folder, name), bytes);
  const { ok, stdout } = await tryGit(root, ["merge-file", "--stdout", ...blobs.map((name) => join(folder, name))]);
  remove(folder);
  const mode = (now.slice(0, 6) === is.slice(0, 6) ? was : now).slice(0, 6);
  return ok ? `${mode} ${await writeBlob(root, stdout)}` : undefined;
}

/** Turns the entries that a checkpoint has of some files into those that git would hold. */
export type AsGitHolds = (entries: Map<string, Entry>) => Promise<Map<string, Entry>>;

/** Works out what `tree` would be without the spans' changes to the chosen files. It changes nothing. */
export async function reversalOf<Pair extends TreePair>(
  site: Site,
  spans: readonly Pair[],
  tree: string,
  isChosen: (path: string, span: Pair) => boolean,
  asGitHolds: AsGitHolds = (entries) => Promise.resolve(entries),
): Promise<Reversal> {
  const files = new Map<string, Versions>();
  const conflicts = new Set<string>();
  for (const span of spans.toReversed()) {
    const steps = (await changedBlobs(site.repo.root, span.from, span.to)).filter(([path]) => isChosen(path, span));
    const fresh = new Set(steps.map(([path]) => path).filter((path) => !files.has(path)));
    const since = fresh.size > 0 ? await changedBlobs(site.repo.root, span.to, tree) : [];
    const later = await asGitHolds(
      new Map(since.filter(([path]) => fresh.has(path)).map(([path, , is]) => [path, is])),
    );
    for (const [path, was, is] of steps) {
      const now = files.get(path)?.now ?? later.get(path) ?? is;
      const earlier = await withoutStep(site, files.get(path)?.without ?? now, was, is);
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
  const inTree = await entriesIn(repo.root, tree, Object.keys(entries));
  return Object.entries(entries)
    .map(([path, without]) => ({ path, without, now: inTree.get(path) ?? noEntry(tree) }))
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

export function removeWithEmptyFolders(folder: string, path: string): void {
  remove(join(folder, path));
  for (let above = dirname(path); above !== "."; above = dirname(above)) {
    const parent = join(folder, above);
    if (isFolder(parent) && listFolder(parent).length === 0 && parent !== process.cwd()) rmdirSync(parent);
  }
}

/** Makes the files below `folder` what the entries say. */
export async function writeEntries(site: Site, folder: string, entries: [string, Entry][]): Promise<void> {
  for (const [path, entry] of entries) if (isMissing(entry)) removeWithEmptyFolders(folder, path);
  const builder = new TreeBuilder(site.repo, join(site.privateDir, "change.index"));
  await builder.reset(undefined);
  await builder.write(entries, undefined);
  await builder.checkOut(folder).finally(() => remove(builder.index));
}
