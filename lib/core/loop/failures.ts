import type { Failure } from "../stream/agent_event.ts";

export interface FailureContext {
  /** This launch used a tool or changed a file before it failed. */
  didSomething: boolean;
  /** An earlier launch of this run worked, which shows that the login, the model and the program are right. */
  hasWorked: boolean;
}

/** What a failure means for the run. Its wording may name a cause, but what came before it decides. */
export function judgeFailure(failure: Failure, { didSomething, hasWorked }: FailureContext): Failure {
  const { kind, lasting, fix } = failure;
  if (lasting || (kind !== "fatal" && kind !== "other")) return failure;
  // The work itself may be the cause, and trying it again for free would have no end.
  if (kind === "other" && didSomething) return failure;
  if (hasWorked || didSomething) return { ...failure, kind: "transient" };
  return fix ? { ...failure, kind: "fatal" } : failure;
}
