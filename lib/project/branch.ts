import { UsageError } from "../core/user_error.ts";
import { askGit, git, resolveCommit } from "../system/git.ts";

export async function assertBranchName(dir: string, name: string): Promise<void> {
  if (await askGit(dir, ["check-ref-format", "--branch", name]) === name) return;
  throw new UsageError(
    `--branch must be a name that git allows, not ${JSON.stringify(name)}. Leave out spaces and a leading "-".`,
  );
}

/** Switches to a branch, making it here if neither this clone nor a remote has it. It never resets one. */
export async function switchToBranch(dir: string, name: string): Promise<void> {
  const known = await resolveCommit(dir, `refs/heads/${name}`) ??
    await askGit(dir, ["for-each-ref", "--count=1", `refs/remotes/*/${name}`]);
  await git(dir, ["switch", "--quiet", ...known ? [] : ["--create"], name]);
}
