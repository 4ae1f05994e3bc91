import { UserError } from "../../core/user_error.ts";
import { askGit, git, resolveCommit } from "../../system/git.ts";
import { checkoutOf, fastForward, moveForward } from "../../system/git_worktree.ts";

/** The branch that jobs start from and land on. */
export interface Target {
  name: string;
  /** Where this clone has it. */
  ref: string;
  tip(): Promise<string>;
  /** Moves it forward from one commit to another, or says why that cannot be. */
  advance(from: string, to: string): Promise<string | undefined>;
}

/** Where a branch is, or would start: in this clone, else on a remote, else at `otherwise`. */
export async function startOf(dir: string, branch: string, otherwise = "HEAD"): Promise<string> {
  return await resolveCommit(dir, `refs/heads/${branch}`) ||
    await askGit(dir, ["for-each-ref", "--count=1", "--format=%(objectname)", `refs/remotes/*/${branch}`]) ||
    await git(dir, ["rev-parse", otherwise]);
}

/** A branch of this clone, made if need be. The user's checkout follows it only if that is where they are. */
export async function localTarget(dir: string, name: string): Promise<Target> {
  const ref = `refs/heads/${name}`;
  if (!await resolveCommit(dir, ref)) await git(dir, ["branch", name, await startOf(dir, name)]);
  return {
    name,
    ref,
    async tip(): Promise<string> {
      const tip = await resolveCommit(dir, ref);
      if (!tip) throw new UserError(`The branch ${name} is gone. Put it back, and run ralph again.`);
      return tip;
    },
    async advance(from, to): Promise<string | undefined> {
      const checkout = await checkoutOf(dir, name);
      if (await resolveCommit(dir, ref) !== from) return "it has moved";
      const { ok, stderr } = checkout ? await fastForward(checkout, to) : await moveForward(dir, name, to);
      return ok ? undefined : stderr;
    },
  };
}
