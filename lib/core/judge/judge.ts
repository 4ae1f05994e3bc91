import { kindOf } from "../checks/change_kind.ts";
import { codeChanges, countChangedLines } from "../checks/file_change.ts";
import { type Grounds, WEAKENED } from "../loop/proof.ts";
import type { BoxKey } from "../tasks/box.ts";
import { breaksCheck } from "./broken_check.ts";
import type { Candidate, OldTests, Runner, Verdict } from "./candidate.ts";
import { looksEarly } from "./early_look.ts";
import { lacksChange, reasonsForNoChange } from "./no_change.ts";
import { tryOldTests, weakensTests } from "./old_tests.ts";
import { failsOwnCheck, ownCheckGrounds } from "./own_check.ts";
import { proveByTests, trialsOf } from "./prove.ts";
import { remarksOn } from "./remarks.ts";
import { passReview } from "./review.ts";
import type { OwnTrials } from "./trials.ts";

/** What each tick stands on. This only labels, and refuses nothing. */
async function findGrounds(
  candidate: Candidate,
  oldTests: OldTests,
  trials: OwnTrials,
  run: Runner,
): Promise<Map<BoxKey, Grounds>> {
  const reasons = reasonsForNoChange(candidate);
  const checkPasses = (await run.check())?.passed === true;
  const found = new Map<BoxKey, Grounds>();
  // The boxes share their change, so one proof serves them all.
  let byTests: Grounds | undefined;
  for (const ticked of candidate.boxes) {
    const grounds = await ownCheckGrounds(candidate, ticked, run);
    const unchanged = reasons.get(ticked.box.key);
    const remarks = [...oldTests.remarks];
    if (checkPasses) grounds.checked = true;
    if (ticked.final) grounds.final = true;
    if (unchanged) grounds.unchanged = unchanged;
    else if (candidate.change) {
      const kind = kindOf(candidate.change.files);
      if (kind) grounds.kind = kind;
      if (kind === "code") grounds.linesChanged = countChangedLines(codeChanges(candidate.change.files));
      remarks.push(...remarksOn(ticked.box.description, candidate.change.files));
      if (weakensTests(candidate, oldTests)) {
        delete grounds.proved;
        grounds.notProved = WEAKENED;
      } else if (!grounds.proved) {
        byTests ??= await proveByTests(candidate.change, trials, run);
        Object.assign(grounds, byTests);
      }
    }
    if (remarks.length > 0) grounds.remarks = remarks;
    if (oldTests.moved.length > 0) grounds.moved = oldTests.moved;
    if (oldTests.permitted?.length) grounds.permitted = oldTests.permitted;
    found.set(ticked.box.key, grounds);
  }
  return found;
}

/**
 * Says whether work stands. It reads the candidate and has `run` run things, and changes nothing. A refusal may be of
 * some boxes only, and the others then make a new candidate.
 */
export async function judge(candidate: Candidate, run: Runner): Promise<Verdict> {
  // The cheap rules come first, so that nothing is tried or paid for a tick that does not stand.
  const refusal = looksEarly(candidate) ?? await failsOwnCheck(candidate, run) ?? lacksChange(candidate) ??
    await breaksCheck(candidate, run);
  if (refusal) return refusal;
  const trials = trialsOf(candidate.change?.files ?? [], run);
  const oldTests = await tryOldTests(candidate, trials, run);
  const grounds = await findGrounds(candidate, oldTests, trials, run);
  return { ...await passReview(candidate, grounds, run), oldTests };
}
