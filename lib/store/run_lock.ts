import { join } from "node:path";
import process from "node:process";
import { UserError } from "../core/user_error.ts";
import { isFile, isFolder, isWithin, listFolder } from "../system/files.ts";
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

/**
 * Projects in one checkout share its branch. So a run that `claims` the branch has the checkout to itself while `body`
 * runs, or the commits and pull requests of two runs would cross.
 */
export async function sharingCheckout<Result>(
  { repo, privateDir }: Project,
  claims: boolean,
  body: () => Promise<Result>,
): Promise<Result> {
  if (!repo) return await body();
  const folder = join(repo.gitDir, "ralph");
  const lock = join(folder, "branch.lock");
  const refusal = ({ pid }: LockHolder): UserError =>
    new UserError(
      `Another ralph (pid ${pid}) works in this checkout, and with --branch their commits would cross. ` +
        "Wait for it, or give this run a checkout of its own with `git worktree add`.",
    );
  const owner = claims ? await acquireLock(lock) : lockHolder(lock);
  if (owner) throw refusal(owner);
  if (!claims) return await body();
  try {
    const others = listFolder(folder).map((name) => join(folder, name)).filter((other) =>
      other !== privateDir && isFolder(other)
    );
    const [running] = others.flatMap((other) => lockHolder(join(other, RUN_LOCK)) ?? []);
    if (running) throw refusal(running);
    return await body();
  } finally {
    releaseLock(lock);
  }
}
