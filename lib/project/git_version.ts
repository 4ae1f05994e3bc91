import { UserError } from "../core/user_error.ts";
import { askGit } from "../system/git.ts";

/** The newest feature in use is `git worktree repair` of a worktree that was moved along with its repository. */
const OLDEST = { major: 2, minor: 31 };

/** A version that cannot be read passes: if there is no git at all, that is said elsewhere. */
export async function assertGitVersion(dir: string): Promise<void> {
  const [version, major, minor] = /(\d+)\.(\d+)\S*/.exec(await askGit(dir, ["--version"]) ?? "") ?? [];
  if (!version || (Number(major) - OLDEST.major || Number(minor) - OLDEST.minor) >= 0) return;
  throw new UserError(`git ${version} is too old: ralph needs ${OLDEST.major}.${OLDEST.minor} or later. Upgrade it.`);
}
