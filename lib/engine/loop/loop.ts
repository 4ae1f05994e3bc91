import { decide, type Decision } from "../../core/loop/decide.ts";
import { type Stop, stop } from "../../core/loop/stop.ts";
import type { Run } from "../run/run.ts";
import { LoopSteps } from "./loop_steps.ts";
import type { Work } from "./plan.ts";
import { planState } from "./work_status.ts";

/** The one loop: gate, ask the plan, run, observe, decide, save. */
export async function runLoop(run: Run, work: Work): Promise<Stop> {
  const steps = new LoopSteps(run, work);
  const { plan, policy, workspace } = work;
  const { emit } = steps;

  let counters = steps.initialCounters();
  const over = await steps.stopBeforeIteration(counters);
  if (over) return over;

  while (true) {
    await run.requests.poll();
    const closed = await run.gate.wait(emit) ?? await steps.stopBeforeIteration(counters);
    if (closed) return closed;

    const step = await plan.next(planState(work, counters.iterations + 1));
    if (step.kind === "halt") return run.signal.reason ?? run.gate.closed ?? stop("script_halted", step.reason);
    // The plan may have taken long, and launched agents of its own.
    const closedSince = await run.gate.pass(emit);
    if (closedSince) return closedSince;

    const installed = run.pool.current(run.clock.now());
    const outcome = await steps.attempt(step, installed);
    let decision: Decision;
    [counters, decision] = decide(counters, outcome, policy);
    steps.save(counters, outcome);

    if (decision.next === "stop") return decision.stop;
    if (decision.next === "ask") {
      workspace.save();
      const until = run.pool.freeAt(run.clock.now());
      if (!await run.askToWait(decision.otherwise.detail, until, run.signal)) {
        return run.signal.reason ?? decision.otherwise;
      }
    } else {
      if (decision.switchAgent) steps.switchAgent(installed);
      run.gate.backOff(decision.waitMs);
    }
  }
}
