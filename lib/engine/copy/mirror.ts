import type { Buffer } from "node:buffer";
import fs from "node:fs";
import { dirname, isAbsolute, resolve } from "node:path";
import { setImmediate } from "node:timers/promises";
import { formatSize } from "../../core/text/format.ts";
import { UserError } from "../../core/user_error.ts";
import { throwIfStopped } from "../../system/deadline.ts";
import { errorCode, isWithin, statOf } from "../../system/files.ts";
import { isLeftOut, isTaggedAsCache } from "./left_out.ts";
import { removeAnyway } from "./remove_anyway.ts";

const MOST_BYTES = 2 * 2 ** 30;
export const LARGEST_REWRITTEN = 4 * 2 ** 20;
const ENTRIES_AT_ONCE = 2000;

/** A file or folder, and where its copy goes. Paths within it are empty or start with a slash. */
export interface Tree {
  from: string;
  to: string;
  /** The paths to copy, where that is not all of it. */
  only?: string[];
  /** The paths that git does not track, with all below them. */
  untracked: ReadonlySet<string>;
  skipsFile?(path: string, isUntracked: boolean): boolean;
}

/** How what is copied comes to lead into the copy. */
export interface Redirection {
  linkTarget(target: string): string;
  /** Returns undefined where the file stays as it is. */
  rewrite(path: string, bytes: Buffer, isUntracked: boolean): Buffer | undefined;
}

/** A file or link whose copy is missing or out of date. */
interface Transfer {
  tree: Tree;
  path: string;
  stats: fs.Stats;
  isUntracked: boolean;
  linkTarget?: string;
}

export class TooLargeError extends UserError {}

const stampOf = (stats: fs.Stats | undefined): string => `${stats?.size} ${stats?.ctimeMs}`;

/** Keeps trees copied, and copies again only what has changed on either side. No file is ever shared by a hard link. */
export class Mirror {
  /** The size of all that the last update covered. */
  size = { files: 0, bytes: 0 };
  private readonly stamps = new Map<string, string>();
  private transfers: Transfer[] = [];
  private entries = 0;

  /** Untracked files are dated no later than `builtBy`, so that no build takes another tree's output for up to date. */
  constructor(private readonly redirection: Redirection, private readonly builtBy: Date) {}

  /** Measures before it copies. `trees` is read one at a time, so a link in one tree may add another. */
  async update(trees: Iterable<Tree>, signal: AbortSignal): Promise<void> {
    this.size = { files: 0, bytes: 0 };
    this.transfers = [];
    for (const tree of trees) {
      for (const path of tree.only ?? [""]) {
        makeWayTo(tree.to, path);
        const stats = statOf(tree.from + path, fs.lstatSync);
        if (stats?.isDirectory()) await this.compareFolder(tree, path, stats, tree.untracked.has(path), signal);
        else if (stats) this.compareFile(tree, path, stats, tree.untracked.has(path));
      }
    }
    assertSmallEnough(this.transfers);
    for (const transfer of this.transfers.splice(0)) {
      if (++this.entries % ENTRIES_AT_ONCE === 0) await setImmediate();
      throwIfStopped(signal);
      this.copy(transfer);
    }
  }

  private async compareFolder(
    tree: Tree,
    path: string,
    { mode }: fs.Stats,
    isUntracked: boolean,
    signal: AbortSignal,
  ): Promise<void> {
    const source = tree.from + path;
    const copy = tree.to + path;
    const names = new Set(unlessUnreadable(() => fs.readdirSync(source)));
    if (path && names.has("CACHEDIR.TAG") && isTaggedAsCache(source)) return;
    // Some programs refuse a data folder that others may read. ralph itself must be able to fill the folder.
    makeRealFolder(copy, (mode & 0o777) | 0o700);
    for (const name of fs.readdirSync(copy)) {
      const isStale = !names.has(name) && !isLeftOut(`${path}/${name}`, isUntracked);
      if (isStale && !isTaggedAsCache(`${copy}/${name}`)) removeAnyway(`${copy}/${name}`);
    }
    for (const name of names) {
      if (++this.entries % ENTRIES_AT_ONCE === 0) await setImmediate();
      throwIfStopped(signal);
      const inner = `${path}/${name}`;
      const isInnerUntracked = isUntracked || tree.untracked.has(inner);
      const stats = isLeftOut(inner, isInnerUntracked) ? undefined : statOf(tree.from + inner, fs.lstatSync);
      if (stats?.isDirectory()) await this.compareFolder(tree, inner, stats, isInnerUntracked, signal);
      else if (stats) this.compareFile(tree, inner, stats, isInnerUntracked);
    }
  }

