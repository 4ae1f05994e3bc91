import { MINUTE } from "../core/text/duration.ts";
import { lastLines } from "../core/text/plain_text.ts";
import { UserError } from "../core/user_error.ts";
import { runCommand, whyItFailed } from "../system/command.ts";
import { CLOSING_GRACE } from "../system/deadline.ts";
import { defaultRemote } from "../system/git.ts";
import { pushBranch } from "../system/git_push.ts";
import { which } from "../system/which.ts";

export interface PullRequest {
  branch: string;
  /** Left to gh, which takes the default branch, when the run began on `branch` itself. */
  base?: string;
  title: string;
  body: string;
}

/** Better to hear of this before the night's work than after. */
export async function assertCanOpenPullRequest(dir: string): Promise<void> {
  if (!which("gh")) {
    throw new UserError("--pr needs GitHub's gh, which was not found on PATH. Install it, or leave --pr out.");
  }
  if (!await defaultRemote(dir)) {
    throw new UserError("--pr needs a remote to push to. Add one with `git remote add origin URL`.");
  }
}

/** Pushes the branch that is checked out in `dir`, and opens its pull request or updates the open one. Returns its address. */
export async function openPullRequest(dir: string, request: PullRequest, signal: AbortSignal): Promise<string> {
  const { branch, base, title, body } = request;
  const refuse = (what: string, why: string): UserError =>
    new UserError(`the work is done on branch ${branch}, but ${what} failed: ${why}`);
  const problem = await pushBranch(dir, signal);
  if (problem) throw refuse("pushing it", problem);

  const gh = (...args: string[]): ReturnType<typeof runCommand> =>
    runCommand(["gh", "pr", ...args, "--body-file", "-"], {
      cwd: dir,
      input: body,
      timeout: 2 * MINUTE,
      grace: CLOSING_GRACE,
      signal,
    });
  let result = await gh("create", "--head", branch, ...base ? ["--base", base] : [], "--title", title);
  if (result.exitCode !== 0 && /already exists/.test(result.output)) result = await gh("edit", branch);
  if (result.exitCode !== 0) throw refuse("opening its pull request", whyItFailed(result));
  return lastLines(result.output, 1);
}
