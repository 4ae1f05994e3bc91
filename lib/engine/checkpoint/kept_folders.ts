// The folders in which ralph keeps versions that git's objects must not hold, or that are too large for them.
import fs from "node:fs";
import { join } from "node:path";
import type { Remedy } from "../../core/checks/ignored_roles.ts";
import { HOUR } from "../../core/text/duration.ts";
import { shellQuote } from "../../core/text/plain_text.ts";
import { isFolder, listFolder, makeFolder, remove, statOf } from "../../system/files.ts";
import { keepToOwner } from "../../system/private_files.ts";
import type { Site } from "./site.ts";

const FOR_GOOD = "ralph/kept";
const FOR_A_WEEK = "ralph/recent";
const WEEK = 7 * 24 * HOUR;
/** Of the room that is free on the disk. */
const SHARE_FOR_PASSING = 0.1;

/** The remedies that leave the checkout as it is. */
export type Keeping = Exclude<Remedy, "put back">;

export function privateFolder(path: string): string {
  makeFolder(path);
  keepToOwner(path);
  return path;
}

export const keptFolder = ({ repo: { gitDir } }: Site, keeping: Keeping, id: string): string =>
  join(privateFolder(join(gitDir, keeping === "keep" ? FOR_GOOD : FOR_A_WEEK)), id);

/** Returns undefined for a copy that is gone. */
export const findKeptFolder = (gitDir: string, id: string): string | undefined =>
  [FOR_GOOD, FOR_A_WEEK].map((folder) => join(gitDir, folder, id)).find((folder) => isFolder(folder));

export function pruneRecent({ repo: { gitDir } }: Site): void {
  const recent = join(gitDir, FOR_A_WEEK);
  for (const folder of listFolder(recent).map((id) => join(recent, id))) {
    if (Date.now() - (statOf(folder)?.mtimeMs ?? 0) > WEEK) remove(folder);
  }
}

/** The files and links of a kept folder, by their paths from it. */
export function filesIn(folder: string, path = ""): string[] {
  return fs.readdirSync(join(folder, path), { withFileTypes: true }).flatMap((entry) =>
    entry.isDirectory() ? filesIn(folder, join(path, entry.name)) : join(path, entry.name)
  );
}

/**
 * The folders that keep what both came and went during a run. A test or a training job may delete large files of its own
 * all night, so the oldest folders go once all of them take too much room. The newest always stays.
 */
export class PassingFolders {
  private readonly bytesByFolder = new Map<string, number>();

  add(folder: string): void {
    const sizes = filesIn(folder).map((path) => statOf(join(folder, path), fs.lstatSync)?.size ?? 0);
    const bytes = sizes.reduce((sum, size) => sum + size, 0);
    const { bavail, bsize } = fs.statfsSync(folder);
    let room = SHARE_FOR_PASSING * bavail * bsize - bytes;
    for (const [older, size] of [...this.bytesByFolder].reverse()) {
      room -= size;
      if (room >= 0) continue;
      remove(older);
      this.bytesByFolder.delete(older);
    }
    this.bytesByFolder.set(folder, bytes);
  }
}

/** The command that copies `paths`, which are all that `folder` holds, back into the checkout. */
export function restoreCommand({ repo: { root } }: Site, folder: string, paths: string[]): string {
  const placesOf = (some: string[]): string[] => some.map((path) => join(root, path));
  // cp would write through a link that has taken a file's place.
  const links = placesOf(paths).filter((place) => statOf(place, fs.lstatSync)?.isSymbolicLink());
  // A database or a repository must not be mixed with a newer one, and mkdir fails if there is one.
  const wholes = placesOf(paths.filter((path) => statOf(join(folder, path), fs.lstatSync)?.isDirectory()));
  const steps = [
    ...links.length > 0 ? [["rm", ...links]] : [],
    ...wholes.flatMap((place) => [["mkdir", "-p", join(place, "..")], ["mkdir", "-m", "700", place]]),
    ["cp", "-RP", `${folder}/.`, root],
  ];
  return steps.map((words) => words.map(shellQuote).join(" ")).join(" && ");
}
