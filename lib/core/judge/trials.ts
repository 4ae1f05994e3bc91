import { roleOf } from "../checks/file_change.ts";
import type { CheckResult } from "../loop/outcome.ts";
import type { Runner } from "./candidate.ts";

export const CHECK_FAILS = "the check fails";
export const FAILS_IN_COPY = "the check fails in a copy of the project";

/** Whether a file is a test, or says how tests are run. */
export const isOfTests = (path: string): boolean => ["test", "config"].includes(roleOf(path));

/** Where the check is not run in place, the copy alone tells whether it passes. */
export async function whyNoTrial(run: Runner): Promise<string | undefined> {
  if (run.whyNoTrials) return run.whyNoTrials;
  return (await run.check())?.passed === false ? CHECK_FAILS : undefined;
}

/** A copy differs from the project in ways that ralph cannot know, so a failure there means nothing unless this passes. */
export const trialWithAll = (run: Runner): Promise<CheckResult | string> =>
  run.trial([], "the check in a copy, with the change");

/** Whether the tests at `paths` pass as they were. Returns undefined where the copy cannot tell. */
export async function passWhenPutBack(run: Runner, paths: readonly string[]): Promise<boolean | undefined> {
  const old = await run.trial(paths, "the tests as they were");
  if (typeof old === "string") return undefined;
  if (old.passed) return true;
  const now = await trialWithAll(run);
  return typeof now !== "string" && now.passed ? false : undefined;
}
