import { git } from "../../system/git.ts";
import { listRefs } from "../../system/git_objects.ts";
import type { Snapshot } from "../../system/git_snapshot.ts";

/** The commit of each branch by its ref, the object of each tag by its ref, the commit of each stash as `stash/ID`, and of a detached HEAD as `detached`. */
export type Tips = Map<string, string>;

export const BRANCHES = "refs/heads/";
export const TAGS = "refs/tags/";
export const STASHES = "stash/";
export const DETACHED = "detached";

/** A checkpoint has its tips as parents, which a tag's object cannot be. */
export const withoutTags = (tips: Tips): Tips => new Map([...tips].filter(([name]) => !name.startsWith(TAGS)));

export async function readTips(root: string, { head, branch }: Snapshot): Promise<Tips> {
  const tips = await listRefs(root, BRANCHES, TAGS, "refs/stash");
  if (head && !branch) tips.set(DETACHED, head);
  const latest = tips.get("refs/stash");
  if (!tips.delete("refs/stash")) return tips;
  const stashes = await git(root, ["rev-list", "--walk-reflogs", "refs/stash", "--"]);
  for (const commit of [latest!, ...stashes.split("\n").filter(Boolean)]) tips.set(STASHES + commit, commit);
  return tips;
}
