import { dirname, join } from "node:path";
import { readText, statOf } from "./files.ts";
import type { Repository } from "./git.ts";

/** A git command that has stopped halfway, most often at a conflict, and waits to be continued or aborted. */
export interface Operation {
  name: string;
  /** Tells it from an earlier one of the same name. */
  id: string;
  /** The branch that is being rebased. HEAD is detached meanwhile. */
  branch?: string;
}

/** A stash or a squash that meets a conflict leaves no trace but that. */
export const BARE_CONFLICT: Operation = { name: "merge", id: "conflict" };

/** What each writes in the git directory as it begins. A rebase comes first, since it may leave the others' files too. */
const TRACES = {
  "rebase-merge/head-name": "rebase",
  "rebase-apply/rebasing": "rebase",
  "rebase-apply/applying": "git am",
  "MERGE_HEAD": "merge",
  "CHERRY_PICK_HEAD": "cherry-pick",
  "REVERT_HEAD": "revert",
};

export function operationUnderWay({ gitDir }: Repository): Operation | undefined {
  for (const [trace, name] of Object.entries(TRACES)) {
    const begun = statOf(`${gitDir}/${trace}`)?.mtimeMs;
    if (begun === undefined) continue;
    const headName = readText(join(gitDir, dirname(trace), "head-name")) ?? "";
    return { name, id: `${name} ${begun}`, branch: /^refs\/heads\/(.+)/.exec(headName)?.[1] };
  }
  return undefined;
}
