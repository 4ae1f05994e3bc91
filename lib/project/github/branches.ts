import { UserError } from "../../core/user_error.ts";
import { whyItFailed } from "../../system/command.ts";
import { currentBranch, defaultRemote, git, isAncestor, resolveCommit } from "../../system/git.ts";
import { runGitCommand } from "../../system/git_command.ts";
import { fastForward, moveForward } from "../../system/git_worktree.ts";
import { Gh } from "./gh.ts";

/** What can be told without the network. */
export async function assertCanOpenPullRequest(dir: string): Promise<void> {
  Gh.assertInstalled("--pr");
  if (!await defaultRemote(dir)) {
    throw new UserError("--pr needs a remote to push to. Add one with `git remote add origin URL`.");
  }
}

async function overNetwork(dir: string, args: string[], signal: AbortSignal): Promise<string> {
  const result = await runGitCommand(args, { cwd: dir, signal });
  if (signal.aborted) throw new UserError("Nothing was started.", signal.reason.exitCode);
  if (result.exitCode !== 0) throw new UserError(`--pr cannot reach the remote: ${whyItFailed(result)}`);
  return result.output;
}

/** An earlier run, as on another machine, may have pushed work that this one is to carry on. */
async function catchUp(dir: string, remote: string, branch: string, signal: AbortSignal): Promise<void> {
  const tracking = `refs/remotes/${remote}/${branch}`;
  // Named in full, since a shallow clone fetches only the branch that it was made from.
  await overNetwork(dir, ["fetch", "--quiet", "--no-tags", "--", remote, `+refs/heads/${branch}:${tracking}`], signal);
  const [own, theirs] = [await resolveCommit(dir, `refs/heads/${branch}`), (await resolveCommit(dir, tracking))!];
  if (!own) return void await git(dir, ["branch", "--no-track", branch, theirs]);
  if (await isAncestor(dir, theirs, own)) return;
  const { ok, stderr } =
    await (await currentBranch(dir) === branch ? fastForward(dir, theirs) : moveForward(dir, branch, theirs));
  if (!ok) {
    throw new UserError(
      `${branch} on ${remote} has commits that this one cannot take: ${stderr}\nMerge them in, and try again.`,
    );
  }
}

/** Its task would be found done, and its work be submitted a second time. */
async function refuseIfSettled(gh: Gh, remote: string, branch: string): Promise<void> {
  const view = ["pr", "view", "--json", "state,headRefOid", "--", branch];
  const { state, headRefOid } = await gh.ask<{ state: string; headRefOid: string }>(view) ?? {};
  if (!state || state === "OPEN" || headRefOid !== await resolveCommit(gh.dir, `refs/heads/${branch}`)) return;
  throw new UserError(
    `The pull request of ${branch} is ${state.toLowerCase()}. Name a new --branch, or delete this one here and on ${remote}.`,
  );
}

/** Finds out before the night's work what would fail after it. Returns the remote's default branch. */
export async function readyForPullRequest(
  dir: string,
  { branch, base }: { branch?: string; base?: string },
  signal: AbortSignal,
): Promise<string | undefined> {
  const gh = new Gh(dir, signal);
  await gh.assertLoggedIn();
  const remote = (await defaultRemote(dir))!;
  const names = [branch ?? [], base ?? []].flat().map((name) => `refs/heads/${name}`);
  const listed = await overNetwork(dir, ["ls-remote", "--symref", "--", remote, "HEAD", ...names], signal);
  const has = (name: string): boolean => listed.split("\n").some((line) => line.endsWith(`\trefs/heads/${name}`));
  const usual = /^ref: refs\/heads\/(\S+)\tHEAD$/m.exec(listed)?.[1];
  if (branch !== undefined && branch === usual) {
    throw new UserError(`--pr would push to ${branch}, which is the default branch. Name another with --branch.`);
  }
  if (base && !has(base)) {
    throw new UserError(
      `The pull request would go to ${base}, which ${remote} does not have. Push it, or start from another branch.`,
    );
  }
  if (branch && has(branch)) await catchUp(dir, remote, branch, signal);
  if (branch && base) await refuseIfSettled(gh, remote, branch);
  return usual;
}
