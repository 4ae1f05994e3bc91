import { roleOf } from "../checks/file_change.ts";
import type { CheckResult } from "../loop/outcome.ts";
import { CHECK_FAILS, type Grounds } from "../loop/proof.ts";
import { boxesOf, type Candidate, type Refusal, type Runner } from "./candidate.ts";
import { FAILS_IN_COPY } from "./trials.ts";

/** Green must not turn red. Returns the check's failure, if it passed before the work. */
export async function newFailure(
  run: Pick<Runner, "check">,
  passedBefore: () => boolean | Promise<boolean>,
): Promise<CheckResult | undefined> {
  const check = await run.check();
  return check?.passed === false && await passedBefore() ? check : undefined;
}

/** Tests may come before their code, so a change to tests alone holds no tick. */
export async function breaksCheck(candidate: Candidate, run: Runner): Promise<Refusal | undefined> {
  const files = candidate.change?.files ?? [];
  const isTestsAlone = files.length > 0 && files.every(({ path }) => roleOf(path) === "test");
  if (candidate.boxes.length === 0 || isTestsAlone || !await newFailure(run, () => candidate.wasGreen)) {
    return undefined;
  }
  const text = "its tick is held, since the check passed before it and fails now";
  return { is: "hold", boxes: boxesOf(candidate), objection: { text } };
}

/** Adds to a job's grounds what the check of its merge has shown, as a tick in the checkout would have it. */
export function withCheck(grounds: Grounds, check: CheckResult | undefined): Grounds {
  if (check?.passed) return { ...grounds, checked: true };
  return check && grounds.notProved === FAILS_IN_COPY ? { ...grounds, notProved: CHECK_FAILS } : grounds;
}
