// Whether the user has restored, by hand, something that ralph kept a copy of. In any doubt they have not.
import { lstatSync } from "node:fs";
import { join } from "node:path";
import type { Kept } from "../../core/record/kept.ts";
import { readRange } from "../../system/file_tail.ts";
import { statOf } from "../../system/files.ts";
import { askGit, entriesOf, objectSizes, readObjects, type Repository } from "../../system/git.ts";
import { entriesInIndex, readAsBlob } from "../../system/git_objects.ts";
import { filesIn, findKeptFolder } from "./kept_folders.ts";
import { KEPT_REFS } from "./site.ts";

const BYTES_AT_ONCE = 1024 * 1024;

const sizeOf = (path: string): number | undefined => statOf(path, lstatSync)?.size;

const hasBytes = (path: string, bytes: Uint8Array | undefined): boolean =>
  bytes !== undefined && readAsBlob(path)?.bytes.equals(bytes) === true;

/** The blob of each file of a copy. */
async function blobsOf(root: string, ref: string): Promise<{ path: string; blob: string }[]> {
  return entriesOf(await askGit(root, ["ls-tree", "-r", "-z", ref])).map((line) => {
    const [entry, ...path] = line.split("\t");
    return { path: path.join("\t"), blob: entry.split(" ")[2] };
  });
}

async function areFilesBack(root: string, ref: string): Promise<boolean> {
  const files = await blobsOf(root, ref);
  const blobs = files.map(({ blob }) => blob);
  // Copies may be large, and as a rule the sizes tell.
  const sizes = await objectSizes(root, blobs);
  if (files.some(({ path, blob }) => sizeOf(join(root, path)) !== sizes.get(blob))) return false;
  const copies = await readObjects(root, blobs);
  return files.length > 0 && files.every(({ path, blob }) => hasBytes(join(root, path), copies.get(blob)));
}

async function areStagedAgain(root: string, ref: string): Promise<boolean> {
  const files = await blobsOf(root, ref);
  const index = await entriesInIndex(root);
  return files.length > 0 && files.every(({ path, blob }) => index.get(path)?.endsWith(blob));
}

/** A file that had only a hard link may be too large to read at once. */
function isSameFile(place: string, kept: string): boolean {
  if (!statOf(kept, lstatSync)?.isFile()) return hasBytes(place, readAsBlob(kept)?.bytes);
  const size = sizeOf(kept) ?? 0;
  try {
    for (let at = 0; at < size; at += BYTES_AT_ONCE) {
      if (!readRange(place, at, at + BYTES_AT_ONCE).equals(readRange(kept, at, at + BYTES_AT_ONCE))) return false;
    }
    return true;
  } catch {
    return false;
  }
}

function isFolderBack(root: string, folder: string | undefined): boolean {
  if (!folder) return false;
  const files = filesIn(folder);
  if (files.length === 0 || files.some((path) => sizeOf(join(root, path)) !== sizeOf(join(folder, path)))) return false;
  return files.every((path) => isSameFile(join(root, path), join(folder, path)));
}

async function isOnABranch(root: string, ref: string, branches = [""]): Promise<boolean> {
  const names = branches.map((branch) => `refs/heads/${branch}`);
  return Boolean(await askGit(root, ["for-each-ref", "--count=1", "--contains", ref, ...names]));
}

async function isStashed(root: string, commit: string): Promise<boolean> {
  const stashes = await askGit(root, ["stash", "list", "--format=%H"]) ?? "";
  return stashes.split("\n").some((stash) => stash.startsWith(commit));
}

async function isTagBack(root: string, name: string, id: string): Promise<boolean> {
  const ref = `refs/tags/${name}`;
  const object = await askGit(root, ["rev-parse", "--verify", "--quiet", ref]);
  return object !== undefined && `${ref}${object}`.startsWith(id);
}

export async function isRestored({ root, gitDir }: Repository, { id, kind, names, branches }: Kept): Promise<boolean> {
  // The id of files that are kept in git ends in their ref. Any other names a folder, or ends in an object's short id.
  const [, ref] = id.split(" ");
  switch (kind) {
    case "files":
    case "ignored":
      return ref ? await areFilesBack(root, ref) : isFolderBack(root, findKeptFolder(gitDir, id));
    case "staged":
      return await areStagedAgain(root, ref);
    case "branch":
    case "commits":
      return await isOnABranch(root, `${KEPT_REFS}/${id}`, branches);
    case "tag":
      return await isTagBack(root, names[0], id);
    case "stash":
      return await isStashed(root, id);
  }
}

/** Whether a version that was kept in a folder for a while is gone. One that is kept in git has a ref in its id. */
export const hasExpired = ({ gitDir }: Repository, { id }: Kept): boolean =>
  !id.includes(" ") && findKeptFolder(gitDir, id) === undefined;
