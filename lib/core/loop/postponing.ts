// A box that keeps changing files makes progress by every other rule, and could so use a whole night.
import type { Outcome } from "./outcome.ts";
import { type Stop, stop } from "./stop.ts";

/** After this many iterations without a tick, a box goes behind the others. */
const LONGEST_TURN = 8;

/** Whether the box goes behind the other ready ones, or else the stop that it is parked with, or neither. */
export function endOfTurn({ turn, check }: Outcome, isLastIteration: boolean): "postpone" | Stop | undefined {
  if (!turn) return undefined;
  const { iterationsWithoutTick: iterations, isPostponed, hasOtherReady } = turn;
  if (iterations < LONGEST_TURN) return undefined;
  const parking = stop("stagnation_detected", `${iterations} iterations in a row ended without a tick.`);
  if (isPostponed) return isLastIteration ? parking : undefined;
  if (!hasOtherReady || isLastIteration) return undefined;
  if (check?.passed !== false) return "postpone";
  // The other boxes could not be judged on a red check, so this one gets a second turn to make it pass.
  return iterations >= 2 * LONGEST_TURN ? parking : undefined;
}
