import { join } from "node:path";
import type { Blame } from "../../core/record/box_event.ts";
import { objectSizes } from "../../system/git.ts";
import { changedBlobs, writeTree } from "../../system/git_objects.ts";
import { differingFrom, entriesAs, reversalOf, type Versions } from "../checkpoint/reversal.ts";
import type { BoxFiles } from "../workspace/box_files.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** The files as they would be if only agents and ralph had changed them since the check passed. */
async function withAgentsAlone(
  { record }: Workspace,
  { site }: BoxFiles,
  { greenTree, greenAt = 0, takenOut = [] }: Blame,
): Promise<string | undefined> {
  if (!greenTree || (await objectSizes(site.repo.root, [greenTree])).size === 0) return undefined;
  const index = join(site.privateDir, "change.index");
  const green = await writeTree(site.repo, index, Object.entries(record.state.judgedWithout), greenTree);
  const spans = record.state.spans.filter(({ iteration }) => iteration >= greenAt);
  const changes = [...spans, ...takenOut.map((ref) => ({ from: ref, to: `${ref}^` }))];
  // To take out the opposite of a change is to make it.
  const opposites = changes.map(({ from, to }) => ({ from: to, to: from })).reverse();
  const { files } = await reversalOf(site, opposites, green, () => true);
  return await writeTree(site.repo, index, entriesAs(files, "without"), green);
}

/**
 * The changes that no box answers for: those that have been found to break the check, and whatever else is not the
 * agents' since the check passed before the `blame`.
 */
export async function othersChanges(workspace: Workspace, blame: Blame | undefined): Promise<Versions[]> {
  const { files, record: { state: { judgedWithout } } } = workspace;
  if (!files || (!blame && Object.keys(judgedWithout).length === 0)) return [];
  const now = await files.checkpoint();
  const wanted = blame && await withAgentsAlone(workspace, files, blame);
  if (!wanted) return await differingFrom(files.site, now, judgedWithout);
  const changed = await changedBlobs(files.site.repo.root, wanted, now);
  return changed.filter(([path]) => files.isWork(path)).map(([path, without, now]) => ({ path, now, without }));
}
