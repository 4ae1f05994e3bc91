import fs from "node:fs";
import { dirname, join } from "node:path";
import { errorCode, isWithin, listFolder, makeFolder, remove, statOf } from "../../system/files.ts";
import { isDatabase, isToolsOwn, MARKS_OF_DATABASES } from "./ignored_survey.ts";

/** So many take a few seconds to make. */
const MOST_LINKS = 200_000;

/** A folder with one of these is of use only as a whole. The first that it has stays the same file for as long as it lives. */
const MARKS_OF_WHOLES = [...MARKS_OF_DATABASES, ".git/description", ".git"];

/** A file, a database or a repository that the tree has, and the checkout has no longer. */
export interface Missing {
  path: string;
  /** Nothing has taken its place. */
  isGone: boolean;
  is: "file" | "whole" | "file of a repository";
}

/** Is the same for a file and its link. No new file can get the inode of one that a link still holds. */
function identityOf(place: string): string | number | undefined {
  const stats = statOf(place, fs.lstatSync);
  if (stats?.isSymbolicLink()) return fs.readlinkSync(place);
  return stats?.isDirectory() ? "/folder/" : stats?.ino;
}

/** Changes when an entry is added to the folder, removed from it or replaced. */
function stampOfFolder(place: string): string | undefined {
  const stats = statOf(place, fs.lstatSync);
  return stats?.isDirectory() ? `${stats.ino} ${stats.ctimeMs}` : undefined;
}

/**
 * Hard links to files of the checkout at `root`, under the same paths in `folder`. A link takes no room, and outlasts the
 * deletion of its file. It follows a write in place, so only the folders that have changed need to be read again.
 */
export class LinkTree {
  /** The paths that had no link before, since this was last cleared. */
  readonly added = new Set<string>();
  private readonly folders = new Map<string, { stamp?: string; inner: string[] }>();
  private readonly failed = new Set<string>();
  private links = 0;

  constructor(
    private readonly root: string,
    readonly folder: string,
    private readonly needsNoLink: (path: string) => boolean,
  ) {}

  /** Makes the links for a file or a folder match the checkout. */
  update(path: string): void {
    const stats = statOf(join(this.root, path), fs.lstatSync);
    if (stats) this.updateEntry(path, stats, false);
    else this.drop(path);
  }

  /** Whether all of a file or a folder has its links. */
  holds(path: string): boolean {
    return identityOf(join(this.folder, path)) !== undefined &&
      !this.failed.values().some((failed) => isWithin(path, failed));
  }

  *missing(path: string, isInRepository = false): Generator<Missing> {
    const link = join(this.folder, path);
    const known = this.folders.get(path);
    const stamp = stampOfFolder(join(this.root, path));
    const isUnchanged = stamp !== undefined && stamp === known?.stamp;
    const isGone = (): boolean => identityOf(join(this.root, path)) === undefined;
    if (!known && !stampOfFolder(link)) {
      if (this.differs(path)) yield { path, isGone: isGone(), is: isInRepository ? "file of a repository" : "file" };
      return;
    }
    const mark = isUnchanged ? undefined : MARKS_OF_WHOLES.find((name) => statOf(join(link, name)));
    if (mark && this.differs(`${path}/${mark}`)) return yield { path, isGone: isGone(), is: "whole" };
    const inner = isUnchanged ? known.inner : listFolder(link).map((name) => `${path}/${name}`);
    // A server and git delete files of their own all the time.
    if (inner.length === 0 || isDatabase(link)) return;
    const dotGit = `${path}/.git`;
    for (const entry of inner) {
      if (entry !== dotGit) yield* this.missing(entry, isInRepository || inner.includes(dotGit));
    }
  }

  putBack(path: string): void {
    makeFolder(dirname(join(this.root, path)));
    link(join(this.folder, path), join(this.root, path));
  }

  moveTo(folder: string, path: string): void {
    makeFolder(dirname(join(folder, path)));
    fs.renameSync(join(this.folder, path), join(folder, path));
    this.forgetFolder(path);
  }

  private differs(path: string): boolean {
    const linked = identityOf(join(this.folder, path));
    return linked !== undefined && linked !== identityOf(join(this.root, path));
  }

  private drop(path: string): void {
    if (identityOf(join(this.folder, path)) !== undefined) remove(join(this.folder, path));
    this.forgetFolder(path);
  }

  private forgetFolder(path: string): void {
    for (const inner of this.folders.get(path)?.inner ?? []) this.forgetFolder(inner);
    this.folders.delete(path);
  }

  private updateEntry(path: string, kind: fs.Dirent | fs.Stats, takesAll: boolean): void {
    try {
      if (kind.isDirectory()) this.updateFolder(path, takesAll);
      else if (kind.isFile() || kind.isSymbolicLink()) this.updateFile(path, takesAll);
    } catch (error) {
      // A file may be another user's, or on another file system.
      if (errorCode(error) === undefined) throw error;
      if (errorCode(error) !== "ENOENT") this.failed.add(path);
    }
  }

  private updateFile(path: string, takesAll: boolean): void {
    const place = join(this.root, path);
    if (!takesAll && (this.needsNoLink(path) || isToolsOwn(place, false))) {
      if (this.added.delete(path)) this.drop(path);
      return;
    }
    const linked = identityOf(join(this.folder, path));
    if (linked === undefined) {
      if (++this.links > MOST_LINKS) return void this.failed.add(path);
      if (!this.folders.has(dirname(path))) makeFolder(dirname(join(this.folder, path)));
      this.added.add(path);
    } else if (linked === identityOf(place)) return;
    else this.drop(path);
    link(place, join(this.folder, path));
  }

  private updateFolder(path: string, isInWhole: boolean): void {
    const place = join(this.root, path);
    const links = join(this.folder, path);
    const stamp = stampOfFolder(place);
    const known = this.folders.get(path);
    const isUnchanged = known !== undefined && known.stamp === stamp;
    if (isUnchanged && known.inner.length === 0) return;
    const takesAll = isInWhole || path.endsWith("/.git") || isDatabase(place);
    if (isUnchanged) return known.inner.forEach((inner) => this.updateFolder(inner, takesAll));
    if (!takesAll && isToolsOwn(place, true)) return;
    if (this.links > MOST_LINKS) return void this.failed.add(path);

    const entries = fs.readdirSync(place, { withFileTypes: true });
    if (!stampOfFolder(links)) {
      this.drop(path);
      makeFolder(links);
      this.added.add(path);
    }
    const names = new Set(entries.map(({ name }) => name));
    for (const name of listFolder(links)) if (!names.has(name)) this.drop(`${path}/${name}`);
    const inner: string[] = [];
    this.folders.set(path, { stamp, inner });
    for (const entry of entries) {
      const innerPath = `${path}/${entry.name}`;
      this.updateEntry(innerPath, entry, takesAll);
      if (entry.isDirectory() && this.folders.has(innerPath)) inner.push(innerPath);
    }
  }
}

/** On macOS, a hard link to a symbolic link would be one to its target. */
function link(from: string, to: string): void {
  if (fs.lstatSync(from).isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(from), to);
  else fs.linkSync(from, to);
}
