import fs from "node:fs";
import { dirname, isAbsolute, join, resolve } from "node:path";
import { RALPH_DIR } from "../../store/paths.ts";
import { isFile, isFolder, isWithin, makeFolder, remove, statOf } from "../../system/files.ts";
import { askGit, entriesOf, git, type Repository } from "../../system/git.ts";
import { ignoredEntries } from "../../system/git_ignored.ts";
import { gitlinks, submodulePaths } from "../../system/git_nested.ts";
import { MECHANICAL } from "../../system/git_worktree.ts";
import { Copy } from "./copy.ts";
import { isLeftOut, isTaggedAsCache } from "./left_out.ts";
import { removeAnyway } from "./remove_anyway.ts";
import type { Surroundings } from "./surroundings.ts";

/** A path and the folders above it. */
const withParents = (path: string): string[] => path === "/" ? [] : [path, ...withParents(dirname(path))];

/** A copy whose tracked files are those of a commit, as a worktree of the user's repository. */
export class WorktreeCopy {
  readonly copy: Copy;
  /** The tracked files and links that may have been redirected, and whose changes git then does not look for. */
  private hidden: string[];

  constructor(private readonly surroundings: Surroundings, readonly repo: Repository, madeAt?: number) {
    // Git removes its own folder with the worktree.
    const site = { root: repo.root, outside: join(repo.gitDir, "outside") };
    this.copy = new Copy(surroundings, site, repo.prefix, madeAt);
    this.hidden = surroundings.trackedLinks;
  }

  get root(): string {
    return this.repo.root;
  }

  /** Without its .git file, git would find the user's own checkout above it. */
  get isWhole(): boolean {
    return isFile(join(this.root, ".git"));
  }

  /** Puts the worktree at a commit, on no branch. Of what was there, only ignored files stay. */
  async checkOut(commit: string): Promise<void> {
    const { root } = this;
    await emptySubmodules(root);
    await this.mark("--no-assume-unchanged", this.hidden);
    this.hidden = [];
    await git(root, [...MECHANICAL, "checkout", "--quiet", "--force", "--detach", commit]);
    await git(root, ["clean", "-ffdq"]);
    makeFolder(this.copy.dir);
  }

  /**
   * Makes the ignored files those of `source`, or none without one: what a check built from one commit could decide the
   * next. Call this straight after `checkOut`.
   */
  async takeIgnored(source: { root: string; outside?: string } | undefined, signal: AbortSignal): Promise<void> {
    const { root, copy, surroundings } = this;
    const isWanted = (path: string): boolean =>
      !withParents(path).some((above) => above.endsWith(`/${RALPH_DIR}`) || isLeftOut(above, true));
    const wanted = source ? (await ignoredEntries(source.root)).filter(isWanted) : [];
    await this.removeIgnoredBut(wanted);
    // The targets of tracked links must be known before the copying.
    const links = this.linksLeadingOut();
    const { root: from = surroundings.root, outside } = source ?? {};
    await copy.take({ root: from, outside, only: wanted, untracked: new Set(wanted) }, signal);
    if (wanted.length > 0) {
      // This commit may track a file that the source ignores, or lack the rule for it. An agent would commit that file.
      await git(root, [...MECHANICAL, "reset", "--quiet", "--hard"]);
      await git(root, ["clean", "-ffdq"]);
      makeFolder(copy.dir);
    }
    await this.redirect(links);
  }

  /** Makes the tracked files that name the project's path lead here. That lasts until the next `checkOut`. */
  async redirectTracked(): Promise<void> {
    const search = ["grep", "-I", "-l", "-z", "-F", "--no-color", "-e", this.surroundings.root];
    const paths = entriesOf(await askGit(this.root, search));
    await this.hide(paths);
    this.copy.redirect(paths);
  }

  /** The tracked links that lead out of the worktree, each with the target that it must have here. */
  private linksLeadingOut(): Map<string, string> {
    const { root, copy, surroundings } = this;
    const links = new Map<string, string>();
    for (const path of surroundings.trackedLinks.filter((path) => isRealLink(root, path))) {
      const written = fs.readlinkSync(join(root, path));
      const target = resolve(dirname(join(surroundings.root, path)), written);
      if (!isAbsolute(written) && isWithin(surroundings.root, target)) continue;
      const inCopy = copy.linkTarget(target);
      if (inCopy !== written) links.set(path, inCopy);
    }
    return links;
  }

  private async redirect(links: Map<string, string>): Promise<void> {
    await this.hide([...links.keys()]);
    for (const [path, target] of links) {
      remove(join(this.root, path));
      fs.symlinkSync(target, join(this.root, path));
    }
  }

  /** Git is told not to notice a redirection, so that no agent commits it, and no check takes it for a change. */
  private async hide(paths: string[]): Promise<void> {
    this.hidden = [...this.hidden, ...paths];
    await this.mark("--assume-unchanged", paths);
  }

  private async mark(flag: string, paths: string[]): Promise<void> {
    if (paths.length === 0) return;
    const tracked = new Set(entriesOf(await git(this.root, ["ls-files", "-z"])));
    const present = paths.filter((path) => tracked.has(path));
    if (present.length > 0) await git(this.root, ["update-index", flag, "-z", "--stdin"], `${present.join("\0")}\0`);
  }

  private async removeIgnoredBut(wanted: string[]): Promise<void> {
    const kept = new Set(wanted);
    const holders = new Set(wanted.flatMap(withParents));
    const removeStale = (path: string): void => {
      const place = this.root + path;
      if (withParents(path).some((above) => kept.has(above))) return;
      if (isTaggedAsCache(place) || (isLeftOut(path, true) && !path.endsWith("/__pycache__"))) return;
      if (!holders.has(path) || !statOf(place, fs.lstatSync)?.isDirectory()) return removeAnyway(place);
      for (const name of fs.readdirSync(place)) removeStale(`${path}/${name}`);
    };
    for (const path of await ignoredEntries(this.root)) removeStale(path);
  }
}

/** A link on the way to a path may lead out of the worktree. */
const isInside = (root: string, folder: string): boolean =>
  isFolder(join(root, folder)) && fs.realpathSync(join(root, folder)) === resolve(fs.realpathSync(root), folder);

const isRealLink = (root: string, path: string): boolean =>
  isInside(root, dirname(path)) && statOf(join(root, path), fs.lstatSync)?.isSymbolicLink() === true;

/** Deletes all that is in the submodules' folders, which `git clean` leaves alone. */
async function emptySubmodules(root: string): Promise<void> {
  if ((await submodulePaths(root)).length === 0) return;
  for (const path of (await gitlinks(root)).keys()) {
    if (!isInside(root, path)) continue;
    remove(join(root, path));
    makeFolder(join(root, path));
  }
}
