import { Buffer } from "node:buffer";
import fs from "node:fs";
import { join } from "node:path";
import type { FileStep } from "../../core/record/box_event.ts";
import { remove, statOf, writing } from "../../system/files.ts";
import { readObjects } from "../../system/git.ts";
import { blobOf, isLink, isMissing, readAsBlob } from "../../system/git_objects.ts";
import { hasRoomFor } from "./put_back.ts";
import { removeWithEmptyFolders, writeEntries } from "./reversal.ts";
import { type Site, stampOf } from "./site.ts";

/** For the record, the plan and the refs, which are written once the first file has been replaced. */
const SPARE_BYTES = 128 * 1024;

const withExecutableBit = (permissions: number, isSet: boolean): number => {
  if (!isSet) return permissions & ~0o111;
  return permissions & 0o100 ? permissions : permissions | (permissions & 0o444) >> 2;
};

/** New versions of the user's files. All are written before any is put in place, so a full disk changes nothing. */
export class Drafts {
  private readonly folder: string;

  constructor(private readonly site: Site, private readonly steps: readonly FileStep[]) {
    // Only within one file system can a file be moved in one step.
    this.folder = join(site.repo.root, ".take-back.ralph-tmp");
  }

  async write(): Promise<void> {
    const { root } = this.site.repo;
    const present = this.steps.filter(({ entry }) => !isMissing(entry));
    const raw = present.filter(({ isRaw, entry }) => isRaw && !isLink(entry));
    this.discard();
    writing(this.folder, () => fs.mkdirSync(this.folder, { mode: 0o700 }));
    const throughFilters = present.filter((step) => !raw.includes(step));
    await writeEntries(this.site, this.folder, throughFilters.map(({ path, entry }) => [path, entry]));
    const blobs = await readObjects(root, raw.map(({ entry }) => blobOf(entry)));
    for (const [blob, bytes] of blobs) {
      for (const { path } of raw.filter(({ entry }) => blobOf(entry) === blob)) this.writeFile(path, bytes);
    }
    for (const step of present) if (!isLink(step.entry)) this.setPermissions(step);
  }

  /** Throws unless the disk also has room for the steps that follow the drafts. */
  assertRoomToFinish(): void {
    const indexBytes = statOf(join(this.site.repo.gitDir, "index"))?.size ?? 0;
    const name = ".spare.ralph-tmp";
    this.writeFile(name, Buffer.alloc(SPARE_BYTES + indexBytes, 1));
    remove(join(this.folder, name));
  }

  /** Returns the files that stay as they are, since someone has changed them after the steps were worked out. */
  putInPlace(): string[] {
    const { root } = this.site.repo;
    const skipped: string[] = [];
    // What is to go goes first, since a folder may take its place.
    const inOrder = this.steps.toSorted((a, b) => Number(isMissing(b.entry)) - Number(isMissing(a.entry)));
    for (const { path, entry, stamp } of inOrder) {
      const place = join(root, path);
      if (stampOf(place) !== stamp || (!isMissing(entry) && !hasRoomFor(root, path))) {
        if (!this.isInPlace(path)) skipped.push(path);
      } else if (isMissing(entry)) removeWithEmptyFolders(root, path);
      else writing(place, () => fs.renameSync(join(this.folder, path), place));
    }
    return skipped;
  }

  discard(): void {
    remove(this.folder);
  }

  private writeFile(path: string, bytes: Buffer): void {
    const draft = join(this.folder, path);
    writing(draft, () => fs.writeFileSync(draft, bytes));
  }

  private setPermissions({ path, entry, permissions }: FileStep): void {
    const draft = join(this.folder, path);
    const replaced = statOf(join(this.site.repo.root, path), fs.lstatSync);
    const kept = permissions ?? (replaced?.isFile() ? replaced : fs.statSync(draft)).mode & 0o777;
    fs.chmodSync(draft, withExecutableBit(kept, entry.startsWith("100755")));
  }

  private isInPlace(path: string): boolean {
    const wanted = readAsBlob(join(this.folder, path))?.bytes;
    const found = readAsBlob(join(this.site.repo.root, path))?.bytes;
    return wanted && found ? wanted.equals(found) : wanted === found;
  }
}
