import { lstatSync } from "node:fs";
import { basename, join } from "node:path";
import * as z from "zod/mini";
import { wasSwept } from "../../core/checks/git_trace.ts";
import { type Fate, fateOf } from "../../core/checks/users_version.ts";
import { things } from "../../core/record/kept.ts";
import type { Emit } from "../../core/record/run_event.ts";
import { StateFile } from "../../store/state_file.ts";
import { statOf } from "../../system/files.ts";
import { readObjects, tryGit } from "../../system/git.ts";
import {
  blobOf,
  type Entry,
  indexInfo,
  isLink,
  readAsBlob,
  setRefs,
  writeCommit,
  writeTree,
} from "../../system/git_objects.ts";
import type { Snapshot, Tracked } from "../../system/git_snapshot.ts";
import { MECHANICAL } from "../../system/git_worktree.ts";
import type { Checkpoints } from "./checkpoints.ts";
import { Losses } from "./losses.ts";
import { type Aftermath, KEPT_REFS, type Place } from "./place.ts";
import { type Content, hasRoomFor, putBack } from "./put_back.ts";

/** A file as the user left it. One that they had deleted has no entry. */
interface Version extends Partial<Tracked> {
  entry?: Entry;
  permissions?: number;
}

const schema = z.object({ files: z.custom<[string, Version][]>(Array.isArray) });

const READ_AT_ONCE = 1000;
const MOST_NAMESAKES = 5;

/** What is known of the files once an agent has been at them. */
export interface FileFacts {
  snapshot: Snapshot;
  /** Those that may have changed. Missing after a crash, when any may have. */
  changed?: string[];
  /** Those that the agent's new commits have changed, and so it meant to. */
  committed: Set<string>;
  plan?: string;
  /** The loop cannot go on without the user's wording of these, however they were reverted. */
  steering: string[];
}

/** Guards the user's uncommitted files, whose versions are in the checkpoints. */
export class UsersFiles {
  private readonly file: StateFile<z.infer<typeof schema>>;
  private versions = new Map<string, Version>();
  private readonly losses = new Losses();
  private readonly insisted = new Set<string>();

  constructor(private readonly place: Place) {
    this.file = new StateFile(join(place.privateDir, "users-files.json"), schema);
  }

  recall(): void {
    this.versions = new Map(this.file.read()?.files);
  }

  /** No agent has been at `paths` since the checkpoint before this one. */
  update(paths: string[], isUsers: (path: string) => boolean, { files, last }: Checkpoints): void {
    for (const path of paths) {
      this.losses.forget(path);
      this.versions.delete(path);
      if (!files.has(path) || !isUsers(path)) continue;
      const permissions = (statOf(join(this.place.repo.root, path), lstatSync)?.mode ?? 0) & 0o777;
      this.versions.set(path, { entry: files.get(path), permissions, ...last!.snapshot.tracked.get(path) });
    }
    this.file.write({ files: [...this.versions] });
  }

  /** Puts back what was swept away, and keeps the rest of what is lost. Returns the paths of both. */
  async afterAgent(facts: FileFacts, aftermath: Aftermath): Promise<{ back: string[]; reverted: string[] }> {
    const { versions, losses } = this;
    const paths = facts.changed?.filter((path) => versions.has(path)) ?? [...versions.keys()];
    const [back, lost, reverted]: string[][] = [[], [], []];
    const arrivals = Map.groupBy(facts.changed?.filter((path) => !versions.has(path)) ?? [], (path) => basename(path));
    const wasMoved = (path: string, content?: Content): boolean =>
      arrivals.get(basename(path))?.slice(0, MOST_NAMESAKES)
        .some((other) => content && readAsBlob(join(this.place.repo.root, other))?.bytes.equals(content.bytes)) ??
        false;
    for (let at = 0; at < paths.length; at += READ_AT_ONCE) {
      for (const [path, fate, content] of await this.fates(paths.slice(at, at + READ_AT_ONCE), facts.plan)) {
        const returns = fate === "reverted" && this.mayPutBack(path, facts, aftermath);
        if (returns) putBack(this.place.repo.root, path, content);
        if (returns) back.push(path);
        else if (fate === "reverted" && !facts.committed.has(path) && !wasMoved(path, content)) reverted.push(path);
        if (returns || fate === "intact") losses.returned(path, aftermath.emit);
        else if (content && !losses.has(path)) lost.push(path);
      }
    }
    if (back.length > 0) aftermath.emit({ type: "put_back", ...things("files", back) });
    if (lost.length > 0) losses.add(lost, await this.keep("files", lost, aftermath.emit));
    await this.guardStaged(new Set(back), facts.snapshot, aftermath);
    return { back, reverted };
  }

