import type { ErrorDigest } from "../checks/error_signature.ts";

export const CIRCUIT_STATES = ["CLOSED", "HALF_OPEN", "OPEN"] as const;
export type CircuitState = typeof CIRCUIT_STATES[number];

/** The breaker that stops a run which has stopped moving. */
export interface Circuit {
  state: CircuitState;
  reason: string;
  withoutProgress: number;
  sameErrors: number;
  lastError?: string;
  lastOutputBytes?: number;
}

export interface CircuitLimits {
  noProgressThreshold: number;
  sameErrorThreshold: number;
  /** In percent. 100 turns the rule off. */
  outputDeclineThreshold: number;
}

export interface CircuitReading {
  progress: boolean;
  ticked: boolean;
  /** The error that the iteration ended on. */
  error?: ErrorDigest;
  /** Left out when the amount of output says nothing, as after a crash. */
  outputBytes?: number;
}

export const CLOSED_CIRCUIT: Circuit = { state: "CLOSED", reason: "", withoutProgress: 0, sameErrors: 0 };

const HALF_OPEN_AFTER = 2;

export function advanceCircuit(before: Circuit, reading: CircuitReading, limits: CircuitLimits): Circuit {
  const { progress, error, outputBytes } = reading;
  const withoutProgress = progress ? 0 : before.withoutProgress + 1;
  const repeats = error?.signature === before.lastError ? before.sameErrors + 1 : 1;
  const sameErrors = error === undefined || reading.ticked ? 0 : repeats;
  const decline = outputBytes !== undefined && before.lastOutputBytes
    ? 100 * (1 - outputBytes / before.lastOutputBytes)
    : 0;
  const counts = { withoutProgress, sameErrors, lastError: error?.signature, lastOutputBytes: outputBytes };
  const to = (state: CircuitState, reason: string): Circuit => ({ ...counts, state, reason });
  const stalled = `${withoutProgress} iterations in a row changed nothing in the project`;

  if (withoutProgress >= limits.noProgressThreshold) return to("OPEN", stalled);
  if (sameErrors >= limits.sameErrorThreshold) {
    return to("OPEN", `${sameErrors} iterations in a row ended on the same error: ${error!.gist.replace(/\.$/, "")}`);
  }
  if (!progress && decline > limits.outputDeclineThreshold) {
    return to("OPEN", `the agent's output fell by ${Math.round(decline)}% and nothing changed`);
  }
  return withoutProgress >= HALF_OPEN_AFTER ? to("HALF_OPEN", stalled) : to("CLOSED", "");
}
