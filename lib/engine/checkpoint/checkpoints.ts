import { lstatSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { NotKept } from "../../core/record/kept.ts";
import { isFile, makeFolder, statOf } from "../../system/files.ts";
import { git, resolveCommit } from "../../system/git.ts";
import { isRepository } from "../../system/git_nested.ts";
import {
  changedBlobs,
  type Entry,
  isMissing,
  setRefs,
  TreeBuilder,
  writeBlobs,
  writeCommit,
  writeTree,
} from "../../system/git_objects.ts";
import { editedPaths, NO_GIT, type Snapshot } from "../../system/git_snapshot.ts";
import { LARGEST_KEPT, MOST_BYTES_KEPT, type Site } from "./site.ts";
import type { Tips } from "./tips.ts";
import { WithheldFiles } from "./withheld_files.ts";

/** The whole repository at one moment. */
export interface Checkpoint {
  commit: string;
  tree: string;
  snapshot: Snapshot;
  tips: Tips;
}

/**
 * One working tree's checkpoints, as a line of commits on `ref`. Each has the files as its tree. Its parents are the
 * one before, what was staged, and the branches and stashes that its message lists.
 */
export class Checkpoints {
  /** The uncommitted files as the last one has them. One that is deleted has no entry. */
  readonly files = new Map<string, Entry | undefined>();
  readonly notKept = new Map<string, NotKept>();
  last?: Checkpoint;
  private readonly builder: TreeBuilder;
  private readonly withheld: WithheldFiles;

  /** What git ignored at the start stays out, whatever becomes of `.gitignore`. */
  constructor(
    private readonly site: Site,
    private readonly ref: string,
    private readonly wasIgnored: (path: string) => boolean,
    private readonly isUsers: (path: string) => boolean,
  ) {
    this.withheld = new WithheldFiles(site.repo.root, isUsers);
    this.builder = new TreeBuilder(site.repo, join(site.privateDir, "checkpoint.index"));
  }

  /** The files that are in no checkpoint because they are likely to hold secrets. */
  get secrets(): ReadonlySet<string> {
    return this.withheld.secrets;
  }

  /** Where nothing has changed, the last one serves again. */
  async take(title: string, snapshot: Snapshot, tips: Tips): Promise<Checkpoint> {
    const { last, site: { repo: { root }, privateDir } } = this;
    const edited = editedPaths(last?.snapshot ?? NO_GIT, snapshot, "inRepo");
    const isSameHead = last !== undefined && last.snapshot.head === snapshot.head;
    const isSameIndex = isSameHead && isDeepStrictEqual(stagedOf(last.snapshot), stagedOf(snapshot));
    if (isSameIndex && edited.length === 0 && isDeepStrictEqual(last.tips, tips)) return last;

    makeFolder(privateDir);
    const previous = last?.commit ?? await this.recall();
    const tree = isSameHead && edited.length === 0
      ? last.tree
      : await this.withUncopiedAsBefore(await this.writeFiles(edited, snapshot), previous, snapshot);
    const known = new Set(last?.tips.values());
    const parents = [
      previous,
      isSameHead ? undefined : snapshot.head,
      isSameIndex ? undefined : await this.writeStaged(snapshot),
      ...[...tips.values()].filter((tip) => !known.has(tip)),
    ];
    const positions = [`HEAD ${snapshot.head ?? "none"}`, ...[...tips].map(([name, tip]) => `${name} ${tip}`)];
    const message = [`ralph: checkpoint ${title}`, "", ...positions, ...this.withheld.linesForMessage()];
    const commit = await writeCommit(root, tree, parents, message.join("\n"));
    await setRefs(root, [[this.ref, commit]]);
    return this.last = { commit, tree, snapshot, tips };
  }

  /** Takes up the checkpoints of the task's earlier runs. Returns the latest, if there is one. */
  private async recall(): Promise<string | undefined> {
    const { root } = this.site.repo;
    const commit = await resolveCommit(root, this.ref);
    if (commit) this.withheld.recall(await git(root, ["cat-file", "commit", commit]));
    return commit;
  }

  /** A file that is not copied keeps the entry that it had, or none, so that it seems neither deleted nor added. */
  private async withUncopiedAsBefore(tree: string, previous: string | undefined, { head }: Snapshot): Promise<string> {
    const files = [...this.notKept.values()].filter(({ reason }) => reason !== "a repository of its own");
    const uncopied = new Set([...this.secrets, ...files.map(({ path }) => path)]);
    if (!previous || uncopied.size === 0) return tree;
    const changed = (await changedBlobs(this.site.repo.root, previous, tree)).filter(([path]) => uncopied.has(path));
    return changed.length === 0 ? tree : await this.builder.write(changed.map(([path, was]) => [path, was]), head);
  }

  private async writeFiles(edited: string[], now: Snapshot): Promise<string> {
    const { files, builder } = this;
    const { head, inRepo } = now;
    for (const path of edited) for (const known of [files, this.notKept]) known.delete(path);
    await this.copyFiles(edited.filter((path) => inRepo.has(path)), now);
    const before = this.last?.snapshot;
    // In a conflict, git's status does not say what HEAD has.
    if (!before?.head || !head || before.operation || now.operation || !isFile(builder.index)) {
      await builder.reset(head);
      return await builder.write(files, head);
    }
    const inHead = new Map(edited.map((path) => [path, (now.tracked.get(path) ?? before.tracked.get(path))?.base]));
    for (const [path, , entry] of await changedBlobs(this.site.repo.root, before.head, head)) {
      inHead.set(path, isMissing(entry) ? undefined : entry);
    }
    return await builder.write(
      [...inHead].map(([path, entry]) => [path, files.has(path) ? files.get(path) : entry]),
      head,
    );
  }

  private async copyFiles(uncommitted: string[], now: Snapshot): Promise<void> {
    await this.withheld.findSecrets(uncommitted, now);
    const sizes = this.sortOut(uncommitted.filter((path) => !this.wasIgnored(path) && !this.secrets.has(path)), now);
    const written = await writeBlobs(this.site.repo.root, sizes.map(([path]) => path));
    for (const [path, size] of sizes) {
      const entry = written.get(path);
      if (entry) {
        this.files.set(path, entry);
        this.withheld.countVersion(path, size, entry, now);
      } else this.notKept.set(path, { path, reason: "unreadable" });
    }
  }

  /** Notes the files that are gone or are not to be kept, and returns the rest with their sizes. */
  private sortOut(paths: string[], now: Snapshot): [string, number][] {
    const { root } = this.site.repo;
    const sizes: [string, number][] = [];
    for (const path of paths) {
      const stats = statOf(join(root, path), lstatSync);
      if (stats && !stats.isDirectory()) sizes.push([path, stats.size]);
      else if (stats && isRepository(join(root, path))) {
        this.notKept.set(path, { path, reason: "a repository of its own" });
      } // A name that is not UTF-8 does not survive being read.
      else if (path.includes("\ufffd")) this.notKept.set(path, { path, reason: "unreadable" });
      else this.files.set(path, undefined);
    }
    let room = MOST_BYTES_KEPT;
    for (const [path, size] of sizes.toSorted((a, b) => a[1] - b[1])) {
      const isUsersStartingVersion = !this.last && this.isUsers(path);
      if (size > LARGEST_KEPT || size > room) this.notKept.set(path, { path, reason: "too large" });
      else if (!isUsersStartingVersion && this.withheld.hasEnoughVersions(path, size, now)) {
        this.notKept.set(path, { path, reason: "large and often rewritten" });
      } else room -= size;
    }
    return sizes.filter(([path]) => !this.notKept.has(path));
  }

  private async writeStaged(snapshot: Snapshot): Promise<string | undefined> {
    const { repo, privateDir } = this.site;
    const staged = stagedOf(snapshot).filter(([path]) => !this.secrets.has(path));
    if (staged.length === 0) return undefined;
    const tree = await writeTree(repo, join(privateDir, "staged.index"), staged, snapshot.head);
    return await writeCommit(repo.root, tree, [snapshot.head], "ralph: what was staged");
  }
}

const stagedOf = ({ tracked }: Snapshot): [string, Entry][] =>
  [...tracked].flatMap(([path, { staged }]) => staged ? [[path, staged]] : []);
