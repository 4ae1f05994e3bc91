// GitHub lets few tokens push a change to a workflow. On a runner, that would be the end of a night's work.
import { join } from "node:path";
import { UserError } from "../../core/user_error.ts";
import type { Project } from "../../store/project.ts";
import { whyItFailed } from "../../system/command.ts";
import { CLOSING_GRACE } from "../../system/deadline.ts";
import { remove } from "../../system/files.ts";
import { git } from "../../system/git.ts";
import { runGitCommand } from "../../system/git_command.ts";
import { writeCommit } from "../../system/git_objects.ts";
import { pushRemoteOf } from "../../system/git_push.ts";
import { fetchBranch } from "./branches.ts";
import { BUNDLE, howToPushSaved, savedBranchOf } from "./saved_branch.ts";

export const refusesWorkflows = (problem: string): boolean => /refusing to allow .* workflow/.test(problem);

/** Pushes a branch's new commits as one file, on a branch beside it. Returns the command that pushes them properly. */
export async function saveAsBundle({ dir, privateDir }: Project, branch: string, signal: AbortSignal): Promise<string> {
  const remote = await pushRemoteOf(dir, branch) ?? "origin";
  const saved = savedBranchOf(branch);
  const file = join(privateDir, BUNDLE);
  await git(dir, ["bundle", "create", "--quiet", file, `refs/heads/${branch}`, "--not", "--remotes"]);
  const blob = await git(dir, ["hash-object", "-w", "--no-filters", "--", file]).finally(() => remove(file));
  const tree = await git(dir, ["mktree"], `100644 blob ${blob}\t${BUNDLE}\n`);
  const earlier = await fetchBranch(dir, remote, saved, signal);
  const commit = await writeCommit(dir, tree, [earlier], `Save the work on ${branch}, which changes a workflow`);
  const push = ["push", "--", remote, `${commit}:refs/heads/${saved}`];
  const result = await runGitCommand(push, { cwd: dir, grace: CLOSING_GRACE, signal });
  if (result.exitCode !== 0) throw new UserError(`pushing it failed, also as a bundle: ${whyItFailed(result)}`);
  return howToPushSaved(remote, branch);
}
