export const END_STATUSES = ["completed", "paused", "halted", "stopped", "error"] as const;

interface Meaning {
  exitCode: number;
  status: typeof END_STATUSES[number];
  headline: string;
  /** What the user should do next. */
  advice: string;
  /** How far it reaches: one job or box, all the work in one folder, or the whole run, since any job would meet it. */
  scope: "job" | "folder" | "run";
}

const meaningFor = (scope: Meaning["scope"]) =>
(
  exitCode: number,
  status: Meaning["status"],
  headline: string,
  advice = "",
): Meaning => ({ exitCode, status, headline, advice, scope });

const [job, folder, run] = [meaningFor("job"), meaningFor("folder"), meaningFor("run")];

const RUN_AGAIN = "To carry on: `ralph resume`.";
const REVIEW = "Review the changes.";

/** Every way for a run to end. The keys are the `exit_reason` of the status. */
// deno-fmt-ignore
export const STOPS = {
  plan_complete: job(0, "completed", "Done", REVIEW),
  project_complete: job(0, "completed", "Done", REVIEW),
  test_saturation: job(1, "halted", "Only tests are being run", "Add work to the plan, or name a check with --check."),
  script_halted: job(0, "halted", "Halted by the script"),
  review: job(0, "paused", "Waiting for your review", `Read the task file. ${RUN_AGAIN}`),
  paused: run(0, "paused", "Paused on request", RUN_AGAIN),
  iteration_done: job(0, "stopped", "One iteration ran", `Look at what it did. ${RUN_AGAIN}`),
  iteration_failed: job(1, "stopped", "The iteration failed", "See `ralph logs --errors`."),
  max_iterations: job(1, "stopped", "Out of iterations", `${RUN_AGAIN} -n raises the cap.`),
  budget: run(1, "stopped", "Out of budget", `${RUN_AGAIN} It gets the whole of --max-cost and --max-time again.`),
  api_5hour_limit: run(1, "stopped", "Usage limit reached", "`ralph resume` after the reset. With --on-limit wait, ralph waits by itself."),
  interrupted: run(130, "stopped", "Interrupted", RUN_AGAIN),
  completion_signals: job(1, "halted", "The agent keeps claiming to be done", "Look at the open boxes: tick those that are done, and make the others clearer."),
  criteria_dropped: folder(1, "halted", "Boxes were dropped", "Put them back, or run `ralph task accept` if they may go."),
  tests_weakened: folder(1, "halted", "Tests were weakened", "Restore them, or run `ralph task accept` if that is fine."),
  branch_changed: folder(1, "halted", "The branch changed", "Switch to the branch that you want, then `ralph resume`."),
  needs_person: job(1, "halted", "The agent needs you", "Give it what it asks for, then `ralph resume`."),
  gutter: job(1, "halted", "The agent is stuck", "See `ralph logs --errors`, add a guardrail, then `ralph resume`."),
  stagnation_detected: job(1, "halted", "No progress", "See in `ralph logs` what the agent tried, and make the task clearer."),
  check_timed_out: job(1, "halted", "The check takes too long", "Raise --check-timeout, or fix the test that hangs, then `ralph resume`."),
  write_refused: job(1, "halted", "The sandbox is in the check's way", "Give that flag to `ralph resume`."),
  check_fails_in_copy: job(1, "halted", "The check fails in a copy", "Give --setup a command that makes what a copy lacks, or work in the checkout."),
  push_held: job(1, "halted", "The push is held", RUN_AGAIN),
  no_tasks: job(1, "halted", "No work was found", "Say what to look for with --context, or write the boxes yourself."),
  jobs_failed: job(1, "halted", "Some jobs did not finish", "See the logs of those jobs, then `ralph resume`."),
  api_unavailable: run(1, "error", "The agent's service stayed unavailable", RUN_AGAIN),
  agent_error: run(1, "error", "The agent cannot work", "Fix that, then `ralph resume`."),
  error: folder(1, "error", "ralph could not go on", "Fix that, then `ralph resume`."),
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

export const endsTheRun = ({ scope }: Stop): boolean => scope === "run";

/** The last line of a run. */
export const stopLine = ({ headline, detail }: Pick<Stop, "headline" | "detail">): string =>
  detail ? `${headline}: ${detail}` : `${headline}.`;
