// What a run, or all of a task's runs, have taken.
import type { JournalEntry } from "./run_event.ts";
import { addCost } from "./update_status.ts";

/** Time spent running: the gap between a crash and the restart does not count. */
export function secondsOf(journal: readonly JournalEntry[]): number {
  const entries = journal.filter(({ betweenRuns }) => !betweenRuns);
  const gaps = entries.map((entry, i) => i === 0 || entry.type === "run_started" ? 0 : entry.at - entries[i - 1].at);
  return Math.round(gaps.reduce((sum, gap) => sum + gap, 0) / 100) / 10;
}

export function journalCost(journal: readonly JournalEntry[]): { cost_usd: number | null; cost_estimated: boolean } {
  const spent = journal.filter((entry) => entry.type === "spent");
  return {
    cost_usd: spent.reduce<number | null>((sum, { usd }) => addCost(sum, usd), null),
    cost_estimated: spent.some(({ estimated }) => estimated),
  };
}
