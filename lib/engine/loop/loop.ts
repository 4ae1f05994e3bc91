import { freshCounters, type LoopCounters } from "../../core/loop/counters.ts";
import { decide, decideAfterParking, decideAtStart } from "../../core/loop/decide.ts";
import { blocking, type Finding } from "../../core/loop/finding.ts";
import { usesIteration } from "../../core/loop/outcome.ts";
import { tooManyParked } from "../../core/loop/parking.ts";
import { isDone, type Stop, stop } from "../../core/loop/stop.ts";
import { isOpen, keysOf } from "../../core/tasks/box.ts";
import { StoppedError, throwIfStopped } from "../../system/deadline.ts";
import { type Run, showBoxes } from "../run/run.ts";
import { noteBaseline } from "../run/run_check.ts";
import { type Attempt, attempt, passGate } from "./attempt.ts";
import { endWithOpenBoxes, recordAttempt } from "./box_outcome.ts";
import { checkWork } from "./check_work.ts";
import { apply } from "./effects.ts";
import { examine, tryOwnChecks } from "./examine.ts";
import { lineupFor } from "./lineup.ts";
import { initialCircuit, recordIteration } from "./loop_record.ts";
import { nameUntestedCode } from "./untested.ts";
import { emitterOf, type Work } from "./work.ts";
import {
  asTheyStand,
  focusAfter,
  nextBoxes,
  planState,
  runStatus,
  standingProgress,
  tenureAfter,
  workStatus,
} from "./work_status.ts";

/** What one iteration hands to the next. */
interface LoopState {
  counters: LoopCounters;
  last?: Attempt;
}

/** Select, ask the plan, observe, examine, decide, apply. `standing` are the findings from before. */
async function iterate(run: Run, loop: Work, state: LoopState, standing: Finding[]): Promise<Stop | undefined> {
  const { counters: before, last } = state;
  const given = nextBoxes(loop).slice(0, before.singly ? 1 : undefined);
  const work = given[0] && loop.jobFor ? { ...loop, job: loop.jobFor(given[0]) } : loop;
  const { workspace, policy } = work;
  const emit = emitterOf(run, work);
  await tryOwnChecks(run, work, given);
  if (given.some(({ final }) => final)) await nameUntestedCode(run, () => workspace);
  const answered = given.filter((box) => workspace.record.of(box).hasNewAnswer);
  if (answered.length > 0) emit({ type: "answers_heard", keys: keysOf(answered) });
  const step = await work.plan(planState(work, before.iterations + 1, given));
  if (step.kind === "halt") return run.gate.closed ?? stop("script_halted", step.reason);
  // The plan may have taken long, and launched agents of its own.
  const closed = await passGate(run, work, lineupFor(run, given[0]));
  if (closed) return closed;

  const wereOpen = workspace.boxes.filter(isOpen);
  const shown = given[0] ?? (policy.byBox ? undefined : workspace.countedBoxes().find(isOpen));
  const changes = await attempt(run, work, step, { given, shown, findings: standing, last });
  await work.afterAgent?.(changes);
  const findings = await examine(run, work, changes);

  const progress = standingProgress(work, changes, wereOpen);
  const status = { ...workStatus(work, findings), ...runStatus(run, changes.agent, given[0]) };
  const tenure = tenureAfter(run, work, given, changes.agent, findings);
  const outcome = { ...changes, ...progress, ...status, ...focusAfter(work, given, progress.ticked), tenure };
  const [counters, decision] = decide(before, outcome, policy);
  const isFinished = decision.next === "stop" && isDone(decision.stop);
  recordAttempt(work, outcome, isFinished ? undefined : asTheyStand(work, given).find(isOpen), emit);
  const end = await apply(run, work, outcome, decision);

  recordIteration(run, work, outcome, before.circuit, counters);
  state.counters = counters;
  // Another box's hand-over would mislead.
  if (decision.parked || decision.effects.includes("postpone")) state.last = undefined;
  else if (usesIteration(changes)) state.last = changes;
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
  const findings = await examine(run, work);
  const status = workStatus(work, findings);
  const over = decideAtStart(status, state.counters, policy);
  if (over) return over;
  await run.requests.poll();
  const isOver = (): boolean => hasNothingReady(work, findings);
  if (isOver()) return await endWithOpenBoxes(run, work, isOver, state.counters.parked);
  const gaveUp = policy.byBox ? tooManyParked(workspace.record.state.parkedInARow) : undefined;
  const parked = gaveUp ?? decideAfterParking(status, state.counters, policy);
  if (parked) return parked;

  const lineup = lineupFor(run, nextBoxes(work).at(0));
  const waits = run.gate.isHeld(lineup);
  const closed = await run.gate.wait(emitterOf(run, work), lineup);
  // After a wait, or the user's change to the plan, all has to be looked at again.
  const isStale = waits || workStatus(work, findings).boxes.open !== status.boxes.open;
  return closed || isStale ? closed : await iterate(run, work, state, findings);
}

async function loopUntilStop(run: Run, work: Work): Promise<Stop> {
  const { workspace, workspace: { check }, place } = work;
  const state: LoopState = { counters: freshCounters(initialCircuit(run, work)) };
  await workspace.look();
  if (work.policy.runsCheck && check !== undefined) {
    showBoxes(run);
    const refused = noteBaseline(run, await checkWork(run, work, check), place.breaker);
    if (refused) return refused;
  }
  while (true) {
    await workspace.look();
    showBoxes(run);
    const end = await advance(run, work, state);
    throwIfStopped(run.signal);
    if (end) return end;
  }
}

/** The one loop. An interrupt, a spent budget or a change of branch is thrown from wherever it is met, and ends here. */
export async function runLoop(run: Run, work: Work): Promise<Stop> {
  try {
    return await loopUntilStop(run, work);
  } catch (error) {
    if (error instanceof StoppedError) return error.stop;
    throw error;
  } finally {
    showBoxes(run);
  }
}
