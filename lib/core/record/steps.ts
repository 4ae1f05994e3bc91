import { causeOf } from "../checks/failure_lines.ts";
import type { BoxKey } from "../tasks/box.ts";
import type { JournalEntry } from "./run_event.ts";

/** A run of the check, of a box's own check or of a trial. Only a trial may be meant to fail. */
export interface Step {
  kind: "check" | "own_check" | "trial";
  /** What was run, with and without what. */
  what: string;
  /** An earlier release kept neither a trial's command nor any output. */
  command?: string;
  passed: boolean;
  ms: number;
  /** The lines that tell why it failed. */
  output?: string;
  /** It was run again at once, and came out the same. */
  isRepeated?: boolean;
}

/** Adds a step to a list, or to its last one where the step only repeats that. */
export function addStep(steps: Step[], step: Step): void {
  const last = steps.at(-1);
  const isSame = last?.what === step.what && last.command === step.command && last.passed === step.passed;
  if (!isSame || last.isRepeated) steps.push(step);
  else steps[steps.length - 1] = { ...last, ms: last.ms + step.ms, isRepeated: true };
}

export function stepOf(entry: JournalEntry): Step | undefined {
  if (entry.type === "check_finished") {
    const { command, passed, ms, output, flaky } = entry.check;
    const what = flaky ? "the check, on a second run" : "the check";
    return { kind: "check", what, command, passed, ms, output: passed ? undefined : causeOf(output) };
  }
  if (entry.type !== "trial_finished") return undefined;
  const { what, command, passed, ms, output, isOwnCheck } = entry;
  return {
    kind: isOwnCheck ? "own_check" : "trial",
    what: isOwnCheck ? "its own check" : what,
    command,
    passed,
    ms,
    output,
  };
}

/** For each box, the entry of its own check before any agent had worked on it. That run is meant to fail. */
export function firstOwnChecks(journal: readonly JournalEntry[]): Map<BoxKey, JournalEntry> {
  const lastTrials = new Map<string | undefined, JournalEntry>();
  const found = new Map<BoxKey, JournalEntry>();
  for (const entry of journal) {
    if (entry.type === "trial_finished") lastTrials.set(entry.job, entry);
    if (entry.type !== "own_check_tried") continue;
    const trial = lastTrials.get(entry.job);
    if (trial?.type === "trial_finished" && trial.isOwnCheck) found.set(entry.key, trial);
    lastTrials.delete(entry.job);
  }
  return found;
}
