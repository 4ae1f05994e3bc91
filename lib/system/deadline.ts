import { type Stop, stopLine } from "../core/loop/stop.ts";
import { SECOND } from "../core/text/duration.ts";
import { UserError } from "../core/user_error.ts";
import { onAwakeTime } from "./clock.ts";

// Every program has a timeout of its own. Once ralph is to stop, each also has only a short grace: that is enough for
// the git commands which save the state of the work, and ends those that hang.

const GRACE = 3 * SECOND;

/** The grace of what hands the work over at the end: a push, a pull request, a notification. */
export const CLOSING_GRACE = 15 * SECOND;

/** Cancels whatever is under way, because ralph is to stop. The loop catches it. */
export class StoppedError extends UserError {
  constructor(readonly stop: Stop) {
    super(stopLine(stop), stop.exitCode);
  }
}

/** `signal` aborts with a Stop. */
export function throwIfStopped(signal: AbortSignal): void {
  if (signal.aborted) throw new StoppedError(signal.reason);
}

let interruption: AbortSignal | undefined;
let runLimit: (() => Stop | undefined) | undefined;

/** `signal` aborts with a Stop, and holds for the rest of the process. */
export function stopProgramsOn(signal: AbortSignal): void {
  interruption = signal;
}

/** `due` says when the present run is over. It replaces that of an earlier one. */
export function stopProgramsWhen(due: (() => Stop | undefined) | undefined): void {
  runLimit = due;
}

/** Calls `expire` while a program is overdue, with the run's stop if that is why. Returns the way to stop watching. */
export function watchDeadline(timeout: number, expire: (stop?: Stop) => void, grace = GRACE): () => void {
  let elapsed = 0;
  let late = 0;
  return onAwakeTime((ms) => {
    const stop: Stop | undefined = interruption?.reason ?? runLimit?.();
    elapsed += ms;
    if (stop) late += ms;
    if (late >= grace || elapsed >= timeout) expire(stop);
  });
}

/** Resolves to false if `signal` aborts, or if ralph is to stop and the wait is longer than the `grace`. */
export function waitUnlessStopped(ms: number, signal: AbortSignal, grace: number): Promise<boolean> {
  return new Promise((resolve) => {
    const finish = (stop?: Stop): void => {
      stopWatching();
      signal.removeEventListener("abort", onAbort);
      resolve(stop === undefined);
    };
    const onAbort = (): void => finish(signal.reason);
    const stopWatching = watchDeadline(ms, (stop) => finish(ms < grace ? undefined : stop), grace);
    if (signal.aborted) onAbort();
    else signal.addEventListener("abort", onAbort);
  });
}
