// The branch on which work waits, as one file, when GitHub would not take its commits.
import { shellQuote } from "../../core/text/plain_text.ts";
import { UserError } from "../../core/user_error.ts";

export const BUNDLE = "work.bundle";

export const savedBranchOf = (branch: string): string => `${branch}-saved`;

export function howToPushSaved(remote: string, branch: string): string {
  const [from, own, saved] = [remote, branch, savedBranchOf(branch)].map(shellQuote);
  return `git fetch ${from} && git show ${from}/${saved}:${BUNDLE} > ${BUNDLE} && git fetch ${BUNDLE} ${own}:${own} && ` +
    `git push --atomic ${from} ${own} :${saved} && rm ${BUNDLE}`;
}

export const savedWorkWaits = (remote: string, branch: string): UserError =>
  new UserError(
    `The work on ${branch} changes a workflow, and waits on ${savedBranchOf(branch)}. To push it: ${
      howToPushSaved(remote, branch)
    }`,
  );
