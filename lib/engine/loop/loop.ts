import { freshCounters, type LoopCounters } from "../../core/loop/counters.ts";
import { decide, decideAfterParking, decideAtStart } from "../../core/loop/decide.ts";
import { blocking, type Finding } from "../../core/loop/finding.ts";
import { usesIteration } from "../../core/loop/outcome.ts";
import { isDone, type Stop, stop } from "../../core/loop/stop.ts";
import { isOpen } from "../../core/tasks/box.ts";
import { type Run, showBoxes } from "../run/run.ts";
import { checkInPlace, noteBaseline } from "../run/run_check.ts";
import { tryOwnChecks } from "../verifiers/ticks/own_check.ts";
import { verify } from "../verifiers/verifier.ts";
import { type Attempt, attempt, passGate } from "./attempt.ts";
import { endWithOpenBoxes, recordAttempt } from "./box_outcome.ts";
import { apply } from "./effects.ts";
import { initialCircuit, recordIteration } from "./loop_record.ts";
import type { Work } from "./work.ts";
import {
  evidenceOf,
  focusAfter,
  nextBoxes,
  planState,
  runStatus,
  standingProgress,
  withParts,
  workStatus,
} from "./work_status.ts";

/** What one iteration hands to the next. */
interface LoopState {
  counters: LoopCounters;
  last?: Attempt;
}

/** Select, ask the plan, observe, verify, decide, apply. `standing` are the findings from before. */
async function iterate(run: Run, loop: Work, state: LoopState, standing: Finding[]): Promise<Stop | undefined> {
  const { counters: before, last } = state;
  const given = nextBoxes(loop).slice(0, before.singly ? 1 : undefined);
  const work = given[0] && loop.jobFor ? { ...loop, job: loop.jobFor(given[0]) } : loop;
  work.history.noteBriefed(given);
  await tryOwnChecks(evidenceOf(run, work), withParts(work, given));
  const step = await work.plan(planState(work, before.iterations + 1, given));
  if (step.kind === "halt") return run.signal.reason ?? run.gate.closed ?? stop("script_halted", step.reason);
  // The plan may have taken long, and launched agents of its own.
  const closed = await passGate(run, work);
  if (closed) return closed;

  const shown = given[0] ?? (work.policy.byBox ? undefined : work.workspace.countedBoxes().find(isOpen));
  const changes = await attempt(run, work, step, { given, shown, findings: standing, last });
  const findings = await verify(work.verifiers, evidenceOf(run, work, changes));
  const status = { ...workStatus(work, findings), ...runStatus(run, work, changes.agent) };
  const outcome = { ...changes, ...standingProgress(work, changes), ...status, ...focusAfter(work, given) };
  const [counters, decision] = decide(before, outcome, work.policy);
  recordAttempt(run, work, outcome, decision.next === "stop" && isDone(decision.stop));
  const end = await apply(run, work, outcome, decision);

  recordIteration(run, work, outcome, before.circuit, counters);
  // Another box's hand-over would mislead.
  Object.assign(state, { counters, last: decision.parked ? undefined : usesIteration(changes) ? changes : last });
  return end;
}

/** No agent can fix these while the boxes that they are about stay open. */
const NO_WORK_OF_ITS_OWN = ["check", "task_file", "tick"];

/** Whether boxes are open, and yet there is nothing to give an agent. */
const hasNothingReady = (work: Work, findings: Finding[]): boolean =>
  work.policy.byBox && work.workspace.countedBoxes().some(isOpen) && nextBoxes(work).length === 0 &&
  blocking(findings).every(({ source }) => NO_WORK_OF_ITS_OWN.includes(source));

/** Ends the work if nothing is left of it, waits if no agent may start yet, and else runs one iteration. */
async function advance(run: Run, work: Work, state: LoopState): Promise<Stop | undefined> {
  const { workspace, policy } = work;
  const emit = run.events.emitter(work.job);
  const findings = await verify(work.verifiers, evidenceOf(run, work));
  if (run.signal.aborted) return run.signal.reason;
  if (workspace.branchChanged) return stop("branch_changed", workspace.branchChanged);
  // A tick may have come back, now that the user has fixed the check.
  if (workspace.work.balance > 0) {
    await workspace.own.creditTicks(run.counters.iteration, workspace.snapshot.head, emit);
  }
  const status = workStatus(work, findings);
  const over = decideAtStart(status, state.counters, policy);
  if (over) return over;
  await run.requests.poll();
  const isOver = (): boolean => hasNothingReady(work, findings);
  if (isOver()) return await endWithOpenBoxes(run, work, isOver, state.counters.parked);
  const parked = decideAfterParking(status, state.counters, policy);
  if (parked) return parked;

  const waits = run.gate.isHeld;
  const closed = await run.gate.wait(emit);
  // After a wait, or the user's change to the plan, all has to be looked at again.
  const isStale = waits || workStatus(work, findings).boxes.open !== status.boxes.open;
  return closed || isStale ? closed : await iterate(run, work, state, findings);
}

/** The one loop. */
export async function runLoop(run: Run, work: Work): Promise<Stop> {
  const { workspace } = work;
  const state: LoopState = { counters: freshCounters(initialCircuit(run, work)) };
  await workspace.look();
  if (work.policy.runsCheck && workspace.check !== undefined && !workspace.branchChanged) {
    showBoxes(run);
    const refused = noteBaseline(run, await checkInPlace(run, workspace, run.emit));
    if (refused) return refused;
  }
  while (true) {
    await workspace.look();
    if (workspace === run.workspace && !workspace.branchChanged) showBoxes(run);
    const end = await advance(run, work, state);
    if (end) return end;
  }
}
