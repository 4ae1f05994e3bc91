import { changesCode } from "../../../core/checks/file_change.ts";
import { whyItProvesLittle } from "../../../core/checks/new_tests.ts";
import { changedOldTests } from "../../../core/checks/old_tests.ts";
import type { CheckResult } from "../../../core/loop/outcome.ts";
import { type Box, isOpen, isTicked } from "../../../core/tasks/box.ts";
import { oneLine } from "../../../core/text/plain_text.ts";
import { checkInPlace } from "../../run/run_check.ts";
import type { Evidence, Verifier } from "../verifier.ts";
import type { TickRule } from "./ticks.ts";

async function ownResult({ run, workspace, emit }: Evidence, box: Box): Promise<CheckResult | undefined> {
  const command = run.workspace.ownCheckOf(box);
  const result = command && !run.signal.aborted && await checkInPlace(run, workspace, emit, command);
  return result && !run.signal.aborted ? result : undefined;
}

/** Learns, before their first agent, whether the boxes' own checks have anything to prove. */
export async function tryOwnChecks(evidence: Evidence, boxes: Box[]): Promise<void> {
  const { history } = evidence.workspace;
  for (const box of boxes.filter((box) => isOpen(box) && history.of(box).failedBefore === undefined)) {
    const result = await ownResult(evidence, box);
    if (result) history.update(box, { failedBefore: !result.passed });
  }
}

export const passesOwnCheck: TickRule = async (ticks, evidence) => {
  for (const box of ticks.boxes) {
    const result = await ownResult(evidence, box);
    if (!result) continue;
    const { command, passed, flaky, output } = result;
    if (!passed) {
      const lead = `The tick of "${oneLine(box.description, 80)}" did not stand: its own check, \`${
        oneLine(command, 100)
      }\`, fails.`;
      await ticks.reopen([box], { text: `its own check \`${command}\` fails`, lead, output });
      continue;
    }
    const { texts = [] } = await ticks.change() ?? {};
    // The agent may have written the very test that judges it.
    const isDoubtful = flaky || texts.length === 0 || whyItProvesLittle(texts) ||
      (!changesCode(texts) && changedOldTests(texts).length > 0);
    const isProved = evidence.workspace.history.of(box).failedBefore && !isDoubtful;
    ticks.note({ checked: true, ...isProved && { proved: `\`${command}\` failed before, and passes now` } }, [box]);
  }
};

/** Later work may have broken what a box's own check showed, so they all run again before the work is done. */
export const allOwnChecks: Verifier = {
  name: "own_check",
  async verify(evidence) {
    const { boxes, policy, workspace } = evidence;
    if (!policy.runsCheck || workspace.branchChanged || boxes().some(isOpen)) return [];
    for (const box of boxes().filter(isTicked)) {
      const result = await ownResult(evidence, box);
      if (!result || result.passed) continue;
      const text = `\`${oneLine(result.command, 100)}\`, the check of "${oneLine(box.description, 80)}", fails`;
      return [{ blocks: true, box: box.key, text, lead: `The work is not done: ${text}.`, output: result.output }];
    }
    // One that was cut short has not passed.
    return evidence.run.signal.aborted && boxes().some(({ check }) => check)
      ? [{ blocks: true, text: "it was cut short" }]
      : [];
  },
};
