import type { BackoffLimits } from "./backoff.ts";
import type { CircuitLimits } from "./circuit.ts";

/** What sets one kind of work apart from another, beyond the defaults of its settings. */
export interface Traits {
  /** Work that is already finished is checked, and ends without an agent. */
  checkFirst: boolean;
  /** The run goes on when nothing is open. */
  continuous: boolean;
  /** The run ends after one iteration. */
  once: boolean;
  /** How many iterations may end of their own accord, short of done. 0 is no limit. */
  attempts: number;
  /** An open circuit outlasts the run. */
  lastingCircuit: boolean;
  /** The loop's circuit is the project's, and is kept on disk. */
  keepsCircuit: boolean;
  /** Claims in a row that finish work which has no boxes. 0 needs none. */
  claimsToFinish: number;
  /** False where the check is someone else's to run, as for a job whose work is checked once it is merged. */
  runsCheck: boolean;
}

export const ORDINARY: Traits = {
  checkFirst: true,
  continuous: false,
  once: false,
  attempts: 0,
  lastingCircuit: false,
  keepsCircuit: true,
  claimsToFinish: 1,
  runsCheck: true,
};

/** Everything that `decide` goes by. All but the traits are settings. */
export interface Policy extends Traits, BackoffLimits, CircuitLimits {
  /** 0 is no cap. */
  maxIterations: number;
  checkEach: boolean;
  strict: boolean;
  /** Claims in a row, with boxes open and none ticked, that stop the run. */
  maxDoneSignals: number;
  /** 0 is no limit. */
  maxTestLoops: number;
  retryFor: number;
  onLimit: "ask" | "wait" | "exit";
}
