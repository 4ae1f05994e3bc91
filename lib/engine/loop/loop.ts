import { freshCounters, type LoopCounters } from "../../core/loop/counters.ts";
import { decide, decideAtStart } from "../../core/loop/decide.ts";
import type { Finding } from "../../core/loop/finding.ts";
import { usesIteration } from "../../core/loop/outcome.ts";
import { type Stop, stop } from "../../core/loop/stop.ts";
import { selectBox } from "../../core/tasks/select_box.ts";
import type { Run } from "../run/run.ts";
import { checkInPlace } from "../run/run_check.ts";
import { verify } from "../verifiers/verifier.ts";
import { type Attempt, attempt, passGate } from "./attempt.ts";
import { apply } from "./effects.ts";
import { initialCircuit, recordIteration } from "./loop_record.ts";
import type { Work } from "./work.ts";
import { boxesOf, evidenceOf, planState, runStatus, workStatus } from "./work_status.ts";

/** What one iteration hands to the next. */
interface LoopState {
  counters: LoopCounters;
  last?: Attempt;
}

/** Select, ask the plan, observe, verify, decide, apply. `standing` are the findings from before. */
async function iterate(run: Run, work: Work, state: LoopState, standing: Finding[]): Promise<Stop | undefined> {
  const { counters: before, last } = state;
  const focus = selectBox(boxesOf(work));
  const step = await work.plan(planState(work, before.iterations + 1, focus));
  if (step.kind === "halt") return run.signal.reason ?? run.gate.closed ?? stop("script_halted", step.reason);
  // The plan may have taken long, and launched agents of its own.
  const closed = await passGate(run, work);
  if (closed) return closed;

  const changes = await attempt(run, work, step, { focus, findings: standing, last });
  const findings = await verify(work.verifiers, evidenceOf(run, work, changes));
  const outcome = { ...changes, ...workStatus(work, findings), ...runStatus(run, work, changes.agent) };
  const [counters, decision] = decide(before, outcome, work.policy);
  const end = await apply(run, work, changes, decision);

  recordIteration(run, work, outcome, before.circuit, counters);
  Object.assign(state, { counters, last: usesIteration(changes) ? changes : last });
  return end;
}

/** Ends the work if nothing is left of it, waits if no agent may start yet, and else runs one iteration. */
async function advance(run: Run, work: Work, state: LoopState): Promise<Stop | undefined> {
  const { workspace, policy } = work;
  const emit = run.events.emitter(work.job);
  const findings = await verify(work.verifiers, evidenceOf(run, work));
  if (run.signal.aborted) return run.signal.reason;
  if (workspace.branchChanged) return stop("branch_changed", workspace.branchChanged);
  const over = decideAtStart(workStatus(work, findings), state.counters, policy);
  if (over) return over;

  if (policy.pushEvery > 0) await workspace.pusher.takeBaseline(() => checkInPlace(run, workspace, emit));
  await run.requests.poll();
  const waits = run.gate.isHeld;
  const closed = await run.gate.wait(emit);
  // After a wait, the files have to be looked at again.
  return closed || waits ? closed : await iterate(run, work, state, findings);
}

/** The one loop. */
export async function runLoop(run: Run, whole: Work): Promise<Stop> {
  const { workspace, parts } = whole;
  let state: LoopState = { counters: freshCounters(initialCircuit(run, whole)) };
  while (true) {
    await workspace.look();
    if (workspace === run.workspace && !workspace.branchChanged) run.events.updateBoxes(workspace.countedBoxes());
    const work = parts?.select() ?? whole;
    if ("reason" in work) return work;

    const end = await advance(run, work, state);
    if (!end) continue;
    if (work !== whole) parts!.ended(end);
    if (work === whole || end.scope !== "job") return end;
    state = { counters: freshCounters(undefined, state.counters.earlier + state.counters.iterations) };
  }
}
