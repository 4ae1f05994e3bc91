import fs from "node:fs";
import { join } from "node:path";
import process from "node:process";
import type { Original } from "../../core/loop/proof.ts";
import { remove, statOf } from "../../system/files.ts";
import { entriesOf, git, objectSizes } from "../../system/git.ts";
import type { Conversion } from "../../system/git_filters.ts";
import { blobOf, type Entry } from "../../system/git_objects.ts";
import type { Snapshot } from "../../system/git_snapshot.ts";
import type { Site } from "./site.ts";

const READ_AND_WRITE = 0o666;

/** A file before the agent's change: as git would hold it, and as its checkpoint does. */
export interface Before {
  path: string;
  entry: Entry;
  inCheckpoint: Entry;
  conversion?: Conversion;
}

/** Remembers what no tree holds of the files before an agent: their permissions, their line ends and what was staged. */
export class Originals {
  /** Only those that a new file would not get. */
  private permissions?: Map<string, number>;
  private start?: Snapshot;
  private readonly index: string;

  constructor(private readonly site: Site) {
    this.index = join(site.privateDir, "start.index");
  }

  async beforeAgent(snapshot: Snapshot): Promise<void> {
    const { root, gitDir } = this.site.repo;
    const tracked = this.permissions ? [] : entriesOf(await git(root, ["ls-files", "-z"]));
    const fresh = snapshot.inRepo.keys().filter((path) => !this.start?.inRepo.has(path));
    const usual = READ_AND_WRITE & ~process.umask();
    this.permissions ??= new Map();
    for (const path of [...tracked, ...fresh]) {
      const stats = statOf(join(root, path), fs.lstatSync);
      if (stats?.isFile() && (stats.mode & READ_AND_WRITE) !== usual) this.permissions.set(path, stats.mode & 0o777);
    }
    this.start = snapshot;
    remove(this.index);
    try {
      // Git replaces its index, and never changes it in place, so a link keeps this one.
      fs.linkSync(join(gitDir, "index"), this.index);
    } catch {
      // Without it, a file comes back with the line ends that git would give it.
    }
  }

  /** Leaves out the files of which git's own checkout would restore everything. */
  async of(files: Before[]): Promise<Record<string, Original>> {
    const unconverted = await this.unconvertedOnDisk(files.filter(({ conversion }) => conversion === "line ends"));
    const originals: Record<string, Original> = {};
    for (const { path, entry, inCheckpoint, conversion } of files) {
      const isKnown = unconverted.has(path) || (conversion && this.start?.inRepo.has(path));
      const raw = isKnown || inCheckpoint !== entry ? inCheckpoint : undefined;
      const permissions = this.permissions?.get(path);
      const staged = this.start?.tracked.get(path)?.staged;
      if (raw || permissions || staged) originals[path] = { entry, raw, permissions, staged };
    }
    return originals;
  }

  /** A file that was committed and never checked out again may still have git's own line ends. Its size tells. */
  private async unconvertedOnDisk(files: Before[]): Promise<Set<string>> {
    if (files.length === 0) return new Set();
    const { root } = this.site.repo;
    const listing = await git(root, ["ls-files", "-z", "--debug"], undefined, { GIT_INDEX_FILE: this.index })
      .catch(() => "");
    const rows = listing.matchAll(/([^\0]+)\0[^\0]*? {2}size: (\d+)\t.*\n?/g);
    const onDisk = new Map(rows.map(([, path, size]) => [path, Number(size)]));
    const inGit = await objectSizes(root, files.map(({ entry }) => blobOf(entry)));
    const isSame = ({ path, entry }: Before): boolean =>
      onDisk.has(path) && onDisk.get(path) === inGit.get(blobOf(entry));
    return new Set(files.filter(isSame).map(({ path }) => path));
  }
}
