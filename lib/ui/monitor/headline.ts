import { basename } from "node:path";
import { agentWords, WAIT_NAMES } from "../../core/record/log_line.ts";
import { isActive, type Status } from "../../core/record/status.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { crashAdvice } from "../crash.ts";
import { wholeSeconds } from "../progress_line.ts";
import { queueSummary } from "../queue/wording.ts";
import { gap, type Line, type Span, spread, type Tone } from "./line.ts";
import type { Snapshot } from "./snapshot.ts";

const TONES: Record<Status["status"], Tone> = {
  not_started: "dim",
  running: "cyan",
  paused: "yellow",
  completed: "green",
  halted: "red",
  stopped: "yellow",
  error: "red",
  crashed: "red",
};

function badge({ status: { status, live }, queue }: Snapshot): Span {
  // Between two runs of a queue, the last one's verdict is not how things stand.
  if (queue && live?.ended_at !== null) return [` QUEUE ${queue.status.toUpperCase()} `, "cyan", "inverse", "bold"];
  const waiting = live?.waiting?.reason === "answer" ? WAIT_NAMES.answer : "waiting";
  const state = status === "paused" && live?.waiting ? waiting : status.replace("_", " ");
  return [` ${state.toUpperCase()} `, TONES[status], "inverse", "bold"];
}

function progress({ status, now }: Snapshot): Line {
  const { live, timestamp } = status;
  if (!live) return [];
  // A crashed loop's clock stops at its last sign of life.
  const end = live.ended_at ?? (isActive(status) ? now : Date.parse(timestamp) || live.started_at);
  // Iterations are numbered across runs, as in the logs, and the cap counts this run's.
  const number = Math.max(status.loop_count, live.iterations);
  const last = number - live.iterations + live.max_iterations;
  const cap = live.max_iterations > 0 && status.jobs.length === 0 ? ` of ${last}` : "";
  const elapsed = wholeSeconds(end - live.started_at);
  return [[`iteration ${number}`], [`${cap} · `, "dim"], [elapsed, "bold"]];
}

/** What the loop is doing, or why it is not. */
function news({ status, queue, now, crashed, problem }: Snapshot): Span {
  const { live, pid, last_action } = status;
  if (problem) return [oneLine(problem, 500), "red"];
  if (queue && !isActive(status)) {
    return [`Queue: ${queueSummary(queue)}`, queue.status === "running" ? "cyan" : "bold"];
  }
  if (!live) return ["No run yet. Start one with `ralph`.", "dim"];
  if (status.status === "crashed") return [oneLine(`The loop (pid ${pid}) is gone. ${crashAdvice(crashed)}`), "red"];
  if (live.last_line) return [oneLine(live.last_line, 500), TONES[status.status]];
  if (live.waiting?.reason === "answer") {
    return ["A usage limit is reached. In the loop's pane, type 1 to wait or 2 to exit.", "yellow"];
  }
  if (live.waiting) {
    return [`${wholeSeconds(live.waiting.until - now)} left to wait: ${WAIT_NAMES[live.waiting.reason]}`, "yellow"];
  }
  if (live.pause_requested) return ["Pausing after this iteration.", "yellow"];
  if (last_action === "checking") return [`Running the check: ${oneLine(live.check ?? "")}`, "cyan"];
  return [oneLine(`Agent: ${agentWords(status.agent ?? "")}${status.model ? `, model: ${status.model}` : ""}`), "dim"];
}

export function headline(snapshot: Snapshot, cells: number): Line[] {
  const { status, dir } = snapshot;
  const names: Line = [[oneLine(status.live?.task_title ?? status.live?.title ?? "ralph"), "bold"], [
    ` in ${oneLine(basename(dir))}`,
    "dim",
  ]];
  return [spread([badge(snapshot), gap(1), ...names], progress(snapshot), cells), [news(snapshot)]];
}
