import { extname, resolve } from "node:path";
import { newItem, type QueueItem } from "../../core/record/queue_status.ts";
import { isOpen } from "../../core/tasks/box.ts";
import { UsageError } from "../../core/user_error.ts";
import { startOf } from "../../plans/parallel/target.ts";
import { type KnownPullRequest, pullRequestOf } from "../../project/github/pull_request.ts";
import { shortHash } from "../../store/project.ts";
import { loadTaskFile, taskTitleOf } from "../../store/task_file.ts";
import { isFile } from "../../system/files.ts";
import { git, isAncestor, resolveCommit } from "../../system/git.ts";
import { mask } from "../../system/secrets.ts";
import { refuseUnlessMarkdown } from "./follow.ts";
import { BRANCH_PREFIX, carryOn, fetchItem, type NewEntry, runItem, type Start } from "./item_branch.ts";

/** The same on every machine, whatever else is in the queue. Paths that read alike differ by the hash. */
function branchFor(pathFromRoot: string): string {
  const words = pathFromRoot.slice(0, pathFromRoot.length - extname(pathFromRoot).length).match(/[a-z\d]+/gi) ?? [];
  return BRANCH_PREFIX + [...words.slice(-4), shortHash(pathFromRoot).slice(0, 4)].join("-").toLowerCase();
}

/** A plan with open boxes, whose pull request the base has merged, has new work. That gets a branch of its own. */
async function findPullRequest({ queue, commit }: Start, item: QueueItem): Promise<KnownPullRequest | undefined> {
  const first = item.branch;
  for (let number = 2;; number++) {
    const pull = await pullRequestOf(queue.gh, item.branch);
    const isInBase = pull?.mergeCommit && await isAncestor(queue.project.dir, pull.mergeCommit.oid, commit);
    if (!isInBase) return pull;
    queue.update(item, { branch: `${first}-${number}` });
  }
}

async function takePlan(start: Start, entry: NewEntry): Promise<void> {
  const { queue, commit, queue: { project: { dir } } } = start;
  const { item } = entry;
  const { boxes } = loadTaskFile(resolve(dir, item.task_file));
  if (boxes.length > 0 && !boxes.some(isOpen)) {
    return queue.update(item, { state: "done", detail: "It has no open box.", branch: "" });
  }
  const pull = queue.settings.pr ? await findPullRequest(start, item) : undefined;
  if (pull && queue.noteIfSettled(item, pull)) return;
  await fetchItem(queue, item);
  const tip = await startOf(dir, item.branch, commit);
  // A branch that holds nothing of its own, as after its merge, starts from today's base.
  const from = await isAncestor(dir, tip, commit) ? commit : tip;
  if (from !== await resolveCommit(dir, `refs/heads/${item.branch}`)) {
    await git(dir, ["branch", "--force", "--no-track", item.branch, from]);
  }
  await carryOn(start, entry, pull);
}

/** An entry for each of the files that the user has named. */
export function planEntries(start: Start): NewEntry[] {
  const { project: { dir, repo }, settings } = start.queue;
  const missing = start.plans.find((name) => !isFile(resolve(dir, name)));
  if (missing !== undefined) throw new UsageError(`There is no file "${missing}". Check the path.`);
  return start.plans.map((path) => {
    if (settings.follow) refuseUnlessMarkdown(path);
    const title = taskTitleOf(resolve(dir, path));
    const branch = branchFor(`${repo?.prefix}${path}`);
    const item = newItem({ name: path, title: title ? mask(title) : null, task_file: path, branch });
    const entry: NewEntry = { item, run: () => runItem(start, item), take: () => takePlan(start, entry) };
    return entry;
  });
}
