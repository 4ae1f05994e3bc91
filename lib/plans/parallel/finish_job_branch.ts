import { join } from "node:path";
import type { Grounds } from "../../core/loop/proof.ts";
import { notice } from "../../core/record/run_event.ts";
import type { BoxKey } from "../../core/tasks/box.ts";
import { listSome } from "../../core/text/format.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { UserError } from "../../core/user_error.ts";
import type { Workspace } from "../../engine/workspace/workspace.ts";
import { throwIfStopped } from "../../system/deadline.ts";
import { createFile } from "../../system/files.ts";
import { git, tryGit } from "../../system/git.ts";
import { MECHANICAL, stageAnyway } from "../../system/git_worktree.ts";
import { type Job, reportPath } from "./job.ts";
import { finishMessage, leftoversSubject } from "./job_branch.ts";
import type { ParallelRun } from "./parallel_run.ts";

/** A job's work, as its loop left it. */
export interface JobWork {
  workspace: Workspace;
  /** Where the branch left the target. */
  fork: string;
  committed: string[];
  uncommitted: string[];
  grounds?: Map<BoxKey, Grounds>;
}

/** Commits what the agent left, takes back what was not its to change, and marks the branch finished. Returns its tip. */
export async function finishJobBranch(
  { run, tasks, records, name, isAlone }: ParallelRun,
  job: Job,
  work: JobWork,
): Promise<string> {
  const { workspace, workspace: { dir }, fork, committed, uncommitted } = work;
  const emit = run.events.emitter(job.id);
  const report = reportPath(name, job);
  const left = uncommitted.filter((path) => path !== report && !tasks.guarded.includes(path));
  const notes = await workspace.committer.leaveOut(left.filter(workspace.isOwn), emit);
  const leftovers = left.filter((path) => !workspace.isOwn(path));
  const title = leftoversSubject(job.id);
  if (leftovers.length > 0 && !await workspace.committer.commit(leftovers, title, run.signal, emit)) {
    throwIfStopped(run.signal);
    const cause = workspace.committer.failure ?? "a merge or a rebase is under way";
    throw new UserError(`git would not commit what its agent left: ${listSome(leftovers)} (${cause})`);
  }

  // What was left out may be staged, and the last commit would take it in.
  if (workspace.snapshot.dirty.size > 0) await git(dir, [...MECHANICAL, "reset", "--quiet"]);

  // No hook is about ralph's notes, so none may keep the job from landing because of them.
  if (notes.length > 0) await git(dir, ["update-index", "--add", "--remove", "--", ...notes]);

  const meddled = tasks.guarded.filter((path) => committed.includes(path) || uncommitted.includes(path));
  if (meddled.length > 0) {
    // Git restores only what it tracks.
    await tryGit(dir, ["update-index", "--add", "--remove", "--", ...meddled]);
    await tryGit(dir, [...MECHANICAL, "restore", `--source=${fork}`, "--staged", "--worktree", "--", ...meddled]);
    emit(notice("warn", "REFUSED", `a job may not change ${listSome(meddled)}, so that is left out`));
  }

  if (!isAlone) {
    createFile(join(dir, report), `# ${oneLine(job.box.description)}\n\nThe agent wrote no report.\n`);
    await stageAnyway(dir, report);
  }
  const message = finishMessage(
    job,
    records.lastIteration(job),
    workspace.tampering.weakened,
    work.grounds,
  );
  await git(dir, [...MECHANICAL, "commit", "--quiet", "--allow-empty", "-m", message]);
  return await git(dir, ["rev-parse", "HEAD"]);
}
