import type { Failure } from "../stream/agent_event.ts";

export interface FailureContext {
  /** This launch used a tool or changed a file before it failed. */
  didSomething: boolean;
  /** An earlier launch of this run worked, which shows that the login, the model and the program are right. */
  hasWorked: boolean;
  /** How many launches have done something and then failed, since one last ended well. */
  brokenOff: number;
}

/** A refusal that keeps coming in the middle of the work is paid for each time, so only the first few are free. */
const FREE_REFUSALS = 3;

/** What a failure means for the run. Its wording may name a cause, but what came before it decides. */
export function judgeFailure(failure: Failure, { didSomething, hasWorked, brokenOff }: FailureContext): Failure {
  const { kind, lasting, fix } = failure;
  if (lasting || (kind !== "fatal" && kind !== "other")) return failure;
  // The work itself may be the cause, and trying it again for free would have no end.
  if (didSomething && (kind === "other" || brokenOff >= FREE_REFUSALS)) return { ...failure, kind: "other" };
  if (hasWorked || didSomething) return { ...failure, kind: "transient" };
  return fix ? { ...failure, kind: "fatal" } : failure;
}
