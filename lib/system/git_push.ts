import { shellQuote } from "../core/text/plain_text.ts";
import { whyItFailed } from "./command.ts";
import { CLOSING_GRACE } from "./deadline.ts";
import { askGit, currentBranch, defaultRemote } from "./git.ts";
import { runGitCommand } from "./git_command.ts";

/** The remote that a branch is pushed to. */
export async function pushRemoteOf(dir: string, branch: string): Promise<string | undefined> {
  const preferred = await askGit(dir, ["for-each-ref", "--format=%(push:remotename)", `refs/heads/${branch}`]);
  return preferred && preferred !== "." ? preferred : await defaultRemote(dir);
}

/** Git's arguments to push a branch, by default the current one. They never force, and set a missing upstream. Or why there are none. */
async function pushArgs(dir: string, named?: string): Promise<string[] | string> {
  const branch = named ?? await currentBranch(dir);
  if (!branch) return "HEAD is on no branch";
  const ref = `refs/heads/${branch}`;
  const upstream = await askGit(dir, ["for-each-ref", "--format=%(upstream)", ref]);
  const remote = await pushRemoteOf(dir, branch);
  if (!remote) return "the repository has no remote";
  // Both ends are named, since git's settings may have a plain push send other branches, or send this one to main.
  return ["push", ...upstream ? [] : ["--set-upstream"], "--", remote, `${ref}:${ref}`];
}

/** What the user would type for the same push. */
export async function pushCommand(dir: string, branch?: string): Promise<string> {
  const args = await pushArgs(dir, branch);
  return typeof args === "string" ? "git push" : ["git", ...args].map(shellQuote).join(" ");
}

/** Returns what went wrong. */
export async function pushBranch(dir: string, signal: AbortSignal, branch?: string): Promise<string | undefined> {
  const args = await pushArgs(dir, branch);
  if (typeof args === "string") return args;
  const result = await runGitCommand(args, { cwd: dir, grace: CLOSING_GRACE, signal });
  // Git's hints come last, and would crowd out the cause.
  return result.exitCode === 0
    ? undefined
    : whyItFailed({ ...result, output: result.output.replace(/^hint:.*\n?/gm, "") });
}
