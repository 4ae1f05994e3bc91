import type { Report } from "../../core/record/report.ts";
import type { HeldPush, JournalEntry } from "../../core/record/run_event.ts";
import { stillKept } from "../../core/record/task_report.ts";
import type { Repository } from "../../system/git.ts";
import { isOnARemote } from "../../system/git_outgoing.ts";
import { hasExpired, isRestored } from "../checkpoint/restored.ts";

/** The user may have pushed the commits as they were, or rewritten them first. */
async function isPushed(root: string, { commit, branch }: HeldPush): Promise<boolean> {
  if (commit && await isOnARemote(root, commit)) return true;
  return branch !== undefined && await isOnARemote(root, `refs/heads/${branch}`);
}

/** Leaves out of a report the copies that the user has restored or that have expired, and a held push that the user has made. */
export async function withoutDoneByHand(repo: Repository, report: Report, task: JournalEntry[]): Promise<Report> {
  const settled = new Set<string>();
  for (const copy of [...stillKept(task), ...stillKept(task, "also_kept")]) {
    if (await isRestored(repo, copy)) settled.add(copy.command);
  }
  for (const copy of stillKept(task, "also_kept")) if (hasExpired(repo, copy)) settled.add(copy.command);
  const held = report.push_held && task.findLast((entry) => entry.type === "push_held");
  return {
    ...report,
    kept: report.kept?.filter(({ command }) => !settled.has(command)),
    also_kept: report.also_kept?.filter(({ command }) => !settled.has(command)),
    push_held: held && await isPushed(repo.root, held) ? null : report.push_held,
  };
}
