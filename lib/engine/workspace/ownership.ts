import { editedPaths, type Snapshot } from "../../system/git_snapshot.ts";
import type { TaskState } from "./task_state.ts";

// What is uncommitted or half done in git is either the user's or an agent's. These rules keep the two apart.

type Owners = Pick<TaskState, "inFlight" | "usersFiles" | "agentsFiles" | "checksFiles" | "reverted" | "operation">;

export const isUsersFile = ({ usersFiles }: Owners, path: string): boolean => Object.hasOwn(usersFiles, path);

/** The uncommitted files that are someone's work, unlike those that only the check has written. */
export const uncommittedWork = ({ checksFiles }: Owners, { dirty }: Snapshot): string[] =>
  [...dirty].flatMap(([path, print]) => checksFiles?.[path] === print ? [] : path);

export const agentsWork = (record: Owners, now: Snapshot): string[] =>
  uncommittedWork(record, now).filter((path) => !isUsersFile(record, path));

/**
 * Halfway through an agent's rebase the files are those of some older commit. So nothing is copied, restored or audited
 * until it is over, and all the iterations that it takes are then judged as one.
 */
export const isMidRebase = ({ operation }: Owners): boolean => operation?.name === "rebase" && operation.byAgent;

/** `byAgent` is for an operation that has begun since the last look. */
export function noteOperation(record: Owners, { operation }: Snapshot, byAgent: boolean): void {
  if (operation?.id === record.operation?.id) return;
  record.operation = operation && { name: operation.name, id: operation.id, byAgent };
}

/**
 * At the start of a run, all is the user's but what is as agents left it. After a crash all that is new is the
 * agent's, unless it `isLater` than the agent's end.
 */
export function divideAtStart(record: Owners, now: Snapshot, isLater = (_path: string) => false): void {
  const isUsers = ([path, print]: [string, string]): boolean =>
    record.inFlight
      ? isUsersFile(record, path) || isLater(path)
      : ![record.agentsFiles[path], record.checksFiles?.[path]].includes(print);
  record.usersFiles = Object.fromEntries([...now.dirty].filter(isUsers));
  followUsersFiles(record, now);
  noteOperation(record, now, record.inFlight);
}

/** No agent was at work between the two snapshots. */
export function creditUser(record: Owners, before: Snapshot, now: Snapshot, isOwn: (path: string) => boolean): void {
  for (const path of editedPaths(before, now)) {
    const print = now.dirty.get(path);
    if (print !== undefined && !isOwn(path)) record.usersFiles[path] = print;
  }
  noteOperation(record, now, false);
}

/** The check ran between the two snapshots. A file that was an agent's or the user's stays so. */
export function creditCheck(record: Owners, before: Snapshot, now: Snapshot): void {
  const wasNobodys = (path: string): boolean =>
    before.dirty.get(path) === record.checksFiles?.[path] || !before.dirty.has(path);
  record.checksFiles = Object.fromEntries([...now.dirty].filter(([path]) => wasNobodys(path)));
  noteOperation(record, now, false);
}

/** A file that is clean is nobody's, and one that comes back as the user had it, as from a stash, is the user's again. */
export function followUsersFiles({ usersFiles, reverted }: Owners, now: Snapshot): void {
  for (const path of Object.keys(usersFiles)) if (!now.dirty.has(path)) delete usersFiles[path];
  for (const [path, print] of Object.entries(reverted)) {
    if (now.dirty.get(path) !== print) continue;
    usersFiles[path] = print;
    delete reverted[path];
  }
}

/** ralph has put these back as the user had them. */
export function returnToUser({ usersFiles, reverted }: Owners, paths: string[], now: Snapshot): void {
  for (const path of paths) {
    if (now.dirty.has(path)) usersFiles[path] = now.dirty.get(path)!;
    delete reverted[path];
  }
}
