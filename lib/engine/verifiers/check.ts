import { needsCheck } from "../../core/loop/decide.ts";
import { tally } from "../../core/tasks/box.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { checkInPlace } from "../run/run_check.ts";
import type { Evidence, Verifier } from "./verifier.ts";

function isDue({ policy, boxes, changes }: Evidence): boolean {
  const count = tally(boxes());
  if (!changes) return policy.runsCheck && policy.checkFirst && count.open === 0 && count.total > 0;
  return changes.step === "work" && (policy.checkEach || (policy.runsCheck && needsCheck(count, changes, policy)));
}

/** The user's test command. A failure stands until the next agent has heard of it. */
export const theCheck: Verifier = {
  name: "check",
  async verify(evidence) {
    const { run, workspace, policy, emit } = evidence;
    const mayRun = workspace.check !== undefined && !workspace.branchChanged && !run.signal.aborted;
    const check = mayRun && isDue(evidence) ? await checkInPlace(run, workspace, emit) : workspace.lastCheck;
    if (!check || check.passed) return [];
    return [{
      blocks: policy.runsCheck,
      text: `\`${check.command}\` fails`,
      lead: `The work is not done: the check \`${oneLine(check.command, 60)}\` failed. The end of its output:`,
      output: check.output,
    }];
  },
};
