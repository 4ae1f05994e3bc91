import { existsSync } from "node:fs";
import { join } from "node:path";
import { readText } from "./files.ts";
import type { Repository } from "./git.ts";

/** A git command that has stopped halfway, most often at a conflict, and waits to be continued or aborted. */
export interface Operation {
  name: string;
  /** The branch that is being rebased. HEAD is detached meanwhile. */
  branch?: string;
}

/** What each leaves in the git directory. A rebase comes first, since it may leave the others' files too. */
const TRACES = [
  ["rebase-merge", "rebase"],
  ["rebase-apply/rebasing", "rebase"],
  ["MERGE_HEAD", "merge"],
  ["CHERRY_PICK_HEAD", "cherry-pick"],
  ["REVERT_HEAD", "revert"],
];

export function operationUnderWay({ gitDir }: Repository): Operation | undefined {
  const [trace, name] = TRACES.find(([trace]) => existsSync(join(gitDir, trace))) ?? [];
  if (!trace) return undefined;
  const headName = readText(join(gitDir, trace.split("/")[0], "head-name")) ?? "";
  return { name, branch: /^refs\/heads\/(.+)/.exec(headName)?.[1] };
}
