import type { IterationResult } from "../../core/loop/outcome.ts";
import { isDone, type Stop, stop } from "../../core/loop/stop.ts";
import type { RunEvent } from "../../core/record/run_event.ts";
import { readMarkers, summaryOf } from "../../core/stream/claims.ts";
import { formatDuration } from "../../core/text/duration.ts";
import { formatClock } from "../../core/text/format.ts";
import { runLoop } from "../../engine/loop/loop.ts";
import type { Run, RunEnd, RunSpec } from "../../engine/run/run.ts";
import { withRun } from "../../engine/run/with_run.ts";
import { type NamedLoop, readLoops, saveLoop } from "../../store/named/loops.ts";
import { maskAll } from "../../system/secrets.ts";
import { workOf } from "../kind.ts";
import { namedKind } from "./kind.ts";
import { keepingState } from "./state.ts";

/** What the agent says as it ends an iteration. */
export interface HandIn {
  message?: string;
  changedFiles?: string[];
}

/** What the agent hears next: an iteration's instructions, or the end. */
export type Turn = { prompt: string } | RunEnd;

function resultOf(ending: "exited" | "interrupted", { message = "", changedFiles = [] }: HandIn = {}): IterationResult {
  return {
    ending,
    text: maskAll(message),
    summary: summaryOf(maskAll(message)),
    markers: readMarkers(message),
    contextFull: false,
    outputBytes: 0,
    written: changedFiles,
  };
}

/**
 * The ordinary loop, with each iteration done by the agent that calls ralph's tools. When `signal` aborts or the agent
 * stays away, the run ends and lets go of the project, and `loop.inChatSince` stays set so that it can be picked up.
 */
export class ChatLoop {
  /** Resolves once the run has ended and the lock is free. */
  readonly ended: Promise<void>;
  isOver = false;
  private turn = Promise.withResolvers<Turn>();
  private finishIteration?: (result: IterationResult) => void;
  private timedOut = false;
  /** Boxes were dropped while no server watched. The agent has yet to hear of it, and must not lose its one chance. */
  private hasNews = false;

  constructor(spec: RunSpec, readonly loop: NamedLoop, private readonly signal: AbortSignal) {
    this.ended = withRun(spec, { signal }, () => {}, (run) => this.work(run))
      .finally(() => this.isOver = true)
      .then((end) => this.turn.resolve(end), (error) => this.turn.reject(error));
    this.expectTurn();
  }

  /** The turn that is due, or the one that the agent is at. */
  current(): Promise<Turn> {
    return this.turn.promise;
  }

  /** Ends the iteration that the agent is at, if it is at one. */
  handIn(words: HandIn): Promise<Turn> {
    if (!this.hasNews) this.finishIteration?.(resultOf("exited", words));
    this.hasNews = false;
    return this.current();
  }

  private expectTurn(): void {
    this.turn = Promise.withResolvers<Turn>();
    // A run can fail while no call is waiting. The next call hears of it.
    this.turn.promise.catch(() => {});
  }

  private work(run: Run): Promise<Stop> {
    const { loop } = this;
    const { dir } = run.workspace;
    const pickedUp = loop.inChatSince !== undefined;
    for (const other of readLoops(dir)) {
      if (other.inChatSince !== undefined) saveLoop(dir, { ...other, inChatSince: undefined });
    }
    // The iteration that was out when the last server went away is handed in now, under the same number and cap.
    if (pickedUp) loop.iteration = Math.max(loop.inChatSince!, loop.iteration - 1);
    this.hasNews = pickedUp && run.workspace.tampering.dropped.length > 0;
    loop.inChatSince ??= loop.iteration;
    // The cap grew with the boxes that were open when the chat began, and not with those that are left.
    const { settings } = run.spec.config;
    if (pickedUp) settings.maxIterations = loop.maxIterations ?? settings.maxIterations;

    const kind = namedKind(run.spec.project, loop, true);
    const work = workOf(kind, run.workspace, { checkFirst: !pickedUp });
    const cap = work.policy.maxIterations;
    if (cap > 0) work.policy.maxIterations = Math.max(1, cap - (loop.iteration - loop.inChatSince));

    kind.createFiles?.();
    run.events.listeners.add((event) => this.hear(run, event));
    return keepingState(run, loop, async () => {
      const end = await runLoop(run, {
        ...work,
        worker: () => ({ ...run.spec.worker, run: (prompt) => this.handOut(run, prompt) }),
      });
      if (isDone(end) || !(this.signal.aborted || this.timedOut)) loop.inChatSince = undefined;
      return end;
    });
  }

  private hear(run: Run, event: RunEvent): void {
    // An idle chat would never end its iteration, and a tool call cannot wait for an hour.
    if (event.type === "pause_requested") run.abort(stop("paused"));
    if (event.type === "waiting") {
      const detail = `the hourly limit on calls is reached, until ${formatClock(event.until)}.`;
      run.gate.close(stop("paused", detail, { headline: "Paused" }));
    }
  }

  private handOut(run: Run, prompt: string): Promise<IterationResult> {
    if (run.signal.aborted) return Promise.resolve(resultOf("interrupted"));
    const { timeout } = run.spec.config.settings;
    return new Promise((resolve) => {
      const timer = setTimeout(() => {
        this.timedOut = true;
        run.abort(stop("paused", `no word from the agent for ${formatDuration(timeout)}.`, { headline: "Paused" }));
      }, timeout);
      const interrupt = (): void => this.finishIteration?.(resultOf("interrupted"));
      run.signal.addEventListener("abort", interrupt);
      this.finishIteration = (result) => {
        clearTimeout(timer);
        run.signal.removeEventListener("abort", interrupt);
        this.finishIteration = undefined;
        this.expectTurn();
        resolve(result);
      };
      this.turn.resolve({ prompt });
    });
  }
}