  private compareFile(tree: Tree, path: string, stats: fs.Stats, isUntracked: boolean): void {
    if (tree.skipsFile?.(path, isUntracked)) return;
    this.size.files++;
    this.size.bytes += stats.size;
    const copy = tree.to + path;
    if (this.stamps.get(copy) === `${stampOf(stats)} ${stampOf(statOf(copy, fs.lstatSync))}`) return;
    const linkTarget = stats.isSymbolicLink() ? unlessUnreadable(() => this.targetOf(tree, path)) : undefined;
    // A socket cannot be copied, and its server is still needed.
    if (stats.isSocket()) this.transfers.push({ tree, path, stats, isUntracked, linkTarget: tree.from + path });
    else if (stats.isFile() || linkTarget) this.transfers.push({ tree, path, stats, isUntracked, linkTarget });
  }

  private targetOf({ from }: Tree, path: string): string {
    const written = fs.readlinkSync(from + path);
    const target = resolve(dirname(from + path), written);
    return !isAbsolute(written) && isWithin(from, target) ? written : this.redirection.linkTarget(target);
  }

  private copy({ tree, path, stats, isUntracked, linkTarget }: Transfer): void {
    const source = tree.from + path;
    const copy = tree.to + path;
    if (statOf(copy, fs.lstatSync)) removeAnyway(copy);
    unlessUnreadable(() => {
      if (linkTarget) return fs.symlinkSync(linkTarget, copy);
      const mayNamePaths = stats.size <= LARGEST_REWRITTEN;
      const rewritten = mayNamePaths && this.redirection.rewrite(path, fs.readFileSync(source), isUntracked);
      if (rewritten) fs.writeFileSync(copy, rewritten, { mode: stats.mode });
      else fs.copyFileSync(source, copy, fs.constants.COPYFILE_FICLONE);
      // A clone keeps the time of its source, and a build that goes by times would miss that the file has changed.
      const time = !isUntracked ? new Date() : stats.mtime < this.builtBy ? stats.mtime : this.builtBy;
      fs.utimesSync(copy, time, time);
    });
    this.stamps.set(copy, `${stampOf(stats)} ${stampOf(statOf(copy, fs.lstatSync))}`);
  }
}

/** A link in a folder's place could lead out of the copy. */
function makeRealFolder(path: string, mode?: number): void {
  const existing = statOf(path, fs.lstatSync);
  if (!existing?.isDirectory()) {
    if (existing) removeAnyway(path);
    fs.mkdirSync(path, { recursive: true, mode });
  } else if (mode !== undefined && (existing.mode & 0o777) !== mode) fs.chmodSync(path, mode);
}

function makeWayTo(root: string, path: string): void {
  if (path === "") return void fs.mkdirSync(dirname(root), { recursive: true });
  const parent = path.slice(0, path.lastIndexOf("/"));
  if (parent) makeWayTo(root, parent);
  makeRealFolder(root + parent);
}

const bytesOf = (transfers: Transfer[]): number => transfers.reduce((sum, { stats }) => sum + stats.size, 0);

function canClone({ tree, path }: Transfer): boolean {
  const trial = `${tree.to + path}.ralph-tmp`;
  try {
    fs.copyFileSync(tree.from + path, trial, fs.constants.COPYFILE_FICLONE_FORCE);
    return true;
  } catch {
    return false;
  } finally {
    removeAnyway(trial);
  }
}

/** The folder that a file counts towards: one at the top of the project, or the whole of one outside it. */
const topFolderOf = ({ tree, path }: Transfer): string =>
  tree.untracked.has("") ? tree.from : tree.from + path.split("/", 2).join("/");

/** A clone costs neither time nor room, so only real copying counts. */
function assertSmallEnough(transfers: Transfer[]): void {
  if (bytesOf(transfers) <= MOST_BYTES) return;
  const byTree = Map.groupBy(transfers.filter(({ stats }) => stats.isFile()), ({ tree }) => tree);
  const copied = [...byTree.values()].filter(([first]) => !canClone(first)).flat();
  if (bytesOf(copied) <= MOST_BYTES) return;
  const folders = [...Map.groupBy(copied, topFolderOf)].map(([folder, files]) => ({ folder, bytes: bytesOf(files) }));
  const [{ folder, bytes }] = folders.sort((a, b) => b.bytes - a.bytes);
  throw new TooLargeError(
    `a copy would take ${formatSize(bytesOf(copied))}, and the limit is ${formatSize(MOST_BYTES)}. ` +
      `${folder} has ${formatSize(bytes)}: if the check can do without that folder, put a file CACHEDIR.TAG in it`,
  );
}

function unlessUnreadable<Result>(read: () => Result): Result | undefined {
  try {
    return read();
  } catch (error) {
    if (["ENOENT", "EACCES", "ELOOP"].includes(errorCode(error) ?? "")) return undefined;
    throw error;
  }
}
