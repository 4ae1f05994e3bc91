import { fileWithNewStub } from "../checks/changed_functions.ts";
import { filesWithLostTests, gainsAssertions } from "../checks/changed_tests.ts";
import { codeChanges, testChanges } from "../checks/file_change.ts";
import type { CheckResult } from "../loop/outcome.ts";
import type { Grounds } from "../loop/proof.ts";
import type { Box } from "../tasks/box.ts";
import { oneLine } from "../text/plain_text.ts";
import type { Candidate, CandidateBox, Refusal, Runner } from "./candidate.ts";

export interface FailedOwnCheck {
  box: Box;
  result: CheckResult;
}

export const describeFailure = ({ box, result }: FailedOwnCheck): string =>
  `\`${oneLine(result.command, 100)}\`, the check of "${oneLine(box.description, 80)}", fails`;

/** The first box whose own check fails. It is asked of each tick, and of all boxes again before the work is done. */
export async function firstFailingOwnCheck(
  boxes: readonly Pick<CandidateBox, "box" | "ownCheck">[],
  run: Pick<Runner, "ownCheck">,
): Promise<FailedOwnCheck | undefined> {
  for (const { box, ownCheck } of boxes) {
    if (ownCheck === undefined) continue;
    const result = await run.ownCheck(ownCheck);
    if (!result.passed) return { box, result };
  }
  return undefined;
}

export async function failsOwnCheck({ boxes }: Candidate, run: Runner): Promise<Refusal | undefined> {
  const failed = await firstFailingOwnCheck(boxes, run);
  if (!failed) return undefined;
  const { box, result: { command, output } } = failed;
  const title = oneLine(box.description, 80);
  const lead = `The tick of "${title}" did not stand: its own check, \`${oneLine(command, 100)}\`, fails.`;
  return { is: "reopen", boxes: [box], objection: { text: `its own check \`${command}\` fails`, lead, output } };
}

/** What a box's own check shows, given that it passes. */
export async function ownCheckGrounds({ change }: Candidate, ticked: CandidateBox, run: Runner): Promise<Grounds> {
  if (ticked.ownCheck === undefined) return {};
  const { command, flaky } = await run.ownCheck(ticked.ownCheck);
  const files = change?.files ?? [];
  if (!ticked.ownCheckFailedBefore || flaky || files.length === 0 || fileWithNewStub(files)) return { checked: true };
  // The agent may have written the very test that judges it.
  const onlyChangesTests = codeChanges(files).length === 0 && filesWithLostTests(files).length > 0;
  const addsEmptyTests = testChanges(files).some(({ before }) => before === undefined) && !gainsAssertions(files);
  if (onlyChangesTests || addsEmptyTests) return { checked: true };
  return { checked: true, proved: `\`${command}\` failed before, and passes now` };
}
