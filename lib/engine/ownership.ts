import type { Ledger } from "../store/ledger.ts";
import { editedPaths, type Snapshot } from "../system/git_snapshot.ts";

// What is uncommitted or half done in git is either the user's or an agent's. These rules keep the two apart.

type Owners = Pick<Ledger, "inFlight" | "usersFiles" | "leftovers" | "operation">;

export const isUsersFile = ({ usersFiles }: Owners, path: string): boolean => Object.hasOwn(usersFiles, path);

/** `byAgent` is for an operation that has begun since the last look. */
export function noteOperation(record: Owners, { operation }: Snapshot, byAgent: boolean): void {
  if (operation?.id === record.operation?.id) return;
  record.operation = operation && { name: operation.name, id: operation.id, byAgent };
}

/** At the start of a run, all is the user's but what agents left. After a crash, all that is new is the agent's. */
export function divideAtStart(record: Owners, now: Snapshot): void {
  const leftovers = new Set(record.leftovers);
  const isUsers = (path: string): boolean => record.inFlight ? isUsersFile(record, path) : !leftovers.has(path);
  record.usersFiles = Object.fromEntries([...now.dirty].filter(([path]) => isUsers(path)));
  noteOperation(record, now, record.inFlight);
}

/** No agent was at work between the two snapshots. A file that one had left stays its own. */
export function creditUser(record: Owners, before: Snapshot, now: Snapshot, isOwn: (path: string) => boolean): void {
  for (const path of editedPaths(before, now)) {
    const isLeftover = before.dirty.has(path) && !isUsersFile(record, path);
    const print = now.dirty.get(path);
    if (print !== undefined && !isLeftover && !isOwn(path)) record.usersFiles[path] = print;
  }
  noteOperation(record, now, false);
}

export function forgetCleanFiles({ usersFiles }: Owners, now: Snapshot): void {
  for (const path of Object.keys(usersFiles)) if (!now.dirty.has(path)) delete usersFiles[path];
}
