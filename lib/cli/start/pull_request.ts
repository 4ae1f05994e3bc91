import { type Stop, stop } from "../../core/loop/stop.ts";
import { notice } from "../../core/record/run_event.ts";
import { listSome } from "../../core/text/format.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { UserError } from "../../core/user_error.ts";
import type { Run } from "../../engine/run/run.ts";
import type { Workspace } from "../../engine/workspace/workspace.ts";
import { openPullRequest } from "../../project/pull_request.ts";
import { readTaskFile } from "../../store/task_file.ts";
import { entriesOf, git } from "../../system/git.ts";
import { pushCommand } from "../../system/git_push.ts";
import { fromProject, takeSnapshot } from "../../system/git_snapshot.ts";
import { mask } from "../../system/secrets.ts";
import { renderMarkdown } from "../../ui/report/markdown.ts";

const INCOMPLETE = "\nThe working tree had uncommitted changes that this pull request does not hold.\n";

function titleOf({ spec, workspace: { boxes } }: Run): string {
  const { task } = readTaskFile(spec.taskFile).frontMatter;
  const [first = spec.title, ...more] = boxes.filter(({ depth }) => depth === 0).map(({ description }) => description);
  if (typeof task === "string") return oneLine(mask(task), 100);
  return oneLine(mask(first), 80) + (more.length > 0 ? `, and ${more.length} more` : "");
}

/** Opens the pull request, from `dir`, of a run that is about to end. `caveat` ends its body. Returns the run's end. */
export async function submitForReview(
  run: Run,
  end: Stop,
  dir: string,
  branches: { branch: string; base?: string },
  caveat = "",
): Promise<Stop> {
  const reason = await run.workspace.pusher.whyNot(`refs/heads/${branches.branch}`);
  if (reason) {
    run.emit({ type: "push_held", reason, command: await pushCommand(dir) });
    return stop("push_held", `the work is done on branch ${branches.branch}, but ${reason}.`, {
      advice: "Take that out of the commits, or push them yourself. Then run it again for the pull request.",
    });
  }
  const title = `ralph: ${titleOf(run)}`;
  const body = renderMarkdown(run.events.report(end, run.workspace.boxes)) + caveat;
  const address = await openPullRequest(dir, { ...branches, title, body }, run.signal);
  run.emit({ type: "pushed", what: branches.branch });
  run.emit(notice("info", "PR", address));
  return { ...end, advice: `Review the pull request: ${address}` };
}

/** What the check may have seen and no commit holds: the user's files, those in a submodule, and those outside. */
async function uncommittedPaths({ workspace, spec: { project: { repo } } }: Run): Promise<string[]> {
  const { dirty } = await takeSnapshot(repo!.root, "");
  return [...dirty.keys()].map((path) => fromProject(repo!.prefix, path)).filter((path) => !workspace.isOwn(path));
}

/** The check would see the user's changes and the pull request would lack them, and any agent could commit them. */
export async function refuseUsersChanges(workspace: Workspace): Promise<void> {
  const { root, prefix } = workspace.spec.project.repo!;
  const status = ["status", "--porcelain", "-z", "--no-renames", "--untracked-files=no", "--ignore-submodules=dirty"];
  const changed = entriesOf(await git(root, status)).map((entry) => fromProject(prefix, entry.slice(3)))
    .filter((path) => path.startsWith("../") || workspace.isUsers(path));
  if (changed.length === 0) return;
  throw new UserError(
    `--pr cannot start with your uncommitted changes to ${listSome(changed)}. Commit or stash them, and try again.`,
  );
}

/** Commits what is left of a finished run on the branch `asked`, and submits it. `known` are the branches from before. */
export async function publish(run: Run, end: Stop, asked: string, known: string[], startedOn?: string): Promise<Stop> {
  const { workspace, emit, signal } = run;
  // What the check passed must be what the pull request holds, so this follows the agent to a branch of its own.
  await workspace.look();
  const branch = workspace.snapshot.branch ?? asked;
  const refuse = (why: string): UserError => new UserError(`the work is done${why}, so no pull request was opened.`);
  if (branch !== asked && known.includes(branch)) throw refuse(`, but the agent left it on ${branch}, not on ${asked}`);
  if (!await workspace.commitLeftovers("ralph: finish the task", signal, emit)) {
    throw refuse(` on branch ${branch}, but git would not commit it`);
  }
  const leftOut = await uncommittedPaths(run);
  if (leftOut.length > 0) emit(notice("warn", "PR", `leaves out what is not committed: ${listSome(leftOut)}`));
  const base = [workspace.madeFrom, startedOn].find((name) => name && name !== branch && known.includes(name));
  return await submitForReview(run, end, workspace.dir, { branch, base }, leftOut.length > 0 ? INCOMPLETE : "");
}
