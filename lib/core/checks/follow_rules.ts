// When a pull request has been waited for long enough, and what its checks then come to.
import { formatDuration, MINUTE } from "../text/duration.ts";
import { plural, quoteSome } from "../text/format.ts";
import { type PullCheck, withOutcome } from "./pull_checks.ts";

export const MOST_ROUNDS = 3;

const LONGEST_START = 10 * MINUTE;
const LOOKS = 120;

/** `timeout` is the longest wait for the checks of one push. */
export const pollInterval = (timeout: number): number => Math.min(MINUTE / 2, timeout / LOOKS);

/** How long checks may take to finish or, where there are none yet, to start. */
export const patienceFor = (checks: readonly PullCheck[], timeout: number): number =>
  checks.length > 0 ? timeout : Math.min(timeout, LONGEST_START);

export const haveFinished = (checks: readonly PullCheck[]): boolean =>
  checks.length > 0 && withOutcome(checks, "pending").length === 0;

export interface FollowEnd {
  isDone: boolean;
  detail: string;
}

const namesOf = (checks: readonly PullCheck[]): string => quoteSome(checks.map(({ name }) => name));

/** How the wait ends when there is nothing to make a box of. Any check that fails then fails on `base` too. */
export function endOfWait(checks: readonly PullCheck[], base: string, timeout: number): FollowEnd {
  const waited = formatDuration(patienceFor(checks, timeout));
  const pending = withOutcome(checks, "pending");
  const halted = withOutcome(checks, "halted");
  const failed = withOutcome(checks, "failed");
  const problems = [
    checks.length === 0 && `No check started within ${waited}. The pull request may wait for someone to approve them.`,
    pending.length > 0 && `Not finished within ${waited}: ${namesOf(pending)}.`,
    halted.length > 0 && `Cancelled, or waiting for a person: ${namesOf(halted)}.`,
    failed.length > 0 &&
    `Failing: ${
      namesOf(failed)
    }. No fix was tried, since each fails on ${base} too, though perhaps for another reason.`,
  ].filter(Boolean);
  return { isDone: problems.length === 0, detail: problems.join(" ") || "Its checks pass." };
}

export const outOfRounds = (subjects: readonly string[]): FollowEnd => ({
  isDone: false,
  detail: `Still open after ${plural(MOST_ROUNDS, "round")} of fixes: ${quoteSome(subjects)}.`,
});
