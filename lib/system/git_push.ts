import { runCommand, whyItFailed } from "./command.ts";
import { askGit, currentBranch, defaultRemote, SLOW_GIT_TIMEOUT } from "./git.ts";

/** Pushes the current branch, never by force, and sets its upstream if it has none. Returns what went wrong. */
export async function pushBranch(dir: string, signal: AbortSignal): Promise<string | undefined> {
  const branch = await currentBranch(dir);
  if (!branch) return "HEAD is on no branch";
  const ref = `refs/heads/${branch}`;
  const settings = await askGit(dir, ["for-each-ref", "--format=%(upstream)%00%(push:remotename)", ref]) ?? "";
  const [upstream, preferred] = settings.split("\0");
  const remote = preferred && preferred !== "." ? preferred : await defaultRemote(dir);
  if (!remote) return "the repository has no remote";
  // Both ends are named, since git's settings may have a plain push send other branches, or send this one to main.
  const argv = ["git", "push", ...upstream ? [] : ["--set-upstream"], "--", remote, `${ref}:${ref}`];
  const result = await runCommand(argv, { cwd: dir, timeout: SLOW_GIT_TIMEOUT, signal });
  return result.exitCode === 0 ? undefined : whyItFailed(result);
}
