import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { isFolder } from "./files.ts";
import { askGit, entriesOf, git, type GitResult, isAncestor, tryGit } from "./git.ts";

/**
 * Options for ralph's own merges and checkouts. A hook could hang them, housekeeping would slow each one, and ralph
 * fills a worktree's submodules itself.
 */
export const MECHANICAL = [
  ...["core.hooksPath=/dev/null", "maintenance.auto=false", "submodule.recurse=false"].flatMap((rule) => ["-c", rule]),
  "--literal-pathspecs",
];

/** Git fails when it lists worktrees while another git is halfway through adding or removing one. */
const inTurn = pLimit(1);

/** Where a branch is checked out, if anywhere. The folder itself may have been deleted. */
export async function checkoutOf(dir: string, branch: string): Promise<string | undefined> {
  const format = "--format=%(refname)%00%(worktreepath)";
  const rows = await inTurn(() => git(dir, ["for-each-ref", format, `refs/heads/${branch}`]));
  const [name, path] = rows.split("\n", 1)[0].split("\0");
  return name === `refs/heads/${branch}` && path ? path : undefined;
}

/** `what` are the last arguments of `git worktree add`: a branch, or how to make one. */
export async function addWorktree(dir: string, path: string, what: string[]): Promise<void> {
  await inTurn(() => git(dir, [...MECHANICAL, "worktree", "add", "--quiet", path, ...what]));
}

/** Links a worktree and its repository again, after both were moved. */
export async function repairWorktree(dir: string, path: string): Promise<void> {
  await inTurn(() => git(dir, ["worktree", "repair", path]));
}

/** Has a sparse checkout hold one more folder, by its path from the root. Any other checkout is left as it is. */
export async function widenIfSparse(root: string, folder: string): Promise<void> {
  if (await askGit(root, ["config", "--type=bool", "core.sparseCheckout"]) !== "true") return;
  await tryGit(root, [...MECHANICAL, "sparse-checkout", "add", "--stdin"], `${folder}\n`);
}

/** Stages a file even if it is ignored or outside a sparse checkout, for which older gits' `add` has no flag. */
export async function stageAnyway(dir: string, path: string): Promise<void> {
  await git(dir, [...MECHANICAL, "update-index", "--add", "--replace", "--", path]);
}

/** Takes uncommitted files with it, so the caller must know that none is anyone's work. */
export async function discardWorktree(dir: string, path: string): Promise<boolean> {
  await inTurn(() => tryGit(dir, ["worktree", "remove", "--force", "--force", path]));
  return !isFolder(path);
}

/** Deletes a branch only if `holder` has all its commits, and it is checked out nowhere. */
export async function deleteMergedBranch(dir: string, branch: string, holder: string): Promise<boolean> {
  if (!await isAncestor(dir, `refs/heads/${branch}`, holder)) return false;
  return (await inTurn(() => tryGit(dir, ["branch", "--quiet", "-D", branch]))).ok;
}

export async function renameBranch(dir: string, from: string, to: string): Promise<void> {
  await inTurn(() => git(dir, ["branch", "--move", from, to]));
}

/** Moves a checkout forward, or refuses if that would overwrite any file that is not committed. */
export async function fastForward(checkout: string, commit: string): Promise<GitResult> {
  // Left to itself, git overwrites ignored files, and its settings may ask for the rest.
  const carefully = ["--ff-only", "--no-overwrite-ignore", "--no-autostash", "--no-squash", "--no-verify-signatures"];
  for (let tries = 1;; tries++) {
    const result = await tryGit(checkout, [...MECHANICAL, "merge", "--quiet", ...carefully, commit]);
    // An editor that watches the folder takes this lock now and then.
    if (result.ok || !result.stderr.includes("index.lock") || tries === 10) return result;
    await sleep(200);
  }
}

/** Moves a branch that is checked out nowhere. Unlike `update-ref`, this refuses one that a rebase would put back. */
export function moveForward(dir: string, branch: string, commit: string): Promise<GitResult> {
  const plainly = ["--no-tags", "--no-prune", "--no-recurse-submodules", "--no-write-fetch-head"];
  return inTurn(() => tryGit(dir, [...MECHANICAL, "fetch", ...plainly, ".", `${commit}:refs/heads/${branch}`]));
}

/** The files that a merge has left in conflict, by their paths from the repository's root. */
export async function conflictedPaths(dir: string): Promise<string[]> {
  return entriesOf(await git(dir, ["diff", "--name-only", "--no-relative", "--diff-filter=U", "-z"]));
}

/** The files that have gained, since `base`, the marker that ends a conflict from merging a commit by its id. */
export async function pathsWithMarkers(dir: string, base: string): Promise<string[]> {
  const marker = "-G^>{7} [0-9a-f]{40}";
  return entriesOf(await git(dir, ["diff-tree", "-r", "-z", "--name-only", "--diff-filter=AM", marker, base, "HEAD"]));
}

/** The values of one trailer, in the commits of a revision range that were made on its own line of history. */
export async function trailerValues(dir: string, key: string, range: string): Promise<string[]> {
  const format = `--format=%(trailers:key=${key},valueonly,unfold)`;
  const values = await git(dir, ["log", "--no-show-signature", "--first-parent", "--reverse", format, range, "--"]);
  return values.split("\n").filter(Boolean);
}

/** The files that git's refusal to move a checkout names, from its root. In every language, each follows a tab. */
export const filesInTheWay = (refusal: string): string[] => refusal.match(/(?<=^\t).+/gm) ?? [];

/** Whether HEAD has these files as they are. One that is ignored, or outside the repository, is not committed. */
export async function isCommitted(dir: string, paths: string[]): Promise<boolean> {
  return await askGit(dir, ["--literal-pathspecs", "status", "--porcelain", "--ignored", "--", ...paths]) === "";
}

/** Commits what has changed in these files, without hooks, and leaves all else that is staged. Or says why not. */
export async function commitOnly(dir: string, paths: string[], message: string): Promise<string | undefined> {
  const status = ["status", "--porcelain", "--untracked-files=all"];
  const changed: string[] = [];
  for (const path of paths) {
    const state = await askGit(dir, [...MECHANICAL, ...status, "--", path]) ?? "";
    // The commit would replace the staged version, which is nowhere else.
    if (/^[AM]M /.test(state)) return `${path} has changed since you staged it. Stage it again, or commit it yourself.`;
    if (state) changed.push(path);
  }
  if (changed.length === 0) return undefined;
  await tryGit(dir, [...MECHANICAL, "add", "--intent-to-add", "--", ...changed]);
  const { ok, stderr } = await tryGit(dir, [
    ...MECHANICAL,
    "commit",
    "--quiet",
    "--only",
    "-m",
    message,
    "--",
    ...changed,
  ]);
  return ok ? undefined : stderr;
}
