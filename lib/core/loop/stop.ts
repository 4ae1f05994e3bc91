export const END_STATUSES = ["completed", "paused", "halted", "stopped", "error"] as const;

interface Meaning {
  exitCode: number;
  status: typeof END_STATUSES[number];
  headline: string;
  /** What the user should do next. */
  advice: string;
}

const meaning = (exitCode: number, status: Meaning["status"], headline: string, advice = ""): Meaning => ({
  exitCode,
  status,
  headline,
  advice,
});

const RUN_AGAIN = "Run the same command again to carry on.";
const REVIEW = "Review the changes.";

/** Every way for a run to end. The keys are the `exit_reason` of the status. */
export const STOPS = {
  plan_complete: meaning(0, "completed", "Done", REVIEW),
  project_complete: meaning(0, "completed", "Done", REVIEW),
  test_saturation: meaning(
    1,
    "halted",
    "Only tests are being run",
    "Add work to the plan, or name a check with --check.",
  ),
  script_halted: meaning(0, "halted", "Halted by the script"),
  review: meaning(0, "paused", "Waiting for your review", `Read the task file. ${RUN_AGAIN}`),
  paused: meaning(0, "paused", "Paused on request", RUN_AGAIN),
  iteration_done: meaning(0, "stopped", "One iteration ran", `Look at what it did. ${RUN_AGAIN}`),
  iteration_failed: meaning(1, "stopped", "The iteration failed", "See `ralph logs --errors`."),
  max_iterations: meaning(1, "stopped", "Out of iterations", "Run it again, or raise the cap with -n."),
  budget: meaning(1, "stopped", "Out of budget", "Run it again, or raise --max-cost or --max-time."),
  api_5hour_limit: meaning(
    1,
    "stopped",
    "Usage limit reached",
    "Run it again after the reset. With --on-limit wait, ralph waits by itself.",
  ),
  interrupted: meaning(130, "stopped", "Interrupted", RUN_AGAIN),
  completion_signals: meaning(
    1,
    "halted",
    "The agent keeps claiming to be done",
    "Look at the open boxes: tick those that are done, and make the others clearer.",
  ),
  criteria_dropped: meaning(
    1,
    "halted",
    "Boxes were dropped",
    "Put them back, or run `ralph task accept` if they may go.",
  ),
  tests_weakened: meaning(
    1,
    "halted",
    "Tests were weakened",
    "Restore them, or run `ralph task accept` if that is fine.",
  ),
  branch_changed: meaning(1, "halted", "The branch changed", "Switch to the branch that you want, and run it again."),
  needs_person: meaning(1, "halted", "The agent needs you", `Give it what it needs. ${RUN_AGAIN}`),
  gutter: meaning(1, "halted", "The agent is stuck", "See `ralph logs --errors`, add a guardrail, and run it again."),
  stagnation_detected: meaning(
    1,
    "halted",
    "No progress",
    "See in `ralph logs` what the agent tried, and make the task clearer.",
  ),
  check_timed_out: meaning(
    1,
    "halted",
    "The check takes too long",
    "Raise --check-timeout, or fix the test that hangs, and run it again.",
  ),
  push_held: meaning(1, "halted", "The push is held", RUN_AGAIN),
  no_tasks: meaning(
    1,
    "halted",
    "No work was found",
    "Say what to look for with --context, or write the boxes yourself.",
  ),
  jobs_failed: meaning(1, "halted", "Some jobs did not finish", "See the logs of those jobs, and run it again."),
  api_unavailable: meaning(1, "error", "The agent's service stayed unavailable", RUN_AGAIN),
  agent_error: meaning(1, "error", "The agent cannot work", "Mend that, and run it again."),
  error: meaning(1, "error", "ralph could not go on", "Mend that, and run it again."),
} satisfies Record<string, Meaning>;

export type StopReason = keyof typeof STOPS;

export interface Stop extends Meaning {
  reason: StopReason;
  detail: string;
}

export function stop(reason: StopReason, detail = "", overrides: Partial<Meaning> = {}): Stop {
  return { ...STOPS[reason], ...overrides, reason, detail };
}

export const isDone = ({ status }: Stop): boolean => status === "completed";

/** The last line of a run. */
export const stopLine = ({ headline, detail }: Pick<Stop, "headline" | "detail">): string =>
  detail ? `${headline}: ${detail}` : `${headline}.`;
