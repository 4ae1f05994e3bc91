import type { Finding } from "../../core/loop/finding.ts";
import { composeNotes, type NoteFacts } from "../../core/loop/notes.ts";
import type { Changes, RunStatus, WorkStatus } from "../../core/loop/outcome.ts";
import { type Box, tally } from "../../core/tasks/box.ts";
import { selectBox } from "../../core/tasks/select_box.ts";
import type { InstalledAgent } from "../../store/agent_choice.ts";
import { maskAll } from "../../system/secrets.ts";
import type { Run } from "../run/run.ts";
import type { Evidence } from "../verifiers/verifier.ts";
import type { PlanState, Work } from "./work.ts";

// How a loop's work stands, as the plan, the verifiers, the rules and the next agent each get to see it.

export const boxesOf = ({ workspace, only }: Work): Box[] =>
  workspace.countedBoxes().filter(({ key }) => only === undefined || key === only);

export function planState(work: Work, iteration: number, focus = selectBox(boxesOf(work))): PlanState {
  const { workspace, workspace: { check } } = work;
  return {
    iteration,
    boxes: boxesOf(work),
    focus,
    check,
    hasUncommittedChanges: workspace.uncommitted().leftovers.length > 0,
  };
}

export function evidenceOf(run: Run, work: Work, changes?: Changes): Evidence {
  const { workspace, policy, job } = work;
  return { run, workspace, policy, emit: run.events.emitter(job), boxes: () => boxesOf(work), changes };
}

export function workStatus(work: Work, findings: Finding[]): WorkStatus {
  const { workspace: { tampering, check, lastCheck }, policy } = work;
  return {
    boxes: tally(boxesOf(work)),
    onlyDiary: tampering.onlyDiary && policy.claimsToFinish > 0,
    findings,
    hasCheck: policy.runsCheck && check !== undefined,
    check: lastCheck,
  };
}

/** `agent` is the one that has just been at work. */
export function runStatus(run: Run, { workspace: { branchChanged } }: Work, agent?: InstalledAgent): RunStatus {
  const now = Date.now();
  const [overBudget, hasFallback] = [run.budget.exceeded(now), run.pool.hasOtherThan(agent, now)];
  return { branchChanged, interrupt: run.signal.reason, overBudget, hasFallback, now, jitter: Math.random() };
}

/** ralph's notes for the next prompt. */
export function notesFor(work: Work, findings: Finding[], steering: string[], last?: NoteFacts["last"]): string {
  // The user may steer with a token that the agent has asked for, so their words alone stay as they are.
  return composeNotes({
    ...maskAll({ status: workStatus(work, findings), last }),
    steering,
    ...work.workspace.uncommitted(),
  });
}
