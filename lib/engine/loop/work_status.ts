import type { Finding } from "../../core/loop/finding.ts";
import { composeNotes, type NoteFacts } from "../../core/loop/notes.ts";
import type { Changes, Outcome, RunStatus, WorkStatus } from "../../core/loop/outcome.ts";
import { type Box, isOpen, tally } from "../../core/tasks/box.ts";
import { partsOf, selectBoxes } from "../../core/tasks/select_box.ts";
import { oneLine } from "../../core/text/plain_text.ts";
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
  const { broken } = workspace.work;
  const breaker = workspace.boxes.find(({ key }) => key === broken?.by);
  if (breaker && isOpen(breaker) && !history.isParked(breaker)) return [breaker];
  return selectBoxes(workspace.boxesAsPlanned(), history.isParked, policy.unit).slice(0, policy.itemsPerIteration || 1);
}

export function withParts({ workspace: { spec, boxes } }: Work, given: Box[]): Box[] {
  const partsOfGiven = (box: Box): Box[] => partsOf(box, boxes, boxes.findIndex(({ key }) => key === box.key));
  return spec.job?.boxes ?? given.flatMap((box) => [box, ...partsOfGiven(box)]);
}

/** A tick that did not stand is no progress. */
export function standingProgress({ workspace }: Work, changes: Changes): Pick<Changes, "ticked" | "progress"> {
  const ticked = Math.max(0, changes.ticked + workspace.work.balance);
  return { ticked, progress: ticked > 0 || changes.advanced === true };
}

/** Of the `given` boxes as they are now, the first that is still open, or else the first. */
export function focusAfter(
  { workspace, policy, history }: Work,
  given: Box[],
): Pick<Outcome, "focus" | "wasParked" | "isBatch"> {
  const now = policy.byBox ? given.flatMap(({ key }) => workspace.boxes.find((box) => box.key === key) ?? []) : [];
  const focus = now.find(isOpen) ?? now.at(0);
  return { focus, wasParked: focus && history.of(focus).wasParked, isBatch: now.filter(isOpen).length > 1 };
}

export function planState(work: Work, iteration: number, given = nextBoxes(work)): PlanState {
  const { workspace, workspace: { check, checkPassed }, history } = work;
  const hasUncommittedChanges = workspace.uncommitted().leftovers.length > 0;
  const isHeld = Boolean(workspace.work.broken?.held.length);
  return { iteration, boxes: boxesOf(work), given, history, check, checkPassed, isHeld, hasUncommittedChanges };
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
    proofs: work.history.proofsOf(boxesOf(work), lastCheck?.passed === true),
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
  const { writable } = work.workspace.spec;
  const limits = writable ? `\n\nYou work in a sandbox, and can write only to ${oneLine(writable, 400)}.` : "";
  return `${[(step.prompt.trimEnd() + limits + notes).trimEnd(), step.closing ?? []].flat().join("\n\n")}\n`;
}
