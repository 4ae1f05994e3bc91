import { relative } from "node:path";
import type { Box } from "../core/box.ts";
import { compareBoxes } from "../core/box_changes.ts";
import { isOwnPath } from "../store/paths.ts";
import type { Project } from "../store/project.ts";
import { isAncestor } from "../system/git.ts";
import { commitsByLine, committedPaths, editedPaths, type Snapshot } from "../system/git_snapshot.ts";

export interface TreeChanges {
  /** The project's files that changed, committed or not. */
  paths: string[];
  committed: boolean;
  edited: boolean;
}

/** The task file is ralph's too: it counts as progress only through its boxes. */
export const ownPaths = ({ dir }: Project, taskFile: string | undefined): (path: string) => boolean => {
  const task = taskFile && relative(dir, taskFile);
  return (path) => path === task || isOwnPath(path);
};

export async function treeChanges(
  { dir, repo }: Project,
  before: Snapshot,
  after: Snapshot,
  isOwn: (path: string) => boolean,
): Promise<TreeChanges> {
  const moved = repo !== undefined && after.head !== undefined && after.head !== before.head;
  const inCommits = moved ? await committedPaths(dir, repo.prefix, before.head, after.head!) : [];
  const isWork = (path: string): boolean => !isOwn(path) && !path.startsWith("../");
  const edited = editedPaths(before, after).filter(isWork);
  return {
    paths: [...new Set([...inCommits.filter(isWork), ...edited])],
    committed: moved && (inCommits.length === 0 || inCommits.some(isWork)),
    edited: edited.length > 0,
  };
}

/** Says how, when HEAD moved to a branch with another task. An agent that branches off and carries on is fine. */
export async function branchChange(
  dir: string,
  before: Snapshot,
  after: Snapshot,
  was: Box[],
  is: Box[],
): Promise<string | undefined> {
  if (after.branch === before.branch || JSON.stringify(was) === JSON.stringify(is)) return undefined;
  const carriedOn = compareBoxes(was, is).dropped.length === 0 &&
    (!before.head || (after.head !== undefined && await isAncestor(dir, before.head, after.head)));
  const [from, to] = [before, after].map(({ branch }) => branch ?? "a detached HEAD");
  return carriedOn ? undefined : `HEAD moved from ${from} to ${to}, where the task file differs.`;
}

/** Each ticked box with the commit that holds its tick, or else the last commit of the iteration. */
export async function creditTicks(
  dir: string,
  taskFile: string,
  ticked: Box[],
  base: string | undefined,
  head: string | undefined,
): Promise<{ description: string; commit?: string }[]> {
  const commit = head === base ? undefined : head;
  const byLine = commit && ticked.length > 1 ? await commitsByLine(dir, taskFile, base) : undefined;
  return ticked.map(({ description, line }) => ({ description, commit: byLine?.get(line) ?? commit }));
}
