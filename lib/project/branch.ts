import { UsageError } from "../core/user_error.ts";
import { inheritLedger } from "../store/ledger.ts";
import type { Project } from "../store/project.ts";
import { askGit, currentBranch, git, resolveCommit } from "../system/git.ts";

export async function assertBranchName(dir: string, name: string): Promise<void> {
  if (await askGit(dir, ["check-ref-format", "--branch", name]) === name) return;
  throw new UsageError(
    `--branch must be a name that git allows, not ${JSON.stringify(name)}. Leave out spaces and a leading "-".`,
  );
}

/** Switches to a branch, making it here if neither this clone nor a remote has it. It never resets one. */
export async function switchToBranch(project: Project, taskFile: string | undefined, name: string): Promise<void> {
  const { dir } = project;
  const from = await currentBranch(dir);
  const known = await resolveCommit(dir, `refs/heads/${name}`) ??
    await askGit(dir, ["for-each-ref", "--count=1", `refs/remotes/*/${name}`]);
  await git(dir, ["switch", "--quiet", ...known ? [] : ["--create"], name]);
  if (!known) inheritLedger(project, taskFile, from, name);
}
