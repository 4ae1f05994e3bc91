import { HOUR } from "../text/duration.ts";

export const DEFAULT_CALLS_PER_HOUR = 100;

/** The launches made in the hour that began with the first of them. */
export interface HourlyCalls {
  count: number;
  resetsAt: number;
}

/** The window as it stands now. One that ends over an hour away was made before the clock was set back. */
export function currentCalls(calls: HourlyCalls | undefined, now: number): HourlyCalls {
  if (!calls || calls.resetsAt <= now) return { count: 0, resetsAt: now + HOUR };
  return { count: calls.count, resetsAt: Math.min(calls.resetsAt, now + HOUR) };
}
