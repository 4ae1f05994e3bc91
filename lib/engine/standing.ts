import { type Box, tally } from "../core/box.ts";
import { composeNotes, type NoteFacts } from "../core/notes.ts";
import type { CheckResult, Standing } from "../core/outcome.ts";
import { maskAll } from "../system/secrets.ts";
import type { PlanState, Work } from "./plan.ts";

// How a loop's work stands, as the plan, the rules and the next agent each get to see it.

export const requiredBoxes = ({ plan, workspace }: Work): Box[] =>
  plan.required?.(workspace.binding()) ?? workspace.binding();

export function planState(work: Work, iteration: number): PlanState {
  const { workspace } = work;
  return {
    iteration,
    boxes: requiredBoxes(work),
    check: workspace.check,
    hasUncommittedChanges: workspace.uncommitted().leftovers.length > 0,
  };
}

export function standingOf(work: Work, check?: CheckResult, objection?: string): Standing {
  const { ledger: { dropped, weakened, onlyDiary }, check: command } = work.workspace;
  const hasCheck = work.policy.runsCheck && command !== undefined;
  return {
    boxes: tally(requiredBoxes(work)),
    onlyDiary: onlyDiary && work.policy.claimsToFinish > 0,
    dropped,
    weakened,
    hasCheck,
    check,
    objection,
  };
}

/** ralph's notes for the next prompt. */
export function notesFor(
  work: Work,
  steering: string[],
  last?: NoteFacts["last"],
  found: Partial<Standing> = {},
): string {
  const { workspace, workspace: { remarks, unfinished } } = work;
  const standing = standingOf(work, found.check, found.objection);
  // The user may steer with a token that the agent has asked for, so their words alone stay as they are.
  return composeNotes({ ...maskAll({ standing, last, remarks }), steering, unfinished, ...workspace.uncommitted() });
}
