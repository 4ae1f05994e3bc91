import { lstatSync } from "node:fs";
import type { GitCommand } from "../../core/checks/git_trace.ts";
import type { Emit } from "../../core/record/run_event.ts";
import { statOf } from "../../system/files.ts";
import type { Repository } from "../../system/git.ts";

// All paths in this folder start at the repository's root.

export const LARGEST_KEPT = 20 * 1024 * 1024;
export const MOST_BYTES_KEPT = 500 * 1024 * 1024;

/** The copies of what agents have destroyed. Nothing here is ever pruned. */
export const KEPT_REFS = "refs/ralph/kept";

/** A working tree, and a folder for what is known of it. */
export interface Site {
  repo: Repository;
  privateDir: string;
}

/** What each guard is given once an agent has been at work. */
export interface Aftermath {
  /** The git commands that the agent ran. Empty where nothing may be put back. */
  commands: GitCommand[];
  /** Set if it was no agent but the check. The first check comes before any agent, so it runs only the user's code. */
  by?: "the check" | "the first check";
  emit: Emit;
}

/** Whether a change shows that a file is one that the check writes. A later check that deletes it may be an agent's mistake. */
export const isChecksOwn = (by: Aftermath["by"], isGone: boolean): boolean =>
  by === "the first check" || (by === "the check" && !isGone);

/** Changes when a file does. */
export function stampOf(path: string): string {
  const stats = statOf(path, lstatSync);
  return stats && !stats.isDirectory() ? `${stats.size} ${stats.mtimeMs}` : "gone";
}
