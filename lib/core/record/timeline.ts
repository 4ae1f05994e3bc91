import { WAIT_NAMES } from "./log_line.ts";
import type { JournalEntry } from "./run_event.ts";

/** Times are milliseconds of running, so the hours between two runs take no room. */
export interface Bar {
  kind: "agent" | "check" | "review" | "wait";
  start: number;
  end: number;
  label: string;
  job?: string;
  failed?: boolean;
}

export type Point = [time: number, value: number];

export interface Timeline {
  length: number;
  /** Bars that overlap are in different lanes. */
  lanes: Bar[][];
  runs: { time: number; at: number }[];
  cost: Point[];
  context: Point[];
}

function inLanes(bars: Bar[]): Bar[][] {
  const byJob = Map.groupBy(bars.toSorted((a, b) => a.start - b.start), ({ job }) => job);
  const lanes = [byJob.get(undefined) ?? []];
  for (const [job, own] of byJob) {
    if (job === undefined) continue;
    const free = lanes.slice(1).find((lane) => lane.at(-1)!.end <= own[0].start);
    if (free) free.push(...own);
    else lanes.push(own);
  }
  return lanes.filter((lane) => lane.length > 0);
}

export function timelineOf(journal: readonly JournalEntry[]): Timeline {
  const { runs, cost, context }: Pick<Timeline, "runs" | "cost" | "context"> = { runs: [], cost: [], context: [] };
  const bars: Bar[] = [];
  /** By job, the bar that lasts until its next event. */
  const open = new Map<string | undefined, Bar>();
  let time = 0;
  const entries = journal.filter(({ betweenRuns }) => !betweenRuns);
  for (const [index, entry] of entries.entries()) {
    const { type, job, at } = entry;
    if (type === "run_started") {
      runs.push({ time, at });
      open.clear();
    } else time += Math.max(0, at - (entries[index - 1]?.at ?? at));
    for (const bar of open.values()) bar.end = time;
    if (open.get(job)?.kind === "wait" || type.endsWith("_finished")) open.delete(job);
    const begin = (kind: Bar["kind"], label: string): unknown =>
      open.set(job, bars[bars.push({ kind, start: time, end: time, label, job }) - 1]);
    const ran = (label: string, { ms, passed }: { ms: number; passed: boolean }, failed: boolean): unknown =>
      bars.push({
        kind: "check",
        start: Math.max(0, time - ms),
        end: time,
        label: `${label} ${passed ? "passed" : "failed"}`,
        job,
        failed,
      });
    if (type === "iteration_started") {
      begin("agent", `Iteration ${entry.iteration}${entry.box ? `: ${entry.box}` : ""}`);
    }
    if (type === "review_started") begin("review", "Review");
    if (type === "waiting") begin("wait", `Waiting: ${WAIT_NAMES[entry.reason]}`);
    if (type === "check_finished") ran("The check", entry.check, !entry.check.passed);
    if (type === "trial_finished") ran(`Tried ${entry.what}:`, entry, false);
    if (type === "spent" && entry.usd) cost.push([time, (cost.at(-1)?.[1] ?? 0) + entry.usd]);
    if (type === "iteration_finished" && entry.contextTokens) context.push([time, entry.contextTokens]);
  }
  return { length: Math.max(1, time), lanes: inLanes(bars), runs, cost, context };
}
