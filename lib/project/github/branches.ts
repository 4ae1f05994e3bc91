import { UserError } from "../../core/user_error.ts";
import { whyItFailed } from "../../system/command.ts";
import { currentBranch, defaultRemote, git, isAncestor, resolveCommit } from "../../system/git.ts";
import { runGitCommand } from "../../system/git_command.ts";
import { fastForward, moveForward } from "../../system/git_worktree.ts";
import { Gh } from "./gh.ts";
import { pullRequestOf } from "./pull_request.ts";
import { savedBranchOf, savedWorkWaits } from "./saved_branch.ts";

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
  if (result.exitCode !== 0) throw new UserError(`ralph cannot reach the remote: ${whyItFailed(result)}`);
  return result.output;
}

const lists = (listing: string, branch: string): boolean =>
  listing.split("\n").some((line) => line.endsWith(`\trefs/heads/${branch}`));

/** Returns the commit of a remote's branch, or undefined if the remote has no such branch. */
export async function fetchBranch(
  dir: string,
  remote: string,
  branch: string,
  signal: AbortSignal,
): Promise<string | undefined> {
  const ref = `refs/heads/${branch}`;
  const tracking = `refs/remotes/${remote}/${branch}`;
  if (!lists(await overNetwork(dir, ["ls-remote", "--", remote, ref], signal), branch)) return undefined;
  // Named in full, since a shallow clone fetches only the branch that it was made from.
  await overNetwork(dir, ["fetch", "--quiet", "--no-tags", "--", remote, `+${ref}:${tracking}`], signal);
  return await resolveCommit(dir, tracking);
}

/** A shallow clone cannot tell where two branches parted. */
export async function fetchHistory(dir: string, remote: string, signal: AbortSignal): Promise<void> {
  if (await git(dir, ["rev-parse", "--is-shallow-repository"]) !== "true") return;
  await overNetwork(dir, ["fetch", "--quiet", "--no-tags", "--unshallow", "--", remote], signal);
}

/** An earlier run, as on another machine, may have pushed work that this one is to carry on. */
export async function catchUp(dir: string, remote: string, branch: string, signal: AbortSignal): Promise<void> {
  const theirs = await fetchBranch(dir, remote, branch, signal);
  if (!theirs) return;
  const own = await resolveCommit(dir, `refs/heads/${branch}`);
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
  const { state, headRefOid } = await pullRequestOf(gh, branch) ?? {};
  if (!state || state === "OPEN" || headRefOid !== await resolveCommit(gh.dir, `refs/heads/${branch}`)) return;
  throw new UserError(
    `The pull request of ${branch} is ${state.toLowerCase()}. Name a new --branch, or delete this one here and on ${remote}.`,
  );
}

/** Finds out before the night's work what would fail after it. Returns the remote's default branch. */
export async function readyForPullRequest(
  gh: Gh,
  { branch, base }: { branch?: string; base?: string },
): Promise<string | undefined> {
  const { dir, signal } = gh;
  await gh.assertLoggedIn();
  const remote = (await defaultRemote(dir))!;
  const names = [branch ? [branch, savedBranchOf(branch)] : [], base ?? []].flat().map((name) => `refs/heads/${name}`);
  const listed = await overNetwork(dir, ["ls-remote", "--symref", "--", remote, "HEAD", ...names], signal);
  const usual = /^ref: refs\/heads\/(\S+)\tHEAD$/m.exec(listed)?.[1];
  if (branch !== undefined && branch === usual) {
    throw new UserError(`--pr would push to ${branch}, which is the default branch. Name another with --branch.`);
  }
  if (base && !lists(listed, base)) {
    throw new UserError(
      `The pull request would go to ${base}, which ${remote} does not have. Push it, or start from another branch.`,
    );
  }
  // A clone that lacks the saved work would do all of it again.
  if (branch && lists(listed, savedBranchOf(branch)) && !await resolveCommit(dir, `refs/heads/${branch}`)) {
    throw savedWorkWaits(remote, branch);
  }
  if (branch && lists(listed, branch)) await catchUp(dir, remote, branch, signal);
  if (branch && base) await refuseIfSettled(gh, remote, branch);
  return usual;
}
