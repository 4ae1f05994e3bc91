// The check, as it bears on the agents' work. What someone else has broken is not held against that.
import { checkWithout, WHOLE_CHECK } from "../../core/judge/trials.ts";
import type { CheckResult } from "../../core/loop/outcome.ts";
import { entriesAs } from "../checkpoint/reversal.ts";
import type { Run } from "../run/run.ts";
import { checkInPlace } from "../run/run_check.ts";
import { trialsIn } from "../proof/run_trials.ts";
import { emitterOf, type Work } from "./work.ts";

/** Returns the result of the check in a copy without other people's changes, if those are why it has failed. */
async function withoutOthers(run: Run, work: Work): Promise<CheckResult | undefined> {
  const { workspace, place } = work;
  const others = await place.othersChanges();
  if (others.length === 0) return undefined;
  const emit = emitterOf(run, work);
  const paths = others.map(({ path }) => path);
  const trials = trialsIn(run, workspace, emit, others, () => ({}));
  const result = await trials.trial(checkWithout(paths));
  if (typeof result === "string" || !result.passed) return undefined;
  // A check that passes in any copy says nothing of these files.
  const isKnown = paths.every((path) => Object.hasOwn(workspace.record.state.judgedWithout, path));
  const withAll = isKnown ? undefined : await trials.trial(WHOLE_CHECK);
  if (typeof withAll === "string" || withAll?.passed) return undefined;
  emit({ type: "judged_without", entries: Object.fromEntries(entriesAs(others, "without")) });
  const { marks: _, ...withoutMarks } = result;
  const check = { ...withoutMarks, without: paths };
  emit({ type: "check_finished", check });
  return check;
}

export function checkWork(run: Run, work: Work, check: string): Promise<CheckResult> {
  const { workspace } = work;
  const emit = emitterOf(run, work);
  return checkInPlace(run, workspace, check, emit, emit, async (result) => {
    if (!result.passed) return await withoutOthers(run, work) ?? result;
    if (Object.keys(workspace.record.state.judgedWithout).length > 0) emit({ type: "judged_without", entries: {} });
    return result;
  });
}
