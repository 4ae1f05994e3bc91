import { type BoxKey, keysOf } from "../tasks/box.ts";
import { WAIT_NAMES } from "./log_line.ts";
import type { EntryOf, JournalEntry } from "./run_event.ts";
import { firstOwnChecks, stepOf } from "./steps.ts";

/** What takes time, and then what happens at a moment. `landing` is a job's wait to land. */
export type BarKind = "agent" | "check" | "failed" | "trial" | "review" | "wait" | "landing";
export type MarkKind = "landed" | "refused" | "parked" | "killed";

/** Times are milliseconds of running, so the hours between two runs take no room. */
export interface Bar {
  kind: BarKind | MarkKind;
  start: number;
  end: number;
  label: string;
  box?: BoxKey;
  /** A job gives up its slot before it is judged and lands, so this may overlap the slot's next job. */
  isAfterSlot?: boolean;
}

export type Point = [time: number, value: number];

export interface Timeline {
  length: number;
  /** What belongs to no job. */
  main: Bar[];
  /** As many as there were agents at once. */
  slots: Bar[][];
  runs: { time: number; at: number }[];
  cost: Point[];
  context: Point[];
}

/** The run's own loop, or a job. */
interface Worker {
  bars: Bar[];
  holdsSlot: boolean;
  box?: BoxKey;
  /** The agent, review or wait that is under way, and the wait to land. */
  current?: Bar;
  landing?: Bar;
}

class TimelineBuilder {
  readonly timeline: Timeline = { length: 0, main: [], slots: [], runs: [], cost: [], context: [] };
  private readonly workers = new Map<string | undefined, Worker>();
  private lastAt?: number;

  constructor(private readonly meantToFail: Set<JournalEntry>) {}

  add(entry: JournalEntry): void {
    const { timeline, workers } = this;
    if (entry.type === "run_started") {
      timeline.runs.push({ time: timeline.length, at: entry.at });
      workers.clear();
    } else timeline.length += Math.max(0, entry.at - (this.lastAt ?? entry.at));
    this.lastAt = entry.at;
    for (const { current, landing } of workers.values()) {
      for (const bar of [current, landing]) if (bar) bar.end = timeline.length;
    }
    if (entry.type !== "job" || entry.state !== "queued" || workers.has(entry.job)) {
      this.draw(entry, this.workerOf(entry));
    }
  }

  private workerOf({ job }: JournalEntry): Worker {
    const { timeline, workers } = this;
    const worker = workers.get(job) ?? { bars: job === undefined ? timeline.main : [], holdsSlot: job === undefined };
    workers.set(job, worker);
    return worker;
  }

  private takeSlot(worker: Worker): void {
    const { slots } = this.timeline;
    const isTaken = (bars: Bar[]): boolean => this.workers.values().some((it) => it.holdsSlot && it.bars === bars);
    worker.bars = slots.find((bars) => !isTaken(bars)) ?? [];
    if (!slots.includes(worker.bars)) slots.push(worker.bars);
    worker.holdsSlot = true;
  }

  private put(worker: Worker, kind: Bar["kind"], label: string, ms = 0): Bar {
    const { length: end, slots, main } = this.timeline;
    // A job that an earlier run has finished lands without ever having had a slot in this one.
    if (worker.bars !== main && !slots.includes(worker.bars)) worker.bars = slots[0] ?? main;
    const bar = { kind, start: Math.max(0, end - ms), end, label, box: worker.box, isAfterSlot: !worker.holdsSlot };
    worker.bars.push(bar);
    return bar;
  }

  private draw(entry: JournalEntry, worker: Worker): void {
    const { cost, context, length: time } = this.timeline;
    const step = stepOf(entry);
    if (worker.current?.kind === "wait" || entry.type.endsWith("_finished")) worker.current = undefined;
    if (step) {
      const isTrial = step.kind === "trial" || this.meantToFail.has(entry);
      const kind = isTrial ? "trial" : step.passed ? "check" : "failed";
      this.put(worker, kind, `${step.what}: ${step.passed ? "passed" : "failed"}`, step.ms);
    }
    switch (entry.type) {
      case "iteration_started":
        if (!worker.holdsSlot) this.takeSlot(worker);
        worker.box = keysOf(entry.given ?? []).at(0);
        worker.current = this.put(worker, "agent", entry.box ?? `Iteration ${entry.iteration}`);
        return;
      case "iteration_finished":
        if (entry.contextTokens) context.push([time, entry.contextTokens]);
        return;
      case "spent":
        if (entry.usd) cost.push([time, (cost.at(-1)?.[1] ?? 0) + entry.usd]);
        return;
      case "review_started":
        worker.current = this.put(worker, "review", "review");
        return;
      case "waiting":
        worker.current = this.put(worker, "wait", WAIT_NAMES[entry.reason]);
        return;
      case "slot_freed":
        worker.holdsSlot = false;
        return;
      case "job":
        return this.followJob(entry, worker);
      case "parked":
        this.put(worker, "parked", `parked: ${entry.text}`);
        return;
      case "judged":
        if (entry.job === undefined) {
          worker.box = undefined;
          return;
        }
        // Release 0.2.0 kept no job's states, so only this tells that its slot is free.
        worker.holdsSlot = false;
        this.put(worker, "landed", "landed");
        return;
      case "killed":
        this.put(worker, "killed", "ralph was killed");
    }
  }

  private followJob({ state, detail }: EntryOf<"job">, worker: Worker): void {
    if (state === "running" && !worker.holdsSlot) this.takeSlot(worker);
    worker.holdsSlot = state === "running";
    if (state !== "merging") worker.landing = undefined;
    else if (detail) this.put(worker, "refused", `could not land: ${detail}`);
    else worker.landing = this.put(worker, "landing", "waiting to land");
  }
}

/** `journal` has its kills. */
export function timelineOf(journal: readonly JournalEntry[]): Timeline {
  const builder = new TimelineBuilder(new Set(firstOwnChecks(journal).values()));
  for (const entry of journal) if (!entry.betweenRuns) builder.add(entry);
  return { ...builder.timeline, length: Math.max(1, builder.timeline.length) };
}
