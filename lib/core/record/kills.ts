import type { JournalEntry } from "./run_event.ts";

/**
 * Ends with a `killed` each run that another has followed without its having ended. `lastCrash` says that the last run
 * is dead too, and when its agent ended, if that is known.
 */
export function withKills(journal: readonly JournalEntry[], lastCrash?: { agentsEnd?: number }): JournalEntry[] {
  const entries: JournalEntry[] = [];
  /** The time of the last event of a run that has not ended. */
  let lastSeen: number | undefined;
  const endRun = (agentsEnd = 0): void => {
    if (lastSeen !== undefined) entries.push({ type: "killed", at: Math.max(lastSeen, agentsEnd) });
  };
  for (const entry of journal) {
    if (entry.type === "run_started") endRun(entry.agentsEnd);
    if (entry.type === "run_finished" || entry.type === "killed") lastSeen = undefined;
    else if (entry.type === "run_started" || (lastSeen !== undefined && !entry.betweenRuns)) lastSeen = entry.at;
    entries.push(entry);
  }
  if (lastCrash) endRun(lastCrash.agentsEnd);
  return entries;
}
