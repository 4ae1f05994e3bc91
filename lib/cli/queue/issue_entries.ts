import { Buffer } from "node:buffer";
import { basename, join } from "node:path";
import { newItem, type QueueItem } from "../../core/record/queue_status.ts";
import { UserError } from "../../core/user_error.ts";
import { commitFirstPlan, hasTakenPlan, planLastTaken } from "../../plans/parallel/users_plan.ts";
import { writeOwnComment } from "../../project/github/issue_comments.ts";
import { type Issue, labelledIssues, whyUntrusted } from "../../project/github/labelled_issues.ts";
import { pullRequestOf } from "../../project/github/pull_request.ts";
import { archivedPlan, queuedPlan } from "../../store/paths.ts";
import type { Project } from "../../store/project.ts";
import { newRunId } from "../../store/runs.ts";
import { readBytes, writeAtomic } from "../../system/files.ts";
import { git } from "../../system/git.ts";
import { mask } from "../../system/secrets.ts";
import { issueComment } from "../../ui/queue/comment.ts";
import { complain } from "../../ui/terminal.ts";
import { planWish } from "../plan/from_wish.ts";
import { BRANCH_PREFIX, carryOn, fetchItem, type NewEntry, runItem, type Start } from "./item_branch.ts";
import { takeReplies } from "./replies.ts";

/** The branch appears with the plan on it, in one step. Returns its commit. */
async function planIssue({ queue, commit }: Start, item: QueueItem, number: number, issue: string): Promise<string> {
  const { call, project } = queue;
  queue.update(item, { state: "planning" });
  const unattended = { ...call, options: { unattended: true }, flags: { ...call.flags, notify: null } };
  const { text } = await planWish(unattended, project, { idea: "", issue }, number);
  const tip = await commitFirstPlan(project, commit, item.task_file, Buffer.from(mask(text)));
  await git(project.dir, ["branch", "--no-track", item.branch, tip]);
  return tip;
}

/** A run needs its task in the checkout. There git ignores the copy, and the branch's own plan is what counts. */
async function copyPlan({ dir }: Project, { branch, task_file }: QueueItem, tip: string): Promise<void> {
  const plan = await planLastTaken(dir, tip);
  if (!plan) throw new UserError(`The branch ${branch} has no plan of the queue's. Rename or delete it.`);
  const copy = readBytes(join(dir, task_file));
  if (copy && !await hasTakenPlan(dir, tip, copy)) {
    const kept = archivedPlan(newRunId(Date.now()), basename(task_file));
    writeAtomic(join(dir, kept), copy);
    complain(`${task_file} is not as ${branch} has it, so your version is now ${kept}. Edit the plan on that branch.`);
  }
  writeAtomic(join(dir, task_file), plan);
}

async function takeIssue(start: Start, entry: NewEntry, number: number, label: string): Promise<void> {
  const { queue, queue: { gh, feedback } } = start;
  const { item } = entry;
  const pull = await pullRequestOf(gh, item.branch);
  if (pull && queue.noteIfSettled(item, pull)) return;
  const text = await feedback.issue(number);
  const doubt = await whyUntrusted(gh, feedback.writers, number, label);
  if (doubt) return queue.update(item, { state: "skipped", detail: doubt });
  const tip = await fetchItem(queue, item) ?? await planIssue(start, item, number, text);
  await copyPlan(queue.project, item, tip);
  await takeReplies(queue, item, number);
  await carryOn(start, entry, pull);
}

function entryFor(start: Start, { number, title, html_url }: Issue, label: string): NewEntry {
  const { gh, feedback: { writers } } = start.queue;
  const name = `issue-${number}`;
  const place = { task_file: queuedPlan(name), branch: BRANCH_PREFIX + name };
  const item = newItem({ name: `#${number}`, title: mask(title), issue_url: html_url, ...place });
  const entry: NewEntry = {
    item,
    run: () => runItem(start, item),
    take: () => takeIssue(start, entry, number, label),
    async announce(): Promise<void> {
      // Work that an earlier queue finished is no news until its checks have been looked at.
      const isNews = item.state !== "skipped" && (item.state !== "following" || item.run_id !== null);
      if (isNews) await writeOwnComment(gh, writers, number, issueComment(item));
    },
    whySkipped: () => whyUntrusted(gh, writers, number, label),
  };
  return entry;
}

/** An entry for each open issue that has the label, oldest first. */
export async function issueEntries(start: Start, label: string): Promise<NewEntry[]> {
  return (await labelledIssues(start.queue.gh, label)).map((issue) => entryFor(start, issue, label));
}
