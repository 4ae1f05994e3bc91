import { shellQuote } from "../core/text/plain_text.ts";
import { runCommand, whyItFailed } from "./command.ts";
import { CLOSING_GRACE } from "./deadline.ts";
import { askGit, currentBranch, defaultRemote, SLOW_GIT_TIMEOUT } from "./git.ts";

/** The command that pushes a branch, by default the current one, never by force. Or why there is none. */
async function pushArgv(dir: string, named?: string): Promise<string[] | string> {
  const branch = named ?? await currentBranch(dir);
  if (!branch) return "HEAD is on no branch";
  const ref = `refs/heads/${branch}`;
  const settings = await askGit(dir, ["for-each-ref", "--format=%(upstream)%00%(push:remotename)", ref]) ?? "";
  const [upstream, preferred] = settings.split("\0");
  const remote = preferred && preferred !== "." ? preferred : await defaultRemote(dir);
  if (!remote) return "the repository has no remote";
  // Both ends are named, since git's settings may have a plain push send other branches, or send this one to main.
  return ["git", "push", ...upstream ? [] : ["--set-upstream"], "--", remote, `${ref}:${ref}`];
}

/** What the user would type for the same push. */
export async function pushCommand(dir: string, branch?: string): Promise<string> {
  const argv = await pushArgv(dir, branch);
  return typeof argv === "string" ? "git push" : argv.map(shellQuote).join(" ");
}

/** Returns what went wrong. */
export async function pushBranch(dir: string, signal: AbortSignal, branch?: string): Promise<string | undefined> {
  const argv = await pushArgv(dir, branch);
  if (typeof argv === "string") return argv;
  const result = await runCommand(argv, { cwd: dir, timeout: SLOW_GIT_TIMEOUT, grace: CLOSING_GRACE, signal });
  return result.exitCode === 0 ? undefined : whyItFailed(result);
}
