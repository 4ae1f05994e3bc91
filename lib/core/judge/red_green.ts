import { remarksOn, whyNotProvable } from "../checks/new_tests.ts";
import type { Grounds } from "../loop/proof.ts";
import { listSome } from "../text/format.ts";
import type { Candidate, CandidateBox, OldTests, Runner } from "./candidate.ts";
import { FAILS_IN_COPY, isOfTests, trialWithAll, whyNoTrial } from "./trials.ts";

type CandidateChange = NonNullable<Candidate["change"]>;

export const remarksFor = ({ change }: Candidate, { box }: CandidateBox): string[] =>
  remarksOn(box.description, change?.files ?? []);

export function weakensTests({ weaknesses }: Candidate, { moved, failing }: OldTests): boolean {
  return failing !== undefined || weaknesses.some(({ lostFile }) => !lostFile || !moved.includes(lostFile));
}

async function whyNotProved({ files, conflicts }: CandidateChange, run: Runner): Promise<string | undefined> {
  const reason = whyNotProvable(files) ?? await whyNoTrial(run);
  if (reason) return reason;
  if (conflicts.length > 0) return `other work in ${listSome(conflicts)} cannot be told from its own`;
  if (run.isFlaky()) return "the check is flaky";

  const code = files.map(({ path }) => path).filter((path) => !isOfTests(path));
  const red = await run.trial(code, "its tests without its code");
  if (typeof red === "string") return red;
  if (red.passed) return "its tests pass without its code";
  if (red.cannotStart) return "the check cannot start without its code";

  const green = await trialWithAll(run);
  if (typeof green === "string") return green;
  return green.passed ? undefined : FAILS_IN_COPY;
}

/** Tests that fail without a change and pass with it prove that the change does something. */
export async function proveByTests(change: CandidateChange, run: Runner): Promise<Grounds> {
  const notProved = await whyNotProved(change, run);
  return notProved ? { notProved } : { proved: "its tests fail without its code, and pass with it" };
}
