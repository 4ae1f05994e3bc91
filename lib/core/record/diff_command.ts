import type { Span } from "../loop/proof.ts";
import type { TakeBack } from "./box_event.ts";
import { isSameSpan } from "./record_state.ts";
import type { JournalEntry } from "./run_event.ts";

/** Where the task's work lies by now. */
interface Work {
  /** The changes that are still in the files, the oldest first. */
  spans: Span[];
  /** The last commit that the task has put on its branch. */
  tip?: string;
  /** A change has been taken back from under later ones, whose trees therefore still hold it. */
  hasGap: boolean;
  /** The last iteration whose work has been committed. */
  lastCommitted: number;
}

function takeBackFrom(work: Work, { spans, commit }: TakeBack): void {
  const isTaken = (span: Span): boolean =>
    spans.some((taken) => isSameSpan(taken, span) || taken.iteration === span.iteration);
  const first = work.spans.findIndex(isTaken);
  work.spans = work.spans.filter((span) => !isTaken(span));
  work.hasGap ||= first >= 0 && first < work.spans.length;
  work.tip = commit ?? work.tip;
}

function workOf(journal: readonly JournalEntry[]): Work {
  const work: Work = { spans: [], hasGap: false, lastCommitted: 0 };
  let takeBack: TakeBack | undefined;
  for (const entry of journal) {
    if (entry.type === "judged") work.spans.push(...entry.spans);
    if (entry.type === "iteration_finished" && !entry.job && entry.span && entry.changed) work.spans.push(entry.span);
    if (entry.type === "take_back_began") takeBack = entry.takeBack;
    if ((entry.type === "taken_out" || entry.type === "undone") && takeBack) takeBackFrom(work, takeBack);
    if (entry.type !== "ticked" && (entry.type !== "committed" || entry.job)) continue;
    const commit = (entry.type === "ticked" ? entry.boxes.flatMap(({ commit }) => commit ?? []) : entry.commits).at(-1);
    if (commit) work.lastCommitted = Math.max(work.lastCommitted, entry.iteration);
    work.tip = commit ?? work.tip;
  }
  return work;
}

/** The command that shows a task's work: by commits where they hold it all, and else by the trees of the checkpoints. */
export function diffCommand(journal: readonly JournalEntry[]): string | null {
  const { spans, tip, hasGap, lastCommitted } = workOf(journal);
  const base = journal.find((entry) => entry.type === "run_started")?.head;
  const last = spans.at(-1);
  if (!last) return null;
  const command = (...ends: string[]): string => `git diff ${ends.map((name) => name.slice(0, 10)).join(" ")}`;
  if (base && tip && spans.every(({ iteration }) => iteration <= lastCommitted)) return command(base, tip);
  return base && hasGap ? command(base) : command(spans[0].from, last.to);
}
