// A box that one agent cannot do goes to the next one. Only that box does.
import type { Outcome } from "./outcome.ts";
import { LONGEST_TURN } from "./postponing.ts";
import type { Stop } from "./stop.ts";

const MOST_FAILED_TICKS = 2;

/** Why the box is to go to the next agent, if it is. `parking` is what it would otherwise be parked with. */
export function reasonToEscalate({ tenure, ticked }: Outcome, parking: Stop | undefined): string | undefined {
  if (!tenure?.hasNextAgent) return undefined;
  // What an agent asks of a person, no other model has.
  if (parking) return parking.reason === "needs_person" ? undefined : parking.detail;
  if (tenure.failedTicks >= MOST_FAILED_TICKS) return "its tick has twice failed to stand.";
  const hasHadItsTurn = ticked === 0 && tenure.iterationsWithoutTick >= LONGEST_TURN;
  return hasHadItsTurn ? `${tenure.iterationsWithoutTick} iterations in a row ended without a tick.` : undefined;
}
