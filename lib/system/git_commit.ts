import fs from "node:fs";
import { join, posix } from "node:path";
import process from "node:process";
import type { CommandResult } from "./command.ts";
import { isFolder, remove, writing } from "./files.ts";
import { askGit, entriesOf, git, type Repository, resolveCommit } from "./git.ts";
import { runGitCommand } from "./git_command.ts";
import { MECHANICAL } from "./git_worktree.ts";

// `git commit PATH...` would be shorter. But it commits the working tree's version, which undoes `git rm --cached`,
// and it leaves what a hook has formatted out of the index.

const names = (listing: string): string[] => entriesOf(listing).map((name) => name.replace(/\/$/, ""));

const stagedNames = async (root: string): Promise<string[]> =>
  names(await git(root, ["diff", "--cached", "--name-only", "-z", "--no-renames", "--ignore-submodules=none"]));

/** Makes the index agree with HEAD at these paths from the root. */
async function unstage(root: string, paths: string[], env?: Record<string, string>): Promise<void> {
  const reset = [...MECHANICAL, "reset", "--quiet", "--pathspec-from-file=-", "--pathspec-file-nul"];
  if (paths.length > 0) await git(root, reset, paths.join("\0"), env);
}

/** Stages `paths` as `git add` would. Returns what is staged then, from the root: of those paths, and of others. */
export async function stage({ root, prefix }: Repository, paths: string[]): Promise<[string[], string[]]> {
  const wanted = new Set(paths.map((path) => posix.join(prefix, path)));
  const update = async (flag: string, chosen: string[]): Promise<unknown> =>
    chosen.length > 0 && await git(root, ["update-index", flag, "-z", "--stdin"], `${chosen.join("\0")}\0`);
  const listed = async (...args: string[]): Promise<string[]> =>
    names(await git(root, args)).filter((name) => wanted.has(name));

  // What is gone goes first, since a folder may have taken its place.
  await update("--force-remove", await listed("diff-files", "-z", "--name-only", "--diff-filter=D"));
  const changed: string[] = [];
  for (const name of await listed("ls-files", "-z", "--modified", "--others", "--exclude-standard")) {
    // Git cannot hold a repository that has no commit.
    if (!isFolder(join(root, name, ".git")) || await resolveCommit(join(root, name), "HEAD")) changed.push(name);
  }
  await update("--add", changed);
  const staged = await stagedNames(root);
  return [staged.filter((name) => wanted.has(name)), staged.filter((name) => !wanted.has(name))];
}

/** Commits what is staged, apart from `others`, which stay staged. Hooks can hang, so this runs like the check. */
export async function commitStaged(
  { root, gitDir }: Repository,
  others: string[],
  message: string,
  signal: AbortSignal,
): Promise<CommandResult> {
  const commit = (env?: Record<string, string>): Promise<CommandResult> =>
    runGitCommand(["commit", "-m", message], { cwd: root, env, signal });
  if (others.length === 0) return await commit();

  const index = join(gitDir, `index.ralph-${process.pid}`);
  const env = { GIT_INDEX_FILE: index };
  try {
    writing(index, () => fs.copyFileSync(join(gitDir, "index"), index));
    await unstage(root, others, env);
    const result = await commit(env);
    // The real index has yet to hear of what a hook changed.
    if (result.exitCode === 0) await unstage(root, (await stagedNames(root)).filter((name) => !others.includes(name)));
    return result;
  } finally {
    remove(index);
  }
}

/** Makes a commit as the user, signed if theirs are, that no branch has yet. No hook runs. */
export async function commitTree(root: string, tree: string, parents: string[], message: string): Promise<string> {
  const isSigned = await askGit(root, ["config", "--type=bool", "commit.gpgSign"]) === "true";
  const options = [...isSigned ? ["-S"] : [], ...parents.flatMap((parent) => ["-p", parent])];
  return await git(root, ["commit-tree", ...options, "-m", message, tree]);
}
