import { lstatSync } from "node:fs";
import { join } from "node:path";
import { isDeepStrictEqual } from "node:util";
import type { NotKept } from "../../core/record/kept.ts";
import { shortHash } from "../../store/project.ts";
import { isFile, makeFolder, statOf } from "../../system/files.ts";
import { resolveCommit } from "../../system/git.ts";
import { isRepository } from "../../system/git_nested.ts";
import {
  changedBlobs,
  type Entry,
  isMissing,
  listRefs,
  setRefs,
  TreeBuilder,
  writeBlobs,
  writeCommit,
  writeTree,
} from "../../system/git_objects.ts";
import { editedPaths, NO_GIT, type Snapshot } from "../../system/git_snapshot.ts";
import { LARGEST_KEPT, MOST_BYTES_KEPT, type Site } from "./site.ts";
import type { Tips } from "./tips.ts";

/** How many tasks keep their checkpoints, beside the current one. */
const EARLIER_TASKS = 3;

/** The whole repository at one moment. */
export interface Checkpoint {
  commit: string;
  tree: string;
  snapshot: Snapshot;
  tips: Tips;
}

/** Where a task's checkpoints are, in refs that `git push --all` and `--tags` leave alone. */
export const refsOfTask = ({ repo, privateDir }: Site, taskId: string): string =>
  `refs/ralph/checkpoints/${shortHash(privateDir.slice(repo.commonDir.length))}/${taskId}`;

/** Deletes those of the project's oldest tasks. What an agent destroyed has a ref of its own. */
export async function pruneCheckpoints(root: string, current: string): Promise<void> {
  const folderOf = (ref: string): string => ref.slice(0, ref.lastIndexOf("/"));
  const refs = [...(await listRefs(root, folderOf(current))).keys()];
  const old = [...new Set(refs.map(folderOf))].filter((task) => task !== current).sort().slice(0, -EARLIER_TASKS);
  await setRefs(root, refs.filter((ref) => old.includes(folderOf(ref))).map((ref) => [ref, undefined]));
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

  /** What git ignored at the start stays out, whatever becomes of `.gitignore`. */
  constructor(
    private readonly site: Site,
    private readonly ref: string,
    private readonly wasIgnored: (path: string) => boolean,
  ) {
    this.builder = new TreeBuilder(site.repo, join(site.privateDir, "checkpoint.index"));
  }

  /** Where nothing has changed, the last one serves again. */
  async take(title: string, snapshot: Snapshot, tips: Tips): Promise<Checkpoint> {
    const { last, site: { repo: { root }, privateDir } } = this;
    const edited = editedPaths(last?.snapshot ?? NO_GIT, snapshot, "inRepo");
    const isSameHead = last !== undefined && last.snapshot.head === snapshot.head;
    const isSameIndex = isSameHead && isDeepStrictEqual(stagedOf(last.snapshot), stagedOf(snapshot));
    if (isSameIndex && edited.length === 0 && isDeepStrictEqual(last.tips, tips)) return last;

    makeFolder(privateDir);
    const tree = isSameHead && edited.length === 0 ? last.tree : await this.writeFiles(edited, snapshot);
    const known = new Set(last?.tips.values());
    const parents = [
      last?.commit ?? await resolveCommit(root, this.ref),
      isSameHead ? undefined : snapshot.head,
      isSameIndex ? undefined : await this.writeStaged(snapshot),
      ...[...tips.values()].filter((tip) => !known.has(tip)),
    ];
    const positions = [`HEAD ${snapshot.head ?? "none"}`, ...[...tips].map(([name, tip]) => `${name} ${tip}`)];
    const commit = await writeCommit(root, tree, parents, [`ralph: checkpoint ${title}`, "", ...positions].join("\n"));
    await setRefs(root, [[this.ref, commit]]);
    return this.last = { commit, tree, snapshot, tips };
  }

  private async writeFiles(edited: string[], now: Snapshot): Promise<string> {
    const { files, builder } = this;
    const { head, inRepo } = now;
    for (const path of edited) for (const known of [files, this.notKept]) known.delete(path);
    const present = this.sortOut(edited.filter((path) => inRepo.has(path) && !this.wasIgnored(path)));
    const written = await writeBlobs(this.site.repo.root, present);
    for (const path of present) {
      if (written.has(path)) files.set(path, written.get(path));
      else this.notKept.set(path, { path, reason: "unreadable" });
    }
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

  /** Notes the files that are gone or cannot be kept, and returns the rest. */
  private sortOut(paths: string[]): string[] {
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
      if (size > LARGEST_KEPT || (room -= size) < 0) this.notKept.set(path, { path, reason: "too large" });
    }
    return sizes.map(([path]) => path).filter((path) => !this.notKept.has(path));
  }

  private async writeStaged(snapshot: Snapshot): Promise<string | undefined> {
    const { repo, privateDir } = this.site;
    const staged = stagedOf(snapshot);
    if (staged.length === 0) return undefined;
    const tree = await writeTree(repo, join(privateDir, "staged.index"), staged, snapshot.head);
    return await writeCommit(repo.root, tree, [snapshot.head], "ralph: what was staged");
  }
}

const stagedOf = ({ tracked }: Snapshot): [string, Entry][] =>
  [...tracked].flatMap(([path, { staged }]) => staged ? [[path, staged]] : []);
