import { composeNotes, type NoteFacts } from "../../core/loop/notes.ts";
import type { CheckResult, WorkStatus } from "../../core/loop/outcome.ts";
import { type Box, tally } from "../../core/tasks/box.ts";
import { maskAll } from "../../system/secrets.ts";
import type { PlanState, Work } from "./plan.ts";

// How a loop's work stands, as the plan, the rules and the next agent each get to see it.

export const requiredBoxes = ({ plan, workspace }: Work): Box[] =>
  plan.required?.(workspace.countedBoxes()) ?? workspace.countedBoxes();

export function planState(work: Work, iteration: number): PlanState {
  const { workspace } = work;
  return {
    iteration,
    boxes: requiredBoxes(work),
    check: workspace.check,
    hasUncommittedChanges: workspace.uncommitted().leftovers.length > 0,
  };
}

export function workStatus(work: Work, check?: CheckResult, blocker?: string): WorkStatus {
  const { state: { dropped, weakened, onlyDiary }, check: command } = work.workspace;
  const hasCheck = work.policy.runsCheck && command !== undefined;
  return {
    boxes: tally(requiredBoxes(work)),
    onlyDiary: onlyDiary && work.policy.claimsToFinish > 0,
    dropped,
    weakened,
    hasCheck,
    check,
    blocker,
  };
}

/** ralph's notes for the next prompt. */
export function notesFor(
  work: Work,
  steering: string[],
  last?: NoteFacts["last"],
  found: Partial<WorkStatus> = {},
): string {
  const { workspace, workspace: { notesForAgent, unfinished } } = work;
  const status = workStatus(work, found.check, found.blocker);
  // The user may steer with a token that the agent has asked for, so their words alone stay as they are.
  return composeNotes({
    ...maskAll({ status, last, notesForAgent }),
    steering,
    unfinished,
    ...workspace.uncommitted(),
  });
}
