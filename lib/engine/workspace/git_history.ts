import { askGit, isAncestor, since } from "../../system/git.ts";
import type { Position } from "../../system/git_snapshot.ts";

/** A reflog entry that takes HEAD from one name to another. A detached HEAD goes by its commit. */
const MOVE = /^\w+ (?:checkout: moving from |Branch: renamed refs\/heads\/)(\S+) to /;
const COMMIT_ID = /^[\da-f]{40,}$/;

/**
 * Says how, when HEAD moved to a branch whose task file differs. Only the move itself is compared: what an agent
 * changes before or after it branches off is judged like any other edit. Merging the work into the new branch
 * makes it the same task again.
 */
export async function branchChange(
  dir: string,
  task: string,
  before: Position,
  after: Position,
): Promise<string | undefined> {
  if (after.branch === before.branch) return undefined;
  const [left, reached] = await lastMove(dir, before.branch) ?? [before.head, after.head];
  if (left === undefined) return undefined;
  const [was, atArrival, now] = await Promise.all(
    [left, reached, after.head].map((commit) => commit && askGit(dir, ["rev-parse", `${commit}:./${task}`])),
  );
  const [from, to] = [before, after].map(({ branch }) => branch ?? "a detached HEAD");
  const isSame = was === atArrival || (was !== undefined && was === now);
  return isSame ? undefined : `HEAD moved from ${from} to ${to}, where the task file differs.`;
}

/**
 * Whether HEAD has gone on to a new branch with the same task while nobody watched. A branch that it has been on
 * before is one that the user may have gone back to.
 */
export async function hasBranchedOff(dir: string, task: string, before: Position, after: Position): Promise<boolean> {
  if (before.head && !await isAncestor(dir, before.head, "HEAD")) return false;
  if ((await movesOfHead(dir)).some(({ from }) => from !== undefined && from === after.branch)) return false;
  return await branchChange(dir, task, before, after) === undefined;
}

/** The reflog, newest first. `from` is set where HEAD left a branch. */
async function movesOfHead(dir: string): Promise<{ commit: string; from?: string }[]> {
  const reflog = await askGit(dir, ["log", "--walk-reflogs", "--max-count=1000", "--format=%H %gs", "HEAD", "--"]);
  return (reflog ?? "").split("\n").map((line) => ({ commit: line.split(" ")[0], from: MOVE.exec(line)?.[1] }));
}

/** The commit at which HEAD last left `branch`, and that at which it reached where it is now. */
async function lastMove(dir: string, branch: string | undefined): Promise<string[] | undefined> {
  const entries = await movesOfHead(dir);
  const leaving = entries.findIndex(({ from }) => branch ? from === branch : COMMIT_ID.test(from ?? ""));
  if (leaving < 0 || !entries[leaving + 1]) return undefined;
  return [entries[leaving + 1].commit, entries.find(({ from }) => from)!.commit];
}

const MOST_COMMITS = 100;

/** The oldest first. `isChosen` goes by a commit's subject. */
export async function commitsSince(
  dir: string,
  base: string | undefined,
  isChosen = (_subject: string) => true,
): Promise<string[]> {
  const options = ["--first-parent", "--reverse", "--no-show-signature", `--max-count=${MOST_COMMITS}`];
  const log = await askGit(dir, ["log", ...options, "--format=%H %B%x00", since(base), "--"]) ?? "";
  const commits = log.matchAll(/([\da-f]{40,}) (.*)[^\0]*\0/g);
  return commits.filter(([, , subject]) => isChosen(subject.replace(/\s+/g, " ").trim())).map(([, id]) => id).toArray();
}
