import type { Finding } from "../../core/loop/finding.ts";
import type { Changes } from "../../core/loop/outcome.ts";
import type { Policy } from "../../core/loop/policy.ts";
import type { Emit } from "../../core/record/run_event.ts";
import type { Box } from "../../core/tasks/box.ts";
import type { Settings } from "../../store/settings_table.ts";
import type { Run } from "../run/run.ts";
import type { Workspace } from "../workspace/workspace.ts";

/** What can be seen without a run, as for a dry one. */
export interface Recorded {
  workspace: Workspace;
  policy: Policy;
}

/** What a verifier may look at. */
export interface Evidence extends Recorded {
  policy: Policy & Settings;
  run: Run;
  emit: Emit;
  /** The boxes that the iteration answers for, as they stand. */
  boxes(): Box[];
  /** Missing before an iteration. */
  changes?: Changes;
}

/** One reason why work may not count as done. It is asked before and after each iteration. */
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

async function verifyOnce<Seen>(verifiers: Verifier<Seen>[], evidence: Seen): Promise<Finding[]> {
  const findings: Finding[] = [];
  for (const { name, verify } of verifiers) {
    for (const finding of await verify(evidence)) findings.push({ ...finding, source: name });
  }
  return findings;
}

export async function verify<Seen extends Recorded>(verifiers: Verifier<Seen>[], evidence: Seen): Promise<Finding[]> {
  const { looks } = evidence.workspace;
  const findings = await verifyOnce(verifiers, evidence);
  // A verifier that ran something has looked at the files again, and the user may have changed them meanwhile.
  return looks === evidence.workspace.looks ? findings : await verifyOnce(verifiers, evidence);
}
