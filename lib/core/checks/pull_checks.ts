// The checks that GitHub runs on a pull request.

/** As `gh pr view` has it. A check run has the first of each pair, and a commit's status the second. */
export type ReportedCheck = Partial<
  Record<
    | "name"
    | "context"
    | "conclusion"
    | "state"
    | "detailsUrl"
    | "targetUrl"
    | "description"
    | "workflowName"
    | "startedAt",
    string
  >
>;

export interface PullCheck {
  name: string;
  /** A check that was `halted` was cancelled, or waits for a person. No change to the code would help it. */
  outcome: "passed" | "failed" | "pending" | "halted";
  url?: string;
  description?: string;
}

function outcomeOf({ conclusion, state }: ReportedCheck): PullCheck["outcome"] {
  const word = (conclusion || state || "PENDING").toUpperCase();
  if (["SUCCESS", "NEUTRAL", "SKIPPED"].includes(word)) return "passed";
  if (["FAILURE", "ERROR", "TIMED_OUT", "STARTUP_FAILURE"].includes(word)) return "failed";
  return ["PENDING", "EXPECTED"].includes(word) ? "pending" : "halted";
}

/** Of a check that was run again, only the last run counts. One that has yet to start is the last. */
export function latestChecks(reported: readonly ReportedCheck[]): PullCheck[] {
  const order = (check: ReportedCheck): number =>
    outcomeOf(check) === "pending" ? Number.MAX_SAFE_INTEGER : Date.parse(check.startedAt ?? "") || 0;
  const latest = new Map<string, PullCheck>();
  for (const check of reported.toSorted((a, b) => order(a) - order(b))) {
    const name = check.name || check.context || "";
    const url = check.detailsUrl || check.targetUrl;
    latest.set(`${check.workflowName}\n${name}`, {
      name,
      outcome: outcomeOf(check),
      url,
      description: check.description,
    });
  }
  return [...latest.values()];
}

export const withOutcome = (checks: readonly PullCheck[], wanted: PullCheck["outcome"]): PullCheck[] =>
  checks.filter(({ outcome }) => outcome === wanted);
