import process from "node:process";
import { parseJson } from "../core/text/json_text.ts";
import { createFile, readText, remove, writeAtomic } from "./files.ts";
import { isAlive, processStart } from "./process_table.ts";
import { endOrphans, OWNER } from "./process_tree.ts";

export interface LockHolder {
  pid: number;
  start: string;
  owner: number;
}

const NOBODY: LockHolder = { pid: 0, start: "", owner: 0 };

function parseHolder(text: string): LockHolder {
  const { pid, start, owner } = (parseJson(text) ?? NOBODY) as LockHolder;
  return Number.isInteger(pid) && Number.isInteger(owner) ? { pid, start, owner } : NOBODY;
}

const ownText = (): string =>
  `${JSON.stringify({ format_version: 1, pid: process.pid, start: processStart(process.pid), owner: OWNER })}\n`;

/** The living process that holds a lock. */
export function lockHolder(path: string): LockHolder | undefined {
  const holder = parseHolder(readText(path) ?? "");
  return isAlive(holder.pid, holder.start) ? holder : undefined;
}

/** Takes a lock, or returns who holds it. A dead holder's processes are ended before its lock is taken over. */
export async function acquireLock(path: string): Promise<LockHolder | undefined> {
  while (!createFile(path, ownText())) {
    const found = readText(path);
    if (found === undefined) continue;
    const holder = parseHolder(found);
    if (isAlive(holder.pid, holder.start)) return holder;

    // Two newcomers may both find the lock stale, so the right to replace it is a lock too.
    const takeover = `${path}.${holder.owner}`;
    const rival = await acquireLock(takeover);
    if (rival) return rival;
    try {
      if (readText(path) !== found) continue;
      if (holder !== NOBODY) await endOrphans(holder.owner);
      writeAtomic(path, ownText());
      break;
    } finally {
      remove(takeover);
    }
  }
  return undefined;
}

export function releaseLock(path: string): void {
  if (parseHolder(readText(path) ?? "").owner === OWNER) remove(path);
}
