import type { Grounds } from "../loop/proof.ts";
import type { BoxKey } from "../tasks/box.ts";
import { oneLine } from "../text/plain_text.ts";
import { boxesOf, type Candidate, type Runner, type Verdict, wordingOf } from "./candidate.ts";

function* evidenceIn({ unchanged, proved, notProved, remarks = [] }: Grounds): Generator<string> {
  if (unchanged) yield `Nothing was changed, for this reason: ${unchanged}`;
  if (proved) yield `Proved: ${proved}.`;
  else if (notProved) yield `Not proved: ${notProved}.`;
  for (const remark of remarks) yield `Note: ${remark}.`;
}

const withReview = (grounds: Grounds, approved: boolean): Grounds =>
  approved
    ? { ...grounds, approved }
    : { ...grounds, approved, remarks: [...grounds.remarks ?? [], "its review gave no verdict"] };

/** Where a review is asked for, a fresh agent has the last word. */
export async function passReview(candidate: Candidate, grounds: Map<BoxKey, Grounds>, run: Runner): Promise<Verdict> {
  // A final box that has changed nothing was itself a review.
  const needsNone = grounds.values().every(({ final, unchanged }) => final && unchanged);
  if (!run.review || needsNone) return { is: "stands", grounds };
  const review = await run.review([...new Set(grounds.values().flatMap(evidenceIn))]);
  if (review === "later") return { is: "undecided" };
  if (review === "none" || review.approved) {
    const reviewed = grounds.entries().map(([key, own]) => [key, withReview(own, review !== "none")] as const);
    return { is: "stands", grounds: new Map(reviewed) };
  }
  const objection = {
    text: `the review rejected it: ${oneLine(review.reason, 1000)}`,
    lead: `A reviewer rejected the work on "${oneLine(wordingOf(candidate), 100)}". Fix this, and hand it in again:`,
    output: review.reason,
    byReview: true,
  };
  return { is: "reopen", boxes: boxesOf(candidate), objection };
}
