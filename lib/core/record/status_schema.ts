import * as z from "zod/mini";
import { CIRCUIT_STATES } from "../loop/circuit.ts";
import { END_STATUSES } from "../loop/stop.ts";
import { allowanceSchema } from "./allowances.ts";
import { JOB_STATES, WAIT_REASONS } from "./run_event.ts";

const maybeText = z.nullable(z.string());
const maybeNumber = z.nullable(z.number());

const jobSchema = z.object({
  id: z.string(),
  title: z.string(),
  state: z.enum(JOB_STATES),
  branch: maybeText,
  iterations: z.number(),
  context_tokens: maybeNumber,
  cost_usd: maybeNumber,
  last_action: z.string(),
});

/** What the monitor needs beyond the public keys. Times are Unix milliseconds. */
const liveSchema = z.object({
  run_id: z.string(),
  title: z.string(),
  task_title: z.optional(z.string()),
  /** Tells the recorded process from a later one with the same pid. */
  process_start: z.string(),
  started_at: z.number(),
  ended_at: maybeNumber,
  /** Iterations begun in this run. */
  iterations: z.number(),
  max_iterations: z.number(),
  max_cost: maybeNumber,
  task_file: maybeText,
  optional_sections: z.optional(z.boolean()),
  by_box: z.optional(z.boolean()),
  next_box: maybeText,
  /** The ids of the parked boxes. */
  parked: z.optional(z.array(z.string())),
  check: maybeText,
  last_check: z.nullable(z.object({ passed: z.boolean(), at: z.number() })),
  context: z.nullable(z.object({ estimated: z.boolean(), warn_at: z.number(), rotate_at: z.number() })),
  /** The context size at the end of each recent iteration. */
  context_history: z.array(z.number()),
  allowances: z._default(z.array(allowanceSchema), []),
  waiting: z.nullable(z.object({ reason: z.enum(WAIT_REASONS), until: z.number() })),
  pause_requested: z.boolean(),
  last_line: maybeText,
});

export const statusSchema = z.object({
  timestamp: z.string(),
  loop_count: z.number(),
  calls_made_this_hour: z.number(),
  max_calls_per_hour: z.number(),
  last_action: z.string(),
  status: z.enum(["not_started", "running", "crashed", ...END_STATUSES]),
  exit_reason: maybeText,
  waiting_until: z._default(maybeText, null),
  pr_url: z._default(maybeText, null),
  next_reset: maybeText,
  tasks: z.object({ done: z.number(), open: z.number(), total: z.number(), parked: z._default(z.number(), 0) }),
  questions: z._default(z.array(z.object({ id: z.string(), text: z.string() })), []),
  agent: maybeText,
  model: maybeText,
  context_tokens: maybeNumber,
  cost_usd: maybeNumber,
  cost_estimated: z._default(z.boolean(), false),
  cost_incomplete: z._default(z.boolean(), false),
  circuit: z.enum(CIRCUIT_STATES),
  pid: maybeNumber,
  jobs: z.array(jobSchema),
  live: z.nullable(liveSchema),
});

export type Status = z.infer<typeof statusSchema>;
export type LiveStatus = z.infer<typeof liveSchema>;
export type JobStatus = z.infer<typeof jobSchema>;
