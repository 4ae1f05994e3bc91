import { dirname, join } from "node:path";
import { isFolder, readText, statOf } from "./files.ts";
import { git, type Repository } from "./git.ts";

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
};

/** These traces are refs, which are files only where all refs are. */
const REFS = { CHERRY_PICK_HEAD: "cherry-pick", REVERT_HEAD: "revert" };

async function operationInRefs(root: string): Promise<Operation | undefined> {
  const answers = await git(root, ["cat-file", "--batch-check=%(objectname)"], `${Object.keys(REFS).join("\n")}\n`);
  const commits = answers.split("\n");
  for (const [index, name] of Object.values(REFS).entries()) {
    if (!commits[index].endsWith(" missing")) return { name, id: `${name} ${commits[index]}` };
  }
  return undefined;
}

export async function operationUnderWay({ root, gitDir, commonDir }: Repository): Promise<Operation | undefined> {
  for (const [trace, name] of Object.entries({ ...TRACES, ...REFS })) {
    const begun = statOf(`${gitDir}/${trace}`)?.mtimeMs;
    if (begun === undefined) continue;
    const headName = readText(join(gitDir, dirname(trace), "head-name")) ?? "";
    return { name, id: `${name} ${begun}`, branch: /^refs\/heads\/(.+)/.exec(headName)?.[1] };
  }
  // Any other store of refs, such as reftable, puts a file in this folder's place. Only then is it worth starting git.
  return isFolder(join(commonDir, "refs/heads")) ? undefined : await operationInRefs(root);
}
