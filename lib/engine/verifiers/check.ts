import { needsCheck } from "../../core/loop/decide.ts";
import { tally } from "../../core/tasks/box.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { checkInPlace } from "../run/run_check.ts";
import type { Evidence, Verifier } from "./verifier.ts";

function isDue({ policy, boxes, changes }: Evidence): boolean {
  const count = tally(boxes());
  if (changes) return changes.step === "work" && (policy.checkEach || needsCheck(count, changes, policy));
  // What the user breaks between two iterations must not be held against the next box.
  return (policy.byBox && policy.checkEach) || (policy.checkFirst && count.open === 0 && count.total > 0);
}

/** The user's test command. A failure stands until the files change. */
export const theCheck: Verifier = {
  name: "check",
  async verify(evidence) {
    const { run, workspace, policy, emit } = evidence;
    const mayRun = policy.runsCheck && workspace.check !== undefined && !workspace.branchChanged && !run.signal.aborted;
    const check = mayRun && isDue(evidence) ? await checkInPlace(run, workspace, emit) : workspace.lastCheck;
    if (!check || check.passed) return [];
    const name = `the check \`${oneLine(check.command, 60)}\``;
    return [{
      blocks: policy.runsCheck,
      text: `\`${check.command}\` fails`,
      lead: check.cannotStart
        ? `The work is not done: ${name} cannot start. Create or install what it runs, unless another box is to:`
        : `The work is not done: ${name} failed. The end of its output:`,
      output: check.output,
    }];
  },
};
