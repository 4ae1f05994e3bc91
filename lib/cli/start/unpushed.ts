import { quoteSome } from "../../core/text/format.ts";
import { shellQuote } from "../../core/text/plain_text.ts";
import { UserError } from "../../core/user_error.ts";
import { startOf } from "../../plans/parallel/target.ts";
import { fetchBranch } from "../../project/github/branches.ts";
import { RALPH_DIR, RALPHRC, WRAPPERS } from "../../store/paths.ts";
import { askGit } from "../../system/git.ts";
import { outgoingSubjects } from "../../system/git_outgoing.ts";
import { pushRemoteOf } from "../../system/git_push.ts";

/** Branches that ralph is to push, and the user's branch that they start from. */
export interface Publication {
  base: string;
  /** One that is not made yet, or has no name yet, starts at the tip of `base`. */
  branches: (string | undefined)[];
  /** The plans and the prompt. They are published with their work, so a commit of them alone is no surprise. */
  plans: string[];
}

async function unpushedSubjects(dir: string, { base, branches, plans }: Publication): Promise<string[]> {
  const ref = `refs/heads/${base}`;
  const harmless = [RALPH_DIR, RALPHRC, WRAPPERS, ...plans].filter((path) => !path.startsWith("../"));
  for (const branch of branches) {
    const shared = await askGit(dir, ["merge-base", ref, branch ? await startOf(dir, branch, ref) : ref]);
    const subjects = shared ? await outgoingSubjects(dir, shared, harmless) : [];
    if (subjects.length > 0) return subjects;
  }
  return [];
}

/** A push of a branch sends all of its history, and the user has asked only for ralph's work to be published. */
export async function refuseUnpushedBase(dir: string, publication: Publication, signal: AbortSignal): Promise<void> {
  const { base } = publication;
  const remote = await pushRemoteOf(dir, base);
  if (!remote || (await unpushedSubjects(dir, publication)).length === 0) return;
  // This clone may not have heard that the remote has them.
  await fetchBranch(dir, remote, base, signal);
  const subjects = await unpushedSubjects(dir, publication);
  if (subjects.length === 0) return;
  throw new UserError(
    `Pushing ralph's work would also publish what you have not pushed of ${base}: ${quoteSome(subjects)}.\n` +
      `Push that first, with \`git push ${shellQuote(remote)} ${shellQuote(base)}\`, or move it to another branch.`,
  );
}
