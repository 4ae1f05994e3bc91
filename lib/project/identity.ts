import { tryGit } from "../system/git.ts";

export const NO_IDENTITY =
  "git does not know who you are, so an agent cannot commit. Set user.name and user.email with `git config`.";

export const gitKnowsUser = async (dir: string): Promise<boolean> =>
  (await tryGit(dir, ["var", "GIT_COMMITTER_IDENT"])).ok;
