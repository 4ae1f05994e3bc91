import type { Place } from "../place/place.ts";
import type { FailedOwnCheck } from "../../core/judge/own_check.ts";
import type { Finding } from "../../core/loop/finding.ts";
import type { Changes } from "../../core/loop/outcome.ts";
import type { Policy } from "../../core/loop/policy.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** What can be seen without a run, as for a dry one. */
export interface Recorded {
  workspace: Workspace;
  policy: Policy;
}

/** What a verifier may look at. */
export interface Evidence extends Recorded {
  place: Place;
  /** Missing before an iteration. */
  changes?: Changes;
  /** With no box open, the first box whose own check fails now. */
  failedOwnCheck?: FailedOwnCheck;
}

/** One reason why work may not count as done. It is asked before and after each iteration, and only reads. */
export interface Verifier<Seen = Evidence> {
  name: string;
  verify(evidence: Seen): Omit<Finding, "source">[] | Promise<Omit<Finding, "source">[]>;
}

/** A verifier that blocks for as long as `reason` gives one. An agent that claims to be done is told it. */
export const blockedBy = (
  name: string,
  reason: (evidence: Recorded) => Promise<string | undefined> | string | undefined,
): Verifier<Recorded> => ({
  name,
  async verify(evidence) {
    const text = await reason(evidence);
    return text === undefined ? [] : [{ blocks: true, text }];
  },
});

export async function verify<Seen>(verifiers: Verifier<Seen>[], evidence: Seen): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const { name, verify } of verifiers) {
    for (const finding of await verify(evidence)) findings.push({ ...finding, source: name });
  }
  return findings;
}
