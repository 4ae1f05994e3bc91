// Tells which moves of HEAD the agent's own git made, by matching git's reflog with the trace of the agent's commands.
import { MINUTE, SECOND } from "../text/duration.ts";
import type { GitCommand } from "./git_trace.ts";

/** One move of HEAD, from one commit to another. */
export interface HeadStep {
  from: string;
  to: string;
  /** As the reflog names it, such as "commit (amend)" or "pull --rebase (pick)". */
  action: string;
  subject: string;
  /** The reflog counts in whole seconds. */
  at: number;
}

/** The command that makes each kind of step. Any other step, such as a pull or a merge, only brings commits in. */
const MADE_BY: Record<string, string> = {
  "commit": "commit",
  "commit (initial)": "commit",
  "commit (amend)": "commit",
  "commit (cherry-pick)": "commit",
  "cherry-pick": "cherry-pick",
  "revert": "revert",
  "am": "am",
  "reset": "reset",
};

export const makesCommits = ({ verb }: GitCommand): boolean => Object.values(MADE_BY).includes(verb);

const squeezed = (text: string): string => text.trim().split("\n")[0].replace(/\s+/g, " ").trim();

const hasSubject = ({ args }: GitCommand, { subject }: HeadStep): boolean =>
  args.some((arg) => squeezed(arg.replace(/^(?:--message=|-[a-z]*?m)/, "")) === squeezed(subject));

/** A command that was killed has no end in the trace. */
const wasRunning = ({ startedAt, endedAt = startedAt + MINUTE }: GitCommand, { at }: HeadStep): boolean =>
  at + SECOND > startedAt && at <= endedAt;

/** The best signs come first, since the user may commit in the same second as the agent. */
const MATCHES: ((command: GitCommand, step: HeadStep) => boolean)[] = [
  (command, step) => hasSubject(command, step) && wasRunning(command, step),
  hasSubject,
  wasRunning,
];

export function agentsSteps(steps: readonly HeadStep[], commands: readonly GitCommand[]): Set<HeadStep> {
  const unused = new Set(commands.filter(({ hasFailed, verb }) => !hasFailed || verb !== "commit"));
  const found = new Set<HeadStep>();
  for (const matches of MATCHES) {
    for (const step of steps.filter((step) => !found.has(step))) {
      const command = unused.values().find((one) => one.verb === MADE_BY[step.action] && matches(one, step));
      if (!command) continue;
      found.add(step);
      // The other commands can each make many commits.
      if (["commit", "reset"].includes(command.verb)) unused.delete(command);
    }
  }
  return found;
}
