// How full the windows of subscriptions are, by what their agents report.
import * as z from "zod/mini";
import { MINUTE } from "../text/duration.ts";

/** `used` is the share of the window that is gone, from 0 to 1. Times are Unix milliseconds. */
export interface AllowanceReading {
  agent: string;
  window: string;
  used: number;
  resetsAt?: number;
}

export const allowanceSchema = z.object({
  agent: z.string(),
  window: z.string(),
  used: z.number(),
  resets_at: z.nullable(z.number()),
  /** How far `used` has risen since the run's first reading. Over several resets it may pass 1. */
  used_by_run: z.number(),
});

export type Allowance = z.infer<typeof allowanceSchema>;

/** The same reset is reported a second earlier or later from one request to the next. */
const DRIFT = MINUTE;

export const hasReset = ({ resets_at }: Allowance, now: number): boolean => resets_at !== null && resets_at <= now;

function rise(last: Allowance, { used, resetsAt = 0 }: AllowanceReading): number {
  const isNewPeriod = last.resets_at !== null && resetsAt > last.resets_at + DRIFT;
  return isNewPeriod ? used : used - last.used;
}

/** Keeps one allowance for each window of each agent, in the order in which they were first reported. */
export function withReading(allowances: Allowance[], reading: AllowanceReading): Allowance[] {
  const { agent, window, used, resetsAt = null } = reading;
  const last = allowances.find((known) => known.agent === agent && known.window === window);
  const usedByRun = last ? Number((last.used_by_run + rise(last, reading)).toFixed(6)) : 0;
  const latest = { agent, window, used, resets_at: resetsAt, used_by_run: usedByRun };
  return last ? allowances.map((known) => known === last ? latest : known) : [...allowances, latest];
}

export const percent = (share: number): string => `${Math.max(0, Math.round(share * 100))}%`;

export const windowName = ({ agent, window }: Allowance): string => `${agent}'s ${window.replaceAll("_", "-")} window`;
