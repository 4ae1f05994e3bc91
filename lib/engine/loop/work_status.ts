import type { Finding } from "../../core/loop/finding.ts";
import { composeNotes, type NoteFacts } from "../../core/loop/notes.ts";
import type { Changes, RunStatus, WorkStatus } from "../../core/loop/outcome.ts";
import { type Box, isOpen, tally } from "../../core/tasks/box.ts";
import { selectBoxes } from "../../core/tasks/select_box.ts";
import type { InstalledAgent } from "../../store/agent_choice.ts";
import { maskAll } from "../../system/secrets.ts";
import type { Run } from "../run/run.ts";
import type { Evidence } from "../verifiers/verifier.ts";
import type { AgentStep, PlanState, Work } from "./work.ts";

// How a loop's work stands, as the plan, the verifiers, the rules and the next agent each get to see it.

const boxesOf = ({ workspace }: Work): Box[] => workspace.countedBoxes();

/** The boxes for the next iteration. None where the plan chooses its own work. */
export function nextBoxes({ box, policy, workspace, history }: Work): Box[] {
  if (box || !policy.byBox) return box ? [box] : [];
  return selectBoxes(workspace.boxesAsPlanned(), history.isParked, policy.unit).slice(0, policy.itemsPerIteration || 1);
}

/** Of the `given` boxes as they are now, the first that is still open, or else the first. */
export function focusAfter({ workspace, policy }: Work, given: Box[]): Box | undefined {
  if (!policy.byBox) return undefined;
  const now = given.flatMap(({ key }) => workspace.boxes.find((box) => box.key === key) ?? []);
  return now.find(isOpen) ?? now[0];
}

export function planState(work: Work, iteration: number, given = nextBoxes(work)): PlanState {
  const { workspace, workspace: { check, checkPassed }, history } = work;
  const hasUncommittedChanges = workspace.uncommitted().leftovers.length > 0;
  return { iteration, boxes: boxesOf(work), given, history, check, checkPassed, hasUncommittedChanges };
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

/** A step's whole prompt, with ralph's notes in their place. */
export function promptFor(
  work: Work,
  step: AgentStep,
  findings: Finding[],
  steering: string[],
  last?: NoteFacts["last"],
): string {
  // The user may steer with a token that the agent has asked for, so their words alone stay as they are.
  const notes = composeNotes({
    ...maskAll({ status: workStatus(work, findings), last }),
    steering,
    ...work.workspace.uncommitted(),
  });
  return `${[(step.prompt.trimEnd() + notes).trimEnd(), step.closing ?? []].flat().join("\n\n")}\n`;
}
