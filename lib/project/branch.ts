import { UsageError, UserError } from "../core/user_error.ts";
import { inheritTask } from "../engine/workspace/stored_task.ts";
import type { Project } from "../store/project.ts";
import { whyItFailed } from "../system/command.ts";
import { askGit, currentBranch, resolveCommit } from "../system/git.ts";
import { runGitCommand } from "../system/git_command.ts";

export const isBranchName = async (dir: string, name: string): Promise<boolean> =>
  await askGit(dir, ["check-ref-format", "--branch", name]) === name;

export async function assertBranchName(dir: string, name: string): Promise<void> {
  if (await isBranchName(dir, name)) return;
  throw new UsageError(
    `--branch must be a name that git allows, not ${JSON.stringify(name)}. Leave out spaces and a leading "-".`,
  );
}

/** Switches to a branch, making it here if neither this clone nor a remote has it. It never resets one. */
export async function switchToBranch(
  project: Project,
  taskFile: string | undefined,
  name: string,
  signal: AbortSignal,
): Promise<void> {
  const { dir } = project;
  const from = await currentBranch(dir);
  const known = await resolveCommit(dir, `refs/heads/${name}`) ??
    await askGit(dir, ["for-each-ref", "--count=1", `refs/remotes/*/${name}`]);
  // This comes first, since git also fails when it has switched and only a hook objects.
  if (!known) inheritTask(project, taskFile, from, name);
  // Left to itself, git overwrites an ignored file that the branch tracks.
  const args = ["switch", "--quiet", "--no-overwrite-ignore", ...known ? [] : ["--no-track", "--create"], name];
  // A switch that changes files is not cut off halfway.
  const result = await runGitCommand(args, { cwd: dir, signal: known ? undefined : signal });
  if (signal.aborted) throw new UserError("Nothing was started.", signal.reason.exitCode);
  if (result.exitCode !== 0) throw new UserError(`Switching to ${name} failed: ${whyItFailed(result)}`);
}
