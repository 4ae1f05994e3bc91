// A box that keeps changing files makes progress by every other rule, and could so use a whole night.
import type { Outcome } from "./outcome.ts";
import { type Stop, stop } from "./stop.ts";

/** After this many iterations without a tick, a box goes behind the others. */
export const LONGEST_TURN = 8;

/** Whether the box has had its turn, and is now to go behind the other ready ones. */
export function isToBePostponed({ turn, check }: Outcome): boolean {
  if (!turn || turn.isPostponed || !turn.hasOtherReady) return false;
  return turn.iterationsWithoutTick >= LONGEST_TURN && check?.passed !== false;
}

/** The stop for a box that postponing does not help, and that is to be parked. */
export function stopAfterTurn({ turn, check }: Outcome, isLastIteration: boolean): Stop | false {
  if (!turn || turn.iterationsWithoutTick < LONGEST_TURN) return false;
  const { iterationsWithoutTick: iterations, isPostponed, hasOtherReady } = turn;
  const parking = stop("stagnation_detected", `${iterations} iterations in a row ended without a tick.`);
  if (isPostponed) return isLastIteration && parking;
  if (!hasOtherReady || isLastIteration) return false;
  // The other boxes could not be judged on a red check, so this one gets a second turn to make it pass.
  return check?.passed === false && iterations >= 2 * LONGEST_TURN && parking;
}
