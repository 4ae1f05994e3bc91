import type { Unit } from "../tasks/select_box.ts";
import type { BackoffLimits } from "./backoff.ts";
import type { CircuitLimits } from "./circuit.ts";

/** What sets one kind of work apart from another, beyond the defaults of its settings. */
export const ORDINARY = {
  /** Work that is already finished is checked, and ends without an agent. */
  checkFirst: true,
  /** The run goes on when nothing is open. */
  continuous: false,
  /** The run ends after one iteration. */
  once: false,
  /** How many iterations at one box may end of their own accord, short of done. 0 is no limit. */
  attempts: 0,
  /** Each iteration is given boxes, and one that is stuck is parked. Otherwise the plan chooses the work. */
  byBox: false,
  /** What is given, where boxes are nested. */
  unit: "box" as Unit,
  /** An open circuit outlasts the run. */
  lastingCircuit: false,
  /** The loop's circuit is the project's, and is kept on disk. */
  keepsCircuit: true,
  /** Claims in a row that finish work which has no boxes. 0 needs none. */
  claimsToFinish: 1,
  /** False where the check is someone else's to run, as for a job whose work is checked once it is merged. */
  runsCheck: true,
};

export type Traits = typeof ORDINARY;

/** Everything that `decide` goes by. All but the traits are settings. */
export interface Policy extends Traits, BackoffLimits, CircuitLimits {
  /** 0 is no cap. */
  maxIterations: number;
  itemsPerIteration: number;
  checkEach: boolean;
  autoCommit: boolean;
  strict: boolean;
  /** Claims in a row, with boxes open and none ticked, that stop the run. */
  maxDoneSignals: number;
  /** 0 is no limit. */
  maxTestLoops: number;
  retryFor: number;
  onLimit: "ask" | "wait" | "exit";
}
