import { join } from "node:path";
import process from "node:process";
import { UserError } from "../core/user_error.ts";
import { isFile, isWithin } from "../system/files.ts";
import { holdingFolder } from "../system/held_folder.ts";
import { acquireLock, type LockHolder, lockHolder, releaseLock } from "../system/lock.ts";
import { type Project, RUN_LOCK } from "./project.ts";

/** Set for every agent and check, to the tree that their loop works in. */
export const TREE_VARIABLE = "RALPH_WORKING_TREE";

export const treeOf = ({ dir, repo }: Project): string => repo?.root ?? dir;

/** Whether this process descends from a loop that works in the same tree. */
export function isInsideLoop({ dir }: Project): boolean {
  const tree = process.env[TREE_VARIABLE];
  return Boolean(tree) && isWithin(tree!, dir);
}

const lockPath = ({ privateDir }: Project): string => join(privateDir, RUN_LOCK);

export const runningLoop = (project: Project): LockHolder | undefined => lockHolder(lockPath(project));

const takenBy = ({ pid }: LockHolder): UserError =>
  new UserError(
    `Another ralph (pid ${pid}) is running here. Watch it with \`ralph monitor\`, or end it with \`ralph stop\`.`,
  );

/** An early answer only: the lock has the last word. */
export function assertNoLoop(project: Project): void {
  if (isInsideLoop(project)) {
    throw new UserError("An agent that ralph started cannot start another loop in the same tree.");
  }
  const holder = runningLoop(project);
  if (holder) throw takenBy(holder);
}

/** Runs `body` as the project's only loop. */
export async function withRunLock<Result>(project: Project, body: () => Result | Promise<Result>): Promise<Result> {
  assertNoLoop(project);
  const holder = await acquireLock(lockPath(project));
  if (holder) throw takenBy(holder);
  try {
    return await holdingFolder(project.dir, body);
  } finally {
    releaseLock(lockPath(project));
  }
}

/** An agent can delete the lock, most easily without git, where it is in `.ralph/`. */
export async function restoreRunLock(project: Project): Promise<void> {
  if (!isFile(lockPath(project))) await acquireLock(lockPath(project));
}
