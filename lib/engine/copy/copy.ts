import { Buffer } from "node:buffer";
import fs from "node:fs";
import { delimiter, dirname, join, relative, resolve } from "node:path";
import process from "node:process";
import { roleOf } from "../../core/checks/file_change.ts";
import { type Moves, pathMover } from "../../core/text/moved_paths.ts";
import { SECOND } from "../../core/text/duration.ts";
import { isWithin, remove, statOf, writeAtomic } from "../../system/files.ts";
import { LARGEST_REWRITTEN, Mirror, type Tree } from "./mirror.ts";
import type { Surroundings } from "./surroundings.ts";

/** Where a copy is. `outside` has its own of what the project uses elsewhere, each under its whole path. */
export interface CopySite {
  root: string;
  outside: string;
}

/** What a copy takes its files from: the user's checkout, which has no `outside`, or another copy. */
export interface Source extends Omit<Tree, "from" | "to"> {
  root: string;
  outside?: string;
}

const EVERYTHING = new Set([""]);

/** A library's code may well have a string such as "/app", which is not the project's path. */
const LIBRARY_CODE =
  /\/(?:node_modules|site-packages|vendor)\/(?!\.bin\/|__editable__).*\.(?:[cm]?[jt]s|map|json|py|rb|php|go)$/;

/** Latin-1 gives back any bytes as they were. */
const asLatin1 = (text: string): string => Buffer.from(text).toString("latin1");

/**
 * A folder that behaves like the project, for a trial, a review, the planner, a job or a merge. It has the files that git
 * ignores, and every path to the project or to the user's data leads into the copy. That needs no mounts.
 */
export class Copy implements CopySite {
  readonly root: string;
  readonly outside: string;
  /** The project's folder in it. */
  readonly dir: string;
  private readonly mirror: Mirror;
  private readonly sources = new Map<string, string>();
  private moveBytes?: (text: string) => string;

  /** `madeAt` is a time before any tracked file was written there. */
  constructor(private readonly surroundings: Surroundings, site: CopySite, prefix: string, madeAt = Date.now()) {
    this.root = site.root;
    this.outside = site.outside;
    this.dir = resolve(site.root, prefix);
    const redirection = { linkTarget: this.linkTarget, rewrite: this.rewrite };
    this.mirror = new Mirror(redirection, new Date(madeAt - 2 * SECOND));
  }

  get size(): Mirror["size"] {
    return this.mirror.size;
  }

  /** The variables that differ for a program that runs in the copy. */
  get environment(): Record<string, string> {
    const move = pathMover(this.moves);
    const moved = Object.entries(this.surroundings.variables).map(([name, value = ""]) => [name, move(value)]);
    const trusted = [process.env.MISE_TRUSTED_CONFIG_PATHS, this.root].filter(Boolean).join(delimiter);
    return {
      ...Object.fromEntries(moved.filter(([name, value]) => value !== process.env[name])),
      PWD: this.dir,
      PYTHONDONTWRITEBYTECODE: "1",
      // mise trusts a project by its path.
      MISE_TRUSTED_CONFIG_PATHS: trusted,
    };
  }

  /** A command as it is run in the copy. */
  translate(command: string): string {
    return pathMover(this.moves)(command);
  }

  /** Brings the files that come from `source` up to date, and undoes what was done to them here. */
  async take(source: Source, signal: AbortSignal): Promise<void> {
    this.sources.set(source.root, this.root);
    if (source.outside) this.sources.set(source.outside, this.outside);
    this.moveBytes = undefined;
    this.linkNeighbours();
    await this.mirror.update(this.treesOf(source), signal);
  }

  /** Redirects the paths in tracked files that were written here by other means than `take`. */
  redirect(paths: Iterable<string>): void {
    for (const path of paths) {
      const place = join(this.root, path);
      const stats = statOf(place, fs.lstatSync);
      if (!stats?.isFile() || stats.size > LARGEST_REWRITTEN) continue;
      // A link on the way could lead to a file of the user's.
      if (!isWithin(fs.realpathSync(this.root), fs.realpathSync(place))) continue;
      const rewritten = this.rewrite(`/${path}`, fs.readFileSync(place), false);
      if (rewritten) writeAtomic(place, rewritten);
    }
  }

  /** Where a link of the copy must lead, if the project's leads to the absolute path `target`. */
  linkTarget = (target: string): string => {
    const real = statOf(target) ? fs.realpathSync(target) : target;
    const known = this.placeOf(target) ?? this.placeOf(real);
    if (known) return known;
    this.surroundings.protect(real);
    return this.placeOf(real) ?? target;
  };

  private get moves(): Moves {
    const { root, duplicated, buildFolders } = this.surroundings;
    return new Map([
      ...[...duplicated, ...buildFolders].map((path): [string, string] => [path, this.outside + path]),
      [root, this.root],
      ...this.sources,
      // A worktree lies inside the project, and its own paths must not move again.
      [this.root, this.root],
      [this.outside, this.outside],
    ]);
  }

  private placeOf(path: string): string | undefined {
    const holders = [...this.moves].filter(([from]) => isWithin(from, path));
    const [holder] = holders.sort(([a], [b]) => b.length - a.length);
    return holder && join(holder[1], relative(holder[0], path));
  }

  private *treesOf({ root, outside, ...choice }: Source): Generator<Tree> {
    yield { ...choice, from: root, to: this.root };
    for (const path of this.surroundings.duplicated) {
      const from = [(outside ?? "") + path, path].find((place) => statOf(place));
      if (from) yield { from: fs.realpathSync(from), to: this.outside + path, untracked: EVERYTHING };
      else fs.mkdirSync(dirname(this.outside + path), { recursive: true });
    }
  }

  private linkNeighbours(): void {
    const { root, neighbours } = this.surroundings;
    for (const neighbour of neighbours) {
      const link = join(this.root, relative(root, neighbour));
      remove(link);
      fs.symlinkSync(this.linkTarget(neighbour), link);
    }
  }

  /** Under a root such as `/app`, a string in code is more likely a route than that path. A document runs nothing. */
  private rewrite = (path: string, bytes: Buffer, isUntracked: boolean): Buffer | undefined => {
    const hasShortRoot = this.surroundings.root.lastIndexOf("/") === 0;
    const isLeftAlone = isUntracked
      ? hasShortRoot && LIBRARY_CODE.test(path)
      : hasShortRoot || roleOf(path.slice(1)) === "document";
    if (isLeftAlone || bytes.includes(0)) return undefined;
    this.moveBytes ??= pathMover(new Map([...this.moves].map(([from, to]) => [asLatin1(from), asLatin1(to)])));
    const text = bytes.toString("latin1");
    const moved = this.moveBytes(text);
    return moved === text ? undefined : Buffer.from(moved, "latin1");
  };
}
