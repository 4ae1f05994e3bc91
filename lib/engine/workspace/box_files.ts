import { lstatSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import { type FileChange, UNREAD_TEXT } from "../../core/checks/file_change.ts";
import { isWorkFor } from "../../core/checks/file_roles.ts";
import { LARGEST_SOURCE } from "../../core/checks/test_files.ts";
import type { Span } from "../../core/loop/proof.ts";
import type { TreePair } from "../../core/record/box_event.ts";
import type { Box } from "../../core/tasks/box.ts";
import { fromProject, fromRoot } from "../../core/text/project_path.ts";
import { statOf } from "../../system/files.ts";
import { git, objectSizes, readObjects } from "../../system/git.ts";
import { asGitAdds, conversionsOf } from "../../system/git_filters.ts";
import { blobOf, type Entry, isMissing, isSubmodule } from "../../system/git_objects.ts";
import type { ChangeEvidence } from "../checkpoint/change_evidence.ts";
import type { Originals } from "../checkpoint/originals.ts";
import { hasRoomFor } from "../checkpoint/put_back.ts";
import { type AsGitHolds, type Reversal, reversalOf, treesOf, type Versions } from "../checkpoint/reversal.ts";
import type { Safeguard } from "../checkpoint/safeguard.ts";
import type { Site } from "../checkpoint/site.ts";
import type { WorkingTree } from "./working_tree.ts";

const MOST_READ = 2000;

/** The change that was made for some boxes, as it stands in `tree`. Paths start at the repository's root. */
export interface BoxChange extends Reversal {
  spans: Span[];
  tree: string;
}

/** Reads boxes' changes from the checkpoints. */
export class BoxFiles {
  constructor(readonly site: Site, private readonly tree: WorkingTree, private readonly safeguard: Safeguard) {}

  /** The files as they are, as a tree. */
  async checkpoint(title = "of the files as they are"): Promise<string> {
    return (await this.safeguard.checkpoint(title, this.tree.snapshot)).tree;
  }

  get evidence(): ChangeEvidence {
    return this.safeguard.evidence;
  }

  get originals(): Originals {
    return this.safeguard.originals;
  }

  /** The latest checkpoint's stashes, and the files that it has no copy of. */
  get stashes(): string {
    return this.safeguard.stashes;
  }

  get noCopy(): string[] {
    return this.safeguard.lacking;
  }

  /** Those of the project's `paths` that the latest checkpoint has no copy of, from the repository's root. */
  withNoCopy(paths: string[]): string[] {
    return paths.map((path) => fromRoot(this.site.repo.prefix, path)).filter(this.safeguard.lacks);
  }

  /** One of the agent's tool calls wrote the file, which it names from `cwd`. */
  noteWritten(cwd: string, path: string): void {
    this.evidence.noteWritten(relative(this.site.repo.root, resolve(cwd, path)));
  }

  isWork = (path: string): boolean => this.tree.isWork(fromProject(this.site.repo.prefix, path));

  /** `isLeftOut` gets a file's path from the project, and from the repository's root. */
  async changeOf(
    boxes: Box[],
    spans: Span[],
    isLeftOut = (_path: string, _inRepo: string, _span: Span) => false,
  ): Promise<BoxChange> {
    const isChosen = (inRepo: string, span: Span): boolean => {
      const path = fromProject(this.site.repo.prefix, inRepo);
      return this.tree.isWork(path) && isWorkFor(boxes, path) && !isLeftOut(path, inRepo, span);
    };
    return { ...await this.reversal(spans, isChosen), spans };
  }

  /** What the files would be without the spans' changes to the chosen ones. */
  async reversal<Pair extends TreePair>(
    spans: Pair[],
    isChosen = (_path: string, _span: Pair) => true,
  ): Promise<Omit<BoxChange, "spans">> {
    const tree = await this.checkpoint();
    const { root } = this.site.repo;
    // The user may have freed the checkpoints halfway through a box.
    const trees = await objectSizes(root, spans.flatMap(({ from, to }) => [from, to]));
    const known = spans.filter(({ from, to }) => trees.has(from) && trees.has(to));
    const { files, conflicts } = await reversalOf(this.site, known, tree, isChosen, this.asGitHolds);
    const paths = new Set(files.map(({ path }) => path));
    // What no checkpoint holds, as an ignored file, would be lost if it were written over.
    const isInTheWay = ({ path, now, without }: Versions): boolean => {
      if (this.safeguard.lacks(path) || isSubmodule(now) || isSubmodule(without)) return true;
      if (!isMissing(now)) return false;
      return statOf(join(root, path), lstatSync) !== undefined || !(hasRoomFor(root, path) || paths.has(dirname(path)));
    };
    const inTheWay = files.filter(isInTheWay).map(({ path }) => path);
    return { files, conflicts: [...new Set([...conflicts, ...inTheWay])], tree };
  }

  read({ files }: Reversal): Promise<FileChange[]> {
    return readVersions(this.site, files);
  }

  async diff({ files }: Reversal): Promise<string> {
    const { from, to } = await treesOf(this.site, files);
    return await git(this.site.repo.root, ["diff-tree", "-p", "-M", from, to]);
  }

  /** A checkpoint has an uncommitted file's own bytes, and git's form of any other. */
  private asGitHolds: AsGitHolds = async (entries) => {
    const { root } = this.site.repo;
    const { inRepo, tracked } = this.tree.snapshot;
    const held = new Map(entries);
    const conversions = await conversionsOf(root, [...entries.keys()].filter((path) => inRepo.has(path)));
    for (const [path, raw] of entries) {
      held.set(path, await asGitAdds(root, { path, raw, committed: tracked.get(path)?.base }, conversions.get(path)));
    }
    return held;
  };
}

export async function readVersions({ repo: { root } }: Site, files: Versions[]): Promise<FileChange[]> {
  const blobs = files.slice(0, MOST_READ).flatMap(({ now, without }) => [now, without]).map(blobOf);
  const sizes = await objectSizes(root, blobs);
  const objects = await readObjects(root, blobs.filter((blob) => (sizes.get(blob) ?? Infinity) <= LARGEST_SOURCE));
  const textOf = (entry: Entry): string | undefined => {
    if (isMissing(entry)) return undefined;
    const bytes = objects.get(blobOf(entry));
    return !bytes || bytes.includes(0) ? UNREAD_TEXT : bytes.toString();
  };
  return files.map(({ path, now, without }) => ({ path, before: textOf(without), after: textOf(now) }));
}
