import { lstatSync } from "node:fs";
import { join } from "node:path";
import { type FileKind, hasReverted, wasSwept } from "../../core/checks/git_trace.ts";
import { type Fate, fateOf } from "../../core/checks/users_version.ts";
import { things } from "../../core/record/kept.ts";
import { statOf } from "../../system/files.ts";
import { readObjects, tryGit } from "../../system/git.ts";
import { blobOf, indexInfo, isLink, readAsBlob } from "../../system/git_objects.ts";
import type { Snapshot } from "../../system/git_snapshot.ts";
import { MECHANICAL } from "../../system/git_worktree.ts";
import type { Checkpoints } from "./checkpoints.ts";
import { keepFiles } from "./keep_files.ts";
import { Losses } from "./losses.ts";
import type { Aftermath, Site } from "./site.ts";
import { type Content, hasRoomFor, putBack } from "./put_back.ts";
import { UsersVersions } from "./users_versions.ts";

const READ_AT_ONCE = 1000;
const MOST_OF_ONE_SIZE = 5;

/** What an iteration or the check has changed. */
export interface Changes {
  before: Snapshot;
  paths: string[];
  /** Those in which HEAD now differs, and those that the agent's new commits changed, and so it meant to. */
  inHead: Set<string>;
  committed: Set<string>;
  /** What a stash has taken may be meant to come back by itself. */
  hasStashed: boolean;
}

/** What is known of the files once an agent has been at them. */
export interface FileFacts {
  snapshot: Snapshot;
  plan?: string;
  /** The loop cannot go on without the user's wording of these, so any git command that reverts them is undone. */
  steering: string[];
  /** Missing after a crash, when anything may have changed, by anyone's hand. */
  changes?: Changes;
}

/** Guards the user's uncommitted files. */
export class UsersFiles {
  readonly versions: UsersVersions;
  private readonly losses = new Losses();
  private readonly insisted = new Set<string>();
  /** Those of which HEAD no longer has what the user started from. */
  private readonly movedOn = new Set<string>();

  constructor(private readonly site: Site) {
    this.versions = new UsersVersions(site);
  }

  /** The user has new versions of these. */
  update(paths: string[], isUsers: (path: string) => boolean, checkpoints: Checkpoints): void {
    for (const path of paths) this.losses.forget(path);
    this.versions.update(paths, isUsers, checkpoints);
  }

  /** Puts back what was swept away, and keeps the rest of what is lost. Returns what is back, and what stays reverted. */
  async afterAgent(facts: FileFacts, aftermath: Aftermath): Promise<{ back: string[]; reverted: string[] }> {
    const { versions, versions: { byPath }, losses, site } = this;
    const { changes, snapshot } = facts;
    for (const path of changes?.inHead ?? []) this.movedOn.add(path);
    const suspects = changes ? new Set([...changes.paths, ...versions.changedOutOfSight(snapshot)]) : byPath.keys();
    const paths = [...suspects].filter((path) => byPath.has(path));
    const wasMoved = this.moveFinder(changes?.paths.filter((path) => !byPath.has(path)) ?? []);
    const [back, lost, reverted]: string[][] = [[], [], []];
    for (let at = 0; at < paths.length; at += READ_AT_ONCE) {
      for (const [path, fate, content] of await this.fates(paths.slice(at, at + READ_AT_ONCE), facts)) {
        const isUndone = fate === "reverted" && !changes?.committed.has(path) && !wasMoved(path, content);
        const returns = isUndone && this.mayPutBack(path, facts, aftermath);
        if (returns) putBack(site.repo.root, path, content);
        if (isUndone) (returns ? back : reverted).push(path);
        if (returns || fate === "intact") losses.returned(path, aftermath.emit);
        else if (content && !losses.has(path)) lost.push(path);
      }
    }
    if (back.length > 0) aftermath.emit({ type: "put_back", ...things("files", back) });
    if (lost.length > 0) {
      losses.add(lost, await keepFiles(site, "files", lost.map((path) => [path, byPath.get(path)!]), aftermath.emit));
    }
    await this.guardStaged(new Set(back), snapshot, aftermath);
    return { back, reverted };
  }

