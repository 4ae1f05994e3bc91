import { lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import { type FileChange, UNREAD_TEXT } from "../../core/checks/file_change.ts";
import { isWorkFor } from "../../core/checks/file_roles.ts";
import { LARGEST_SOURCE } from "../../core/checks/test_files.ts";
import type { Span } from "../../core/loop/proof.ts";
import type { TreePair } from "../../core/record/box_event.ts";
import type { Box } from "../../core/tasks/box.ts";
import { fromProject } from "../../core/text/project_path.ts";
import { statOf } from "../../system/files.ts";
import { git, objectSizes, readObjects } from "../../system/git.ts";
import { blobOf, type Entry, isMissing } from "../../system/git_objects.ts";
import { hasRoomFor } from "../checkpoint/put_back.ts";
import type { Safeguard } from "../checkpoint/safeguard.ts";
import type { Site } from "../checkpoint/site.ts";
import { type Reversal, reversalOf, treesOf, type Versions } from "../checkpoint/reversal.ts";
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

  /** `isLeftOut` goes by a path from the project. */
  async changeOf(boxes: Box[], spans: Span[], isLeftOut = (_path: string) => false): Promise<BoxChange> {
    const isChosen = (inRepo: string): boolean => {
      const path = fromProject(this.site.repo.prefix, inRepo);
      return this.tree.isWork(path) && isWorkFor(boxes, path) && !isLeftOut(path);
    };
    return { ...await this.reversal(spans, isChosen), spans };
  }

  /** What the files would be without the spans' changes to the chosen ones. */
  async reversal(spans: TreePair[], isChosen = (_path: string) => true): Promise<Omit<BoxChange, "spans">> {
    const tree = await this.checkpoint();
    const { files, conflicts } = await reversalOf(this.site, spans, tree, isChosen);
    const { root } = this.site.repo;
    const paths = new Set(files.map(({ path }) => path));
    // What no checkpoint holds, as an ignored file, would be lost if it were written over.
    const isInTheWay = ({ path, now }: Versions): boolean => {
      if (this.safeguard.lacks(path)) return true;
      if (!isMissing(now)) return false;
      return statOf(join(root, path), lstatSync) !== undefined || !(hasRoomFor(root, path) || paths.has(dirname(path)));
    };
    const inTheWay = files.filter(isInTheWay).map(({ path }) => path);
    return { files, conflicts: [...new Set([...conflicts, ...inTheWay])], tree };
  }

  async read({ files }: Reversal): Promise<FileChange[]> {
    const { root } = this.site.repo;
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

  async diff({ files }: Reversal): Promise<string> {
    const { from, to } = await treesOf(this.site, files);
    return await git(this.site.repo.root, ["diff-tree", "-p", "-M", from, to]);
  }
}
