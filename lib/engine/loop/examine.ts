// Finds out how the work stands, before and after each iteration. All that runs or changes anything comes first, and
// the findings are only read from what that leaves.
import { type FailedOwnCheck, firstFailingOwnCheck } from "../../core/judge/own_check.ts";
import { needsCheck } from "../../core/loop/decide.ts";
import type { Finding } from "../../core/loop/finding.ts";
import type { Changes } from "../../core/loop/outcome.ts";
import { type Box, isOpen, isTicked, keysOf, tally } from "../../core/tasks/box.ts";
import { partsOf } from "../../core/tasks/select_box.ts";
import { throwIfStopped } from "../../system/deadline.ts";
import type { Run } from "../run/run.ts";
import { verify } from "../verifiers/verifier.ts";
import { VERIFIERS } from "../verifiers/verifiers.ts";
import { checkWork } from "./check_work.ts";
import { commitWork, setAsideParkedWork } from "./effects.ts";
import { runnerFor } from "./runner.ts";
import { settleTicks } from "./settle.ts";
import { emitterOf, type Work } from "./work.ts";

function isCheckDue({ workspace, policy }: Work, changes: Changes | undefined): boolean {
  const boxes = tally(workspace.countedBoxes());
  if (changes) return changes.step === "work" && (policy.checkEach || needsCheck(boxes, changes, policy));
  // What the user breaks between two iterations must not be held against the next box.
  return (policy.byBox && policy.checkEach) || (policy.checkFirst && boxes.open === 0 && boxes.total > 0);
}

async function checkIfDue(run: Run, work: Work, changes: Changes | undefined): Promise<void> {
  const { workspace, workspace: { check }, place, policy } = work;
  const emit = emitterOf(run, work);
  if (check !== undefined && policy.runsCheck && isCheckDue(work, changes)) {
    await checkWork(run, work, check);
  }
  if (workspace.lastCheck) await place.followCheck(workspace.lastCheck, changes?.markers ?? {}, emit);
}

/** Later work may have broken what a box's own check showed, so they all run again before the work is done. */
async function ownCheckAtTheEnd(run: Run, work: Work): Promise<FailedOwnCheck | undefined> {
  const boxes = work.workspace.countedBoxes();
  if (!work.policy.runsCheck || boxes.some(isOpen)) return undefined;
  return await firstFailingOwnCheck(run.workspace.withOwnChecks(boxes.filter(isTicked)), runnerFor(run, work));
}

/** `changes` are those of the iteration that has just ended, if one has. */
export async function examine(run: Run, work: Work, changes?: Changes): Promise<Finding[]> {
  const { workspace, place } = work;
  const iteration = changes?.iteration ?? run.counters.iteration;
  throwIfStopped(run.signal);
  // Halfway through a merge, or with a plan that cannot be read, the files say nothing of the work.
  if (!workspace.unfinished && !workspace.tampering.refusal) {
    if (place.held.length > 0) await checkIfDue(run, work, changes);
    await settleTicks(run, work, iteration);
  }
  await checkIfDue(run, work, changes);
  await setAsideParkedWork(run, work);
  const failedOwnCheck = await ownCheckAtTheEnd(run, work);
  // Work that git refuses is not done, so with no box open the commit comes before the decision.
  const boxes = workspace.countedBoxes();
  if (!boxes.some(isOpen) && (changes || boxes.length > 0)) await commitWork(run, work, iteration);
  return await verify([...VERIFIERS, ...work.verifiers], { ...work, changes, failedOwnCheck });
}

/** Learns, before their first agent, whether the boxes' own checks have anything to prove. */
export async function tryOwnChecks(run: Run, work: Work, given: Box[]): Promise<void> {
  const { place: { boxes }, workspace: { record } } = work;
  const keys = keysOf(given);
  const withParts = boxes.flatMap((box, index) => keys.includes(box.key) ? [box, ...partsOf(box, boxes, index)] : []);
  const untried = withParts.filter((box) => isOpen(box) && record.of(box).ownCheckFailedBefore === undefined);
  for (const { box, ownCheck } of run.workspace.withOwnChecks(untried)) {
    if (ownCheck === undefined) continue;
    const { passed } = await runnerFor(run, work).ownCheck(ownCheck);
    emitterOf(run, work)({ type: "own_check_tried", key: box.key, passed });
  }
}
