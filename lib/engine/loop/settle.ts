// Takes work from its place to the judge, and acts on the verdict.
import { isDeepStrictEqual } from "node:util";
import { boxesOf, type OldTests } from "../../core/judge/candidate.ts";
import { judge } from "../../core/judge/judge.ts";
import { passAgain } from "../../core/judge/old_tests.ts";
import { whyNoTrial } from "../../core/judge/trials.ts";
import { type Emit, notice } from "../../core/record/run_event.ts";
import { type Box, boxId, isOpen } from "../../core/tasks/box.ts";
import { outdatedBy } from "../../core/tasks/select_box.ts";
import { listSome } from "../../core/text/format.ts";
import { maskAll } from "../../system/secrets.ts";
import { differingFrom, entriesAs } from "../checkpoint/reversal.ts";
import type { Proposal } from "../place/place.ts";
import type { Run } from "../run/run.ts";
import { readVersions } from "../workspace/box_files.ts";
import type { FailingTests } from "../workspace/test_guard.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { commitWork } from "./effects.ts";
import { reviewProposal } from "./review.ts";
import { runnerFor } from "./runner.ts";
import { emitterOf, type Work } from "./work.ts";

function setFailingTests({ tests, tamperCheck }: Workspace, failing: FailingTests[], emit: Emit): void {
  for (const { text } of failing) if (!tests.weakened.includes(text)) emit(notice("error", "WEAKENED", text));
  tests.failing = failing;
  tamperCheck.report(emit);
}

/**
 * Old tests that failed are no longer held against the work once they are back, or would pass.
 * They are run again only when their files change, and at the end.
 */
async function retryFailingTests(run: Run, work: Work): Promise<void> {
  const { place, workspace, workspace: { files, tests: { failing } } } = work;
  if (failing.length === 0 || !files) return;
  const tree = await files.checkpoint();
  const left: FailingTests[] = [];
  for (const old of failing) {
    const changed = await differingFrom(files.site, tree, old.entries);
    if (changed.length === 0) continue;
    const runner = runnerFor(run, work, changed);
    const isUntouched = isDeepStrictEqual(changed, await differingFrom(files.site, old.triedOn, old.entries));
    const canWait = old.triedOn === tree || (isUntouched && place.boxes.some(isOpen));
    if (canWait || await whyNoTrial(runner)) left.push(old);
    else if (!await passAgain(await readVersions(files.site, changed), runner)) left.push({ ...old, triedOn: tree });
  }
  setFailingTests(workspace, left, emitterOf(run, work));
  workspace.save();
}

function noteOldTests(workspace: Workspace, { candidate, change }: Proposal, found: OldTests, emit: Emit): void {
  const { tests } = workspace;
  const { failing } = found;
  tests.excuse(found);
  if (failing && change) {
    const entries = entriesAs(change.files.filter(({ path }) => failing.paths.includes(path)), "without");
    const added = { text: failing.text, entries: Object.fromEntries(entries), triedOn: change.tree };
    setFailingTests(workspace, [...tests.failing, added], emit);
    emit({ type: "tests_weakened", keys: candidate.boxes.map(({ box }) => box.key), texts: [failing.text] });
  }
  workspace.tamperCheck.report(emit);
  workspace.save();
}

/** This comes before the `done` boxes are recorded, so that a crash cannot leave it out. A landing does the same for jobs. */
async function reopenFinalBoxes({ place, policy, workspace }: Work, done: Box[], emit: Emit): Promise<void> {
  const outdated = policy.byBox ? outdatedBy(done, workspace.boxesAsPlanned()) : [];
  if (outdated.length === 0) return;
  await place.reopen(outdated);
  emit(notice("info", "PLAN", `${listSome(outdated.map(boxId))} is open again, to look at this too`));
}

/** Judges the ticks that wait, until each stands or is reopened. A tick that no reviewer may read now stays as it is. */
export async function settleTicks(run: Run, work: Work, iteration: number): Promise<void> {
  const { place, workspace, policy } = work;
  const emit = emitterOf(run, work);
  const disputedTests = workspace.tests.failing.flatMap(({ entries }) => Object.keys(entries));
  await retryFailingTests(run, work);
  while (true) {
    const proposal = await place.propose(policy);
    if (!proposal) return;
    const review = policy.review ? (found: string[]) => reviewProposal(run, work, proposal, found) : undefined;
    const runner = { ...runnerFor(run, work, proposal.change?.files), review };
    const mayChangeTests = proposal.candidate.boxes.some(({ box }) => run.workspace.tamperCheck.mayChangeTests(box));
    const verdict = await judge({ ...proposal.candidate, disputedTests, mayChangeTests }, runner);
    if (verdict.oldTests) noteOldTests(workspace, proposal, verdict.oldTests, emit);
    if (verdict.is === "undecided") return;
    if (verdict.is === "stands") {
      await reopenFinalBoxes(work, boxesOf(proposal.candidate), emit);
      if (proposal.candidate.boxes.length > 0) await commitWork(run, work, iteration);
      const grounds = new Map(maskAll([...verdict.grounds]));
      return await place.accept(proposal, grounds, emit);
    }
    // The plan comes first: a tick there that the record calls reopened would pass for the user's own.
    await place.reopen(verdict.boxes);
    emit({ type: "reopened", boxes: verdict.boxes, isHeld: verdict.is === "hold", ...maskAll(verdict.objection) });
  }
}
