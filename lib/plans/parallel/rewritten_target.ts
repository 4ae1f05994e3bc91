import { notice } from "../../core/record/run_event.ts";
import { askGit, git, isAncestor, tryGit } from "../../system/git.ts";
import { MECHANICAL } from "../../system/git_worktree.ts";
import type { Job } from "./job.ts";
import { openJobTree, retireBranch } from "./job_tree.ts";
import type { ParallelRun } from "./parallel_run.ts";

/**
 * Moves a finished job onto its target, if the user has amended or dropped a commit that the job started from: a merge
 * would bring that commit back. Returns the job's tip, or undefined if its work no longer applies and is set aside.
 */
export async function followRewrite(parallel: ParallelRun, job: Job, tip: string): Promise<string | undefined> {
  const { dir, target, records } = parallel;
  const base = await target.tip();
  const start = await askGit(dir, ["merge-base", "--fork-point", target.ref, tip]);
  if (!start || await isAncestor(dir, start, base)) return tip;

  const { project: { dir: worktree } } = await openJobTree(parallel, job);
  const plainly = ["--quiet", "--no-autosquash", "--autostash", "--empty=keep"];
  const { ok } = await tryGit(worktree, [...MECHANICAL, "rebase", ...plainly, "--onto", base, start]);
  if (ok) return await git(worktree, ["rev-parse", "HEAD"]);
  await tryGit(worktree, [...MECHANICAL, "rebase", "--abort"]);
  await retireBranch(parallel, job, base);
  const why = `it starts afresh, since you have rewritten what it built on in ${target.name}`;
  records.emitter(job)(notice("warn", "BEHIND", why));
  records.tell(job, "queued", why);
  return undefined;
}