  private async fates(paths: string[], plan: string | undefined): Promise<[string, Fate, Content | undefined][]> {
    const { versions, place: { repo: { root } } } = this;
    const ids = paths.map((path) => versions.get(path)!).flatMap(({ entry, base }) => [entry, base]);
    const blobs = await readObjects(root, [...new Set(ids)].flatMap((entry) => entry ? blobOf(entry) : []));
    return paths.flatMap((path) => {
      const { entry, base = "", permissions } = versions.get(path)!;
      const users = entry ? blobs.get(blobOf(entry)) : undefined;
      // The agent has deleted the checkpoints too.
      if (entry && !users) return [];
      const fate = fateOf(
        { users, base: blobs.get(blobOf(base)), now: readAsBlob(join(root, path))?.bytes },
        path === plan,
      );
      return [[path, fate, users && { bytes: users, isLink: isLink(entry!), permissions }]];
    });
  }

  private mayPutBack(path: string, { snapshot, committed, steering }: FileFacts, { commands }: Aftermath): boolean {
    if (committed.has(path) || !hasRoomFor(this.place.repo.root, path)) return false;
    // An agent that undoes the plan a second time means to, and the two must not go on for ever.
    if (steering.includes(path)) return !this.insisted.has(path) && Boolean(this.insisted.add(path));
    // An agent may have staged or committed a file that was untracked.
    const kinds = this.versions.get(path)!.base ? ["tracked"] as const : ["untracked", "tracked"] as const;
    return !snapshot.inRepo.has(path) && kinds.some((kind) => wasSwept(commands, path, kind));
  }

  /** Stages again what a reset took from the index. A version that was only there is otherwise kept. */
  private async guardStaged(back: Set<string>, { tracked, head }: Snapshot, { emit }: Aftermath): Promise<void> {
    const gone = [...this.versions].filter(([path, { staged }]) => staged && tracked.get(path)?.staged !== staged);
    const again = gone.filter(([path]) => back.has(path));
    const info = indexInfo(again.map(([path, { staged }]) => [path, staged]), head?.length ?? 0);
    const { root } = this.place.repo;
    const restaged = info !== "" &&
      (await tryGit(root, [...MECHANICAL, "update-index", "-z", "--index-info"], info)).ok;
    const left = gone.filter(([path]) => !restaged || !back.has(path));
    const lost = left.filter(([, { isPartlyStaged }]) => isPartlyStaged).map(([path]) => path);
    if (lost.length > 0) await this.keep("staged", lost, emit);
    for (const [, version] of left) version.staged = undefined;
  }

  /** Makes a commit of these files alone, so that one short command restores them however many they are. */
  private async keep(kind: "files" | "staged", paths: string[], emit: Emit): Promise<string> {
    const { repo, privateDir } = this.place;
    const entries = paths.map((path) => [path, this.versions.get(path)![kind === "files" ? "entry" : kind]] as const);
    const tree = await writeTree(repo, join(privateDir, "kept.index"), entries);
    const id = tree.slice(0, 12);
    const ref = `${KEPT_REFS}/${id}`;
    await setRefs(repo.root, [[ref, await writeCommit(repo.root, tree, [], "ralph: your uncommitted work")]]);
    const command = `git restore --overlay${kind === "staged" ? " --staged" : ""} --source=${ref} :/`;
    emit({ type: "kept", id, ...things(kind, paths), command });
    return id;
  }
}
