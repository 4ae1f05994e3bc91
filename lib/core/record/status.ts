import { DEFAULT_CALLS_PER_HOUR } from "../loop/hourly_calls.ts";
import type { Status } from "./status_schema.ts";

export type { JobStatus, LiveStatus, Status } from "./status_schema.ts";

export function notStarted(timestamp: string): Status {
  return {
    timestamp,
    loop_count: 0,
    calls_made_this_hour: 0,
    max_calls_per_hour: DEFAULT_CALLS_PER_HOUR,
    last_action: "",
    status: "not_started",
    exit_reason: null,
    waiting_until: null,
    pr_url: null,
    next_reset: null,
    tasks: { done: 0, open: 0, total: 0, parked: 0 },
    questions: [],
    agent: null,
    model: null,
    context_tokens: null,
    cost_usd: null,
    cost_estimated: false,
    cost_incomplete: false,
    circuit: "CLOSED",
    pid: null,
    jobs: [],
    live: null,
  };
}

/** Whether a loop is at work or waiting. */
export const isActive = ({ status, live }: Status): boolean => status !== "crashed" && live?.ended_at === null;

/** Last hour's calls no longer count. */
export function withCurrentCalls(status: Status, now: number): Status {
  const isOver = status.next_reset !== null && Date.parse(status.next_reset) <= now;
  return isOver ? { ...status, calls_made_this_hour: 0, next_reset: null } : status;
}
