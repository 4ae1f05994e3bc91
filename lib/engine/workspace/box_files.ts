import { lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import { type FileChange, UNREAD_TEXT } from "../../core/checks/file_change.ts";
import { LARGEST_SOURCE } from "../../core/checks/test_files.ts";
import type { Span } from "../../core/loop/proof.ts";
import type { Box } from "../../core/tasks/box.ts";
import { shellQuote } from "../../core/text/plain_text.ts";
import { statOf } from "../../system/files.ts";
import { git, objectSizes, readObjects } from "../../system/git.ts";
import { blobOf, type Entry, isMissing, setRefs, writeCommit } from "../../system/git_objects.ts";
import { fromProject } from "../../system/git_snapshot.ts";
import type { Place } from "../checkpoint/place.ts";
import { hasRoomFor } from "../checkpoint/put_back.ts";
import type { Safeguard } from "../checkpoint/safeguard.ts";
import { type Change, changeIn, takeOut, treesOf, type Versions } from "../checkpoint/take_back.ts";
import { countsFor } from "./box_work.ts";
import type { WorkingTree } from "./working_tree.ts";

const MOST_READ = 2000;
const TAKEN_OUT_REFS = "refs/ralph/taken-out";

/** The change that was made for some boxes, as it stands in `tree`. Paths start at the repository's root. */
export interface BoxChange extends Change {
  spans: Span[];
  tree: string;
}

/** Reads boxes' changes from the checkpoints, and takes them out of the files. */
export class BoxFiles {
  constructor(readonly place: Place, private readonly tree: WorkingTree, private readonly safeguard: Safeguard) {}

  /** The files as they are, as a tree. */
  async checkpoint(title = "of the files as they are"): Promise<string> {
    return (await this.safeguard.checkpoint(title, this.tree.snapshot)).tree;
  }

  /** `isLeftOut` goes by a path from the project. */
  async changeOf(boxes: Box[], spans: Span[], isLeftOut = (_path: string) => false): Promise<BoxChange> {
    const tree = await this.checkpoint();
    const counts = (path: string): boolean => this.tree.isWork(path) && countsFor(boxes)(path) && !isLeftOut(path);
    const change = await changeIn(this.place, spans, tree, (path) => counts(fromProject(this.place.repo.prefix, path)));
    // What no checkpoint holds, as an ignored file, would be lost if it were written over.
    const { root } = this.place.repo;
    const paths = new Set(change.files.map(({ path }) => path));
    const isInTheWay = ({ path, now }: Versions): boolean =>
      this.safeguard.lacks(path) ||
      (isMissing(now) &&
        (statOf(join(root, path), lstatSync) !== undefined || !(hasRoomFor(root, path) || paths.has(dirname(path)))));
    const conflicts = [...new Set([...change.conflicts, ...change.files.filter(isInTheWay).map(({ path }) => path)])];
    return { ...change, conflicts, spans, tree };
  }

  async read({ files }: Change): Promise<FileChange[]> {
    const { root } = this.place.repo;
    const blobs = files.slice(0, MOST_READ).flatMap(({ now, without }) => [now, without]).map(blobOf);
    const sizes = await objectSizes(root, blobs);
    const objects = await readObjects(root, blobs.filter((blob) => sizes.get(blob)! <= LARGEST_SOURCE));
    const textOf = (entry: Entry): string | undefined => {
      const bytes = objects.get(blobOf(entry));
      return isMissing(entry) ? undefined : !bytes || bytes.includes(0) ? UNREAD_TEXT : bytes.toString();
    };
    return files.map(({ path, now, without }) => ({ path, before: textOf(without), after: textOf(now) }));
  }

  async diff({ files }: Change): Promise<string> {
    return await git(this.place.repo.root, ["diff-tree", "-p", "-M", ...await treesOf(this.place, files)]);
  }

  /** Keeps the change on a ref, and takes it out. Returns the command that brings it back. */
  async takeOut(change: BoxChange, message: string): Promise<string> {
    const { root, prefix } = this.place.repo;
    const [without, whole] = await treesOf(this.place, change.files);
    const kept = await writeCommit(root, whole, [await writeCommit(root, without, [], "ralph: without it")], message);
    const ref = `${TAKEN_OUT_REFS}/${kept.slice(0, 8)}`;
    await setRefs(root, [[ref, kept]]);
    await takeOut(this.place, change.spans, change, this.tree.snapshot.head, message);
    return `git diff-tree -p --binary ${ref} | git ${prefix ? `-C ${shellQuote(root)} ` : ""}apply`;
  }
}
