// What plans and issues have in common: a branch, perhaps a pull request, and an ordinary run with --worktree.
import { join } from "node:path";
import { stop } from "../../core/loop/stop.ts";
import type { QueueItem } from "../../core/record/queue_status.ts";
import { isOpen } from "../../core/tasks/box.ts";
import type { RunEnd } from "../../engine/run/run.ts";
import { resumptionFile } from "../../plans/parallel/resumption.ts";
import { taskKind } from "../../plans/task.ts";
import { catchUp, fetchBranch } from "../../project/github/branches.ts";
import type { KnownPullRequest } from "../../project/github/pull_request.ts";
import { savedBranchOf, savedWorkWaits } from "../../project/github/saved_branch.ts";
import type { RunCommand } from "../../store/last_run.ts";
import { queuedNotes } from "../../store/paths.ts";
import { StoppedError } from "../../system/deadline.ts";
import { currentBranch, resolveCommit } from "../../system/git.ts";
import { pushRemoteOf } from "../../system/git_push.ts";
import type { Call } from "../command.ts";
import { launchParallel, tasksAtStart } from "../start/parallel.ts";
import { prepare, type Prepared } from "../start/prepare.ts";
import type { Entry, Queue } from "./queue.ts";

/** What all the items of one `ralph queue` start from. */
export interface Start {
  queue: Queue;
  /** The checkout's branch, and its commit when the queue began. */
  base: string;
  commit: string;
  /** The plans that the user has named. */
  plans: string[];
  /** What `ralph resume` runs. */
  command: RunCommand;
}

/** An entry that the queue has yet to begin. */
export interface NewEntry extends Entry {
  take(): Promise<void>;
  /** For --dry-run. */
  whySkipped?(): Promise<string | undefined>;
}

export const BRANCH_PREFIX = "ralph/";

function callFor({ queue: { call, settings } }: Start, { task_file: taskFile, branch }: QueueItem): Call {
  const flags = { ...call.flags, taskFile, branch, pr: settings.pr, worktree: true, parallel: false, merge: true };
  return { ...call, flags };
}

async function prepareItem(start: Start, item: QueueItem): Promise<Prepared> {
  const { base, queue: { project, project: { dir } } } = start;
  // A run takes the checkout's branch for the base of its pull request.
  if (await currentBranch(dir) !== base) {
    throw new StoppedError(stop("branch_changed", `the checkout has left ${base}.`, { scope: "run" }));
  }
  const prepared = await prepare(callFor(start, item), project, taskKind(dir, join(dir, item.task_file)));
  const ownNotes = queuedNotes(item.branch.slice(BRANCH_PREFIX.length));
  return { ...prepared, spec: { ...prepared.spec, ownNotes } };
}

export async function runItem(start: Start, item: QueueItem): Promise<RunEnd> {
  const { promise: ended, resolve: onEnd } = Promise.withResolvers<RunEnd>();
  const { command, plans } = start;
  await launchParallel(callFor(start, item), await prepareItem(start, item), { command, plans, onEnd });
  return await ended;
}

/** Takes in what other machines have pushed of an item. Returns its branch's commit, if it has a branch. */
export async function fetchItem(
  { project: { dir }, call: { signal }, settings }: Queue,
  { branch }: QueueItem,
): Promise<
  string | undefined
> {
  const remote = settings.pr && await pushRemoteOf(dir, branch);
  if (remote) {
    if (await fetchBranch(dir, remote, savedBranchOf(branch), signal)) throw savedWorkWaits(remote, branch);
    await catchUp(dir, remote, branch, signal);
  }
  return await resolveCommit(dir, `refs/heads/${branch}`);
}

/** Ticks are not enough: the check may fail at the end, and a kill may come before the pull request is ready. */
async function isFinished(start: Start, item: QueueItem, pull: KnownPullRequest | undefined): Promise<boolean> {
  const prepared = await prepareItem(start, item);
  const { boxes, commit } = await tasksAtStart(prepared, item.branch);
  if (boxes.some(isOpen)) return false;
  if (start.queue.settings.pr) return pull?.isDraft === false && pull.headRefOid === commit;
  return resumptionFile(prepared.spec, start.base).read() === undefined;
}

/** Works on an item whose branch has been made, unless it is finished. */
export async function carryOn(start: Start, entry: Entry, pull: KnownPullRequest | undefined): Promise<void> {
  const { queue } = start;
  const { item } = entry;
  queue.update(item, { pr_url: pull?.url ?? null });
  if (await isFinished(start, item, pull)) queue.update(item, queue.afterWork(item.pr_url));
  else await queue.run(entry);
}
