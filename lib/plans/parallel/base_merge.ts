import { join } from "node:path";
import { commitSubject } from "../../core/text/format.ts";
import { UserError } from "../../core/user_error.ts";
import { WORKTREES } from "../../store/paths.ts";
import type { Project } from "../../store/project.ts";
import { remove, removeIfEmpty } from "../../system/files.ts";
import { git, tryGit } from "../../system/git.ts";
import { addWorktree, conflictedPaths, discardWorktree, MECHANICAL } from "../../system/git_worktree.ts";

const MERGE = [...MECHANICAL, "merge", "--no-ff", "--no-commit", "--no-verify-signatures", "--no-rerere-autoupdate"];

export interface BaseMerge {
  commit: string;
  /** From the repository's root. */
  conflicts: string[];
  /** Both sides of each conflict, as git shows them. */
  diff: string;
}

async function takeBasesSide(root: string, base: string): Promise<void> {
  await git(root, [...MECHANICAL, "merge", "--abort"]);
  await tryGit(root, [...MERGE, "--strategy-option=theirs", base]);
  // What is left is no conflict of lines: one side has deleted or moved the file.
  for (const path of await conflictedPaths(root)) {
    await git(root, [...MECHANICAL, "reset", "--quiet", base, "--", path]);
  }
}

/**
 * Makes a commit that merges `base` into `tip`, and moves no branch. The base wins each conflict, so that none of its
 * changes can be lost, and so that an agent which mends the rest is judged on its own change alone.
 */
export async function mergeBase({ dir }: Project, tip: string, base: string, name: string): Promise<BaseMerge> {
  const root = join(dir, WORKTREES, "base");
  // A crash may have left it.
  if (!await discardWorktree(dir, root)) remove(root);
  await addWorktree(dir, root, ["--detach", tip]);
  try {
    const { ok, stderr } = await tryGit(root, [...MERGE, base]);
    const conflicts = await conflictedPaths(root);
    if (!ok && conflicts.length === 0) throw new UserError(`${name} could not be merged in: ${stderr}`);
    const diff = ok ? "" : await git(root, ["diff", "--no-color", "--no-ext-diff", "--diff-filter=U"]);
    if (!ok) await takeBasesSide(root, base);
    await git(root, [...MECHANICAL, "commit", "--quiet", "-m", commitSubject(`merge ${name}`)]);
    return { commit: await git(root, ["rev-parse", "HEAD"]), conflicts, diff };
  } finally {
    await discardWorktree(dir, root);
    removeIfEmpty(join(dir, WORKTREES));
  }
}
