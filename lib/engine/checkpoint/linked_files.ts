import { dirname, join } from "node:path";
import * as z from "zod/mini";
import { type FileKind, wasSwept } from "../../core/checks/git_trace.ts";
import { isNamedLikeOutput, type Remedy, remedyFor } from "../../core/checks/ignored_roles.ts";
import { things } from "../../core/record/kept.ts";
import { shortHash } from "../../store/project.ts";
import { StateFile } from "../../store/state_file.ts";
import { isFolder, remove } from "../../system/files.ts";
import { mayBeOutput } from "./ignored_survey.ts";
import { keptFolder, PassingFolders, privateFolder, restoreCommand } from "./kept_folders.ts";
import { LinkTree, type Missing } from "./link_tree.ts";
import { hasRoomFor } from "./put_back.ts";
import { type Aftermath, isChecksOwn, type Site } from "./site.ts";

/** The files and folders that are linked, and what git takes each for. */
const schema = z.object({ roots: z.array(z.tuple([z.string(), z.enum(["ignored", "untracked"])])) });

type Kind = Exclude<FileKind, "tracked">;

/** Guards against deletion whatever has no copy: what is too large for one, and what has come since the run began. */
export class LinkedFiles {
  private readonly file: StateFile<z.infer<typeof schema>>;
  private readonly tree: LinkTree;
  private readonly passing = new PassingFolders();
  private roots = new Map<string, Kind>();
  private isSaved = true;
  private hasBegun = false;

  constructor(private readonly site: Site, hasCopy: (path: string) => boolean = () => false) {
    this.file = new StateFile(join(site.privateDir, "users-linked.json"), schema);
    this.tree = new LinkTree(site.repo.root, join(site.privateDir, "linked"), hasCopy);
  }

  recall(): void {
    this.roots = new Map(this.file.read()?.roots);
  }

  /** A link that outlived the run would hold the room of a file that the user deletes. */
  clear(): void {
    this.file.remove();
    remove(this.tree.folder);
    this.roots.clear();
  }

  add(paths: readonly string[], kind: Kind): void {
    const fresh = paths.filter((path) => !this.roots.has(path));
    // Should the links run out, it is output that goes without.
    fresh.sort((a, b) => Number(isNamedLikeOutput(a)) - Number(isNamedLikeOutput(b)));
    for (const path of fresh) this.roots.set(path, kind);
    this.isSaved &&= fresh.length === 0;
  }

  holds(path: string): boolean {
    return this.tree.holds(path);
  }

  beforeAgent(): void {
    if (!this.isSaved) {
      privateFolder(this.tree.folder);
      this.file.write({ roots: [...this.roots] });
      this.isSaved = true;
    }
    for (const path of this.roots.keys()) this.tree.update(path);
    if (!this.hasBegun) this.tree.added.clear();
    this.hasBegun = true;
  }

  /** Returns the ignored files that it has put back. */
  afterAgent(aftermath: Aftermath): string[] {
    let back: string[] = [];
    for (const [kind, roots] of Map.groupBy(this.roots.keys(), (root) => this.roots.get(root) ?? "ignored")) {
      const missing = new Map(roots.flatMap((root) => [...this.tree.missing(root)]).map((one) => [one.path, one]));
      const remedyOf = (one: Missing): Remedy | undefined => this.remedyOf(one, kind, aftermath);
      for (const [isPassing, some] of Map.groupBy(missing.values(), ({ path }) => this.tree.added.has(path))) {
        for (const [remedy, group] of Map.groupBy(some, remedyOf)) {
          const paths = group.map(({ path }) => path);
          const folder = remedy && this.apply(remedy, paths, kind, aftermath);
          if (folder && isPassing) this.passing.add(folder);
          if (remedy === "put back" && kind === "ignored") back = back.concat(paths);
        }
      }
    }
    return back;
  }

  /** Returns undefined for what is not worth keeping. */
  private remedyOf({ path, isGone, is }: Missing, kind: Kind, { commands, by }: Aftermath): Remedy | undefined {
    const { tree, site: { repo: { root } } } = this;
    const isOutput = mayBeOutput(tree.folder, path);
    const isSwept = isGone && wasSwept(commands, path, kind) && hasRoomFor(root, path);
    const byCheck = by !== undefined;
    if (tree.added.has(path)) {
      // Most of what comes during a run is made by tests and builds, which also clear it away.
      if (isSwept && !byCheck) return "mention";
      if (isOutput || byCheck || !isGone) return undefined;
      return this.roots.has(path) || !isFolder(dirname(join(root, path))) ? "mention" : "set aside";
    }
    return remedyFor({
      mayBeOutput: isOutput || is === "file of a repository",
      isGone,
      // A server may still be running on the deleted files.
      wasSwept: isSwept && is === "file",
      isChecksFile: isChecksOwn(by, isGone),
      byCheck,
    });
  }

  /** Returns the folder that keeps the files, unless they are put back. */
  private apply(remedy: Remedy, paths: string[], kind: Kind, { emit }: Aftermath): string | undefined {
    const { site, tree } = this;
    const what = things(kind === "ignored" ? "ignored" : "files", paths);
    if (remedy === "put back") {
      for (const path of paths) tree.putBack(path);
      emit({ type: "put_back", ...what });
      return undefined;
    }
    const id = shortHash(crypto.randomUUID());
    const folder = keptFolder(site, remedy, id);
    for (const path of paths) tree.moveTo(folder, path);
    if (remedy === "set aside") return folder;
    const command = restoreCommand(site, folder, paths);
    emit({ type: remedy === "keep" ? "kept" : "also_kept", id, ...what, command });
    return folder;
  }
}
