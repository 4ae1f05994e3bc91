import { setTimeout } from "node:timers/promises";
import { SECOND } from "../core/text/duration.ts";

/** Resolves early, without an error, when `signal` aborts. */
export const sleep = (ms: number, signal?: AbortSignal): Promise<void> =>
  setTimeout(ms, undefined, { signal }).catch(() => {});

export const systemClock = { now: Date.now, sleep };

export type Clock = typeof systemClock;

/** Waits by the wall clock. Timers stand still while a laptop sleeps, so one long timer would overshoot. */
export async function sleepUntil(clock: Clock, until: number, signal: AbortSignal): Promise<void> {
  while (!signal.aborted && clock.now() < until) await clock.sleep(Math.min(SECOND, until - clock.now()), signal);
}

const TICK = 100;
const LONGEST_TICK = 2 * SECOND;

/** Reports passing time in small steps, leaving out time that the machine slept. Returns the way to stop. */
export function onAwakeTime(passed: (ms: number) => void): () => void {
  let last = performance.now();
  const timer = setInterval(() => {
    const now = performance.now();
    const step = Math.min(now - last, LONGEST_TICK);
    last = now;
    passed(step);
  }, TICK);
  return () => clearInterval(timer);
}
