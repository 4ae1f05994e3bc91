import { installCommand } from "../checks/lock_files.ts";
import type { JournalEntry } from "./run_event.ts";

export interface LockFile {
  /** From the repository's root. */
  path: string;
  command: string;
}

/** The lock files that landings have changed. Their agents installed in a worktree, so the checkout lacks that. */
export function landedLockFiles(journal: readonly JournalEntry[]): LockFile[] {
  const credited = journal.flatMap((entry) => entry.type === "ticked" ? entry.boxes : []);
  const landed = new Set(credited.map(({ commit }) => commit));
  const paths = journal.flatMap((entry) =>
    entry.type === "landing_began" && landed.has(entry.landing.commit) ? entry.landing.files : []
  );
  return [...new Set(paths)].flatMap((path) => {
    const command = installCommand(path);
    return command ? [{ path, command }] : [];
  });
}
