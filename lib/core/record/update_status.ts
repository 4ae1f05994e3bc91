import { stopLine } from "../loop/stop.ts";
import { isoTime } from "../text/format.ts";
import { oneLine } from "../text/plain_text.ts";
import { withReading } from "./allowances.ts";
import { WAIT_NAMES } from "./log_line.ts";
import type { Origin, RunEvent } from "./run_event.ts";
import type { JobStatus, LiveStatus, Status } from "./status.ts";

const HISTORY_LENGTH = 120;

/** Adds dollars without the dust of binary fractions. */
export const addCost = (total: number | null, usd: number | undefined): number | null =>
  usd === undefined ? total : Math.round(((total ?? 0) + usd) * 1e8) / 1e8;

function start(status: Status, event: Extract<RunEvent, { type: "run_started" }>, at: number): void {
  status.status = "running";
  status.pid = event.pid;
  status.loop_count = event.lastIteration;
  status.agent = event.agent;
  status.model = event.model ?? null;
  status.max_calls_per_hour = event.maxCalls;
  status.last_action = "starting";
  status.live = {
    run_id: event.runId,
    title: event.title,
    task_title: event.taskTitle,
    process_start: event.processStart,
    started_at: at,
    ended_at: null,
    iterations: 0,
    max_iterations: event.maxIterations,
    max_cost: event.maxCost ?? null,
    task_file: event.taskFile ?? null,
    optional_sections: event.optionalSections,
    by_box: event.byBox ?? false,
    next_box: null,
    check: event.check ?? null,
    last_check: null,
    context: null,
    context_history: [],
    allowances: [],
    waiting: null,
    pause_requested: false,
    last_line: null,
  };
}

function updateJob(jobs: JobStatus[], id: string, event: RunEvent, action: string | undefined): void {
  let job = jobs.find((job) => job.id === id);
  if (event.type === "job") {
    const blank = { id, branch: null, iterations: 0, context_tokens: null, cost_usd: null, last_action: "" };
    if (!job) jobs.push(job = { ...blank, title: oneLine(event.title), state: event.state });
    job.state = event.state;
    job.branch = event.branch ?? job.branch;
    job.last_action = oneLine(event.detail ?? "");
  }
  if (!job) return;
  if (event.type === "iteration_started") job.iterations++;
  if (event.type === "context") job.context_tokens = event.reading.tokens;
  if (event.type === "spent") job.cost_usd = addCost(job.cost_usd, event.usd);
  if (event.type === "activity" && action) job.last_action = action;
}

export function showBoxes(status: Status, event: Extract<RunEvent, { type: "boxes" }>): void {
  const { tally, next = null, parked = [], questions = [] } = event;
  Object.assign(status, { tasks: { ...tally, parked: parked.length }, questions });
  if (status.live) Object.assign(status.live, { next_box: next, parked });
}

function update(status: Status, live: LiveStatus, event: RunEvent, { at, job }: Origin): void {
  switch (event.type) {
    case "boxes":
      if (job) return;
      return showBoxes(status, event);
    case "iteration_started":
      live.iterations++;
      status.loop_count = Math.max(status.loop_count, event.iteration);
      status.model = event.model ?? (event.agent === status.agent ? status.model : null);
      status.agent = event.agent;
      status.status = "running";
      status.last_action = "executing";
      status.context_tokens = 0;
      status.waiting_until = live.waiting = null;
      return;
    case "model":
      status.model = oneLine(event.model);
      return;
    case "context": {
      const { tokens, estimated, warnAt, rotateAt } = event.reading;
      status.context_tokens = tokens;
      live.context = { estimated, warn_at: warnAt, rotate_at: rotateAt };
      return;
    }
    case "spent":
      status.cost_usd = addCost(status.cost_usd, event.usd);
      status.cost_estimated ||= event.estimated === true;
      status.cost_incomplete ||= event.incomplete === true;
      return;
    case "calls":
      status.calls_made_this_hour = event.count;
      status.next_reset = event.count > 0 ? isoTime(event.resetsAt) : null;
      return;
    case "allowance":
      live.allowances = withReading(live.allowances, event);
      return;
    case "waiting":
      status.status = "paused";
      status.last_action = `waiting: ${WAIT_NAMES[event.reason]}`;
      status.waiting_until = isoTime(event.until);
      live.waiting = { reason: event.reason, until: event.until };
      return;
    case "pause_requested":
      live.pause_requested = true;
      return;
    case "check_started":
      status.last_action = "checking";
      return;
    case "check_finished":
      status.last_action = event.check.passed ? "check_passed" : "check_failed";
      live.last_check = { passed: event.check.passed, at };
      return;
    case "iteration_finished":
      if (event.counted) {
        live.context_history = [...live.context_history, status.context_tokens ?? 0].slice(-HISTORY_LENGTH);
      } else {
        live.iterations--;
        if (status.loop_count === event.iteration) status.loop_count--;
      }
      return;
    case "pull_request":
      status.pr_url = event.url;
      return;
    case "circuit":
      if (!job) status.circuit = event.state;
      return;
    case "run_finished":
      status.status = event.stop.status;
      status.exit_reason = event.stop.reason;
      status.waiting_until = null;
      status.last_action = "finished";
      Object.assign(live, { ended_at: at, waiting: null, last_line: oneLine(stopLine(event.stop), 500) });
      return;
  }
}

/** Folds an event into the status, in place: a stream can bring hundreds of thousands. `line` is its log line. */
export function updateStatus(status: Status, event: RunEvent, origin: Origin, line?: string): void {
  if (event.type === "run_started") return start(status, event, origin.at);
  if (event.type === "activity" && line) status.last_action = line;
  if (origin.job) updateJob(status.jobs, origin.job, event, line);
  if (status.live) update(status, status.live, event, origin);
}