  /** Tells whether a file is gone, and one of `arrivals` has its very bytes. */
  private moveFinder(arrivals: string[]): (path: string, content?: Content) => boolean {
    const places = arrivals.map((path) => join(this.site.repo.root, path));
    const bySize = Map.groupBy(places, (place) => statOf(place, lstatSync)?.size);
    return (path, content) =>
      Boolean(content?.bytes.length) && !statOf(join(this.site.repo.root, path), lstatSync) &&
      (bySize.get(content!.bytes.length) ?? []).slice(0, MOST_OF_ONE_SIZE)
        .some((place) => readAsBlob(place)?.bytes.equals(content!.bytes));
  }

  private async fates(paths: string[], { plan, snapshot, changes }: FileFacts): Promise<[string, Fate, Content?][]> {
    const { versions: { byPath }, site: { repo: { root } } } = this;
    const entries = paths.map((path) => byPath.get(path)!).flatMap(({ entry, base }) => [entry, base]);
    const blobs = await readObjects(root, [...new Set(entries)].flatMap((entry) => entry ? blobOf(entry) : []));
    return paths.flatMap((path) => {
      const { entry, base: committed, permissions } = byPath.get(path)!;
      const users = entry ? blobs.get(blobOf(entry)) : undefined;
      // The agent has deleted the checkpoints too.
      if (entry && !users) return [];
      const now = readAsBlob(join(root, path))?.bytes;
      // Where git converts a file, only git can say that it is as it was committed.
      const isAsCommitted = changes && committed && !snapshot.inRepo.has(path) && !this.movedOn.has(path);
      const base = isAsCommitted ? now : blobs.get(blobOf(committed ?? ""));
      const content = users && { bytes: users, isLink: isLink(entry!), permissions };
      return [[path, fateOf({ users, base, now }, path === plan), content]];
    });
  }

  private mayPutBack(path: string, { snapshot, steering, changes }: FileFacts, { commands }: Aftermath): boolean {
    if (!changes || !hasRoomFor(this.site.repo.root, path)) return false;
    // An agent that undoes the plan a second time means to, and the two must not go on for ever.
    if (steering.includes(path)) return hasReverted(commands) && this.insisted.size < this.insisted.add(path).size;
    const { base } = this.versions.byPath.get(path)!;
    const wasTracked = base || changes.before.tracked.has(path) || changes.inHead.has(path) ||
      commands.some(({ verb }) => verb === "add");
    const kinds: FileKind[] = [
      ...wasTracked ? ["tracked" as const] : [],
      ...base ? [] : ["untracked", "ignored"] as const,
    ];
    return !changes.hasStashed && !snapshot.inRepo.has(path) && kinds.some((kind) => wasSwept(commands, path, kind));
  }

  /** Stages again what a reset took from the index. A version that was only there is otherwise kept. */
  private async guardStaged(back: Set<string>, { tracked, head }: Snapshot, { emit }: Aftermath): Promise<void> {
    const { site, versions: { byPath } } = this;
    const gone = [...byPath].filter(([path, { staged }]) => staged && tracked.get(path)?.staged !== staged);
    const again = gone.filter(([path]) => back.has(path));
    const info = indexInfo(again.map(([path, { staged }]) => [path, staged]), head?.length ?? 0);
    const restaged = info !== "" &&
      (await tryGit(site.repo.root, [...MECHANICAL, "update-index", "-z", "--index-info"], info)).ok;
    const left = gone.filter(([path]) => !restaged || !back.has(path));
    const lost = left.filter(([, { isPartlyStaged }]) => isPartlyStaged);
    if (lost.length > 0) await keepFiles(site, "staged", lost, emit);
    for (const [, version] of left) version.staged = undefined;
  }
}
