import { decide, type Decision } from "../core/decide.ts";
import { type Stop, stop } from "../core/stop.ts";
import { LoopSteps } from "./loop_steps.ts";
import type { Work } from "./plan.ts";
import type { Run } from "./run.ts";
import { planState } from "./standing.ts";

/** The one loop: gate, ask the plan, run, observe, decide, save. */
export async function runLoop(run: Run, work: Work): Promise<Stop> {
  const steps = new LoopSteps(run, work);
  const { plan, policy, workspace } = work;
  const { emit } = steps;

  let memory = steps.recall();
  const over = await steps.lookAround(memory);
  if (over) return over;

  while (true) {
    await run.requests.poll();
    const closed = await run.gate.wait(emit) ?? await steps.lookAround(memory);
    if (closed) return closed;

    const step = await plan.next(planState(work, memory.iterations + 1));
    if (step.kind === "halt") return run.signal.reason ?? run.gate.closed ?? stop("script_halted", step.reason);
    // The plan may have taken long, and launched agents of its own.
    const closedSince = await run.gate.pass(emit);
    if (closedSince) return closedSince;

    const candidate = run.roster.current(run.clock.now());
    const outcome = await steps.attempt(step, candidate);
    let decision: Decision;
    [memory, decision] = decide(memory, outcome, policy);
    steps.save(memory, outcome);

    if (decision.next === "stop") return decision.stop;
    if (decision.next === "ask") {
      workspace.save();
      const until = run.roster.freeAt(run.clock.now());
      if (!await run.askToWait(decision.otherwise.detail, until, run.signal)) {
        return run.signal.reason ?? decision.otherwise;
      }
    } else {
      if (decision.switchAgent) steps.dismiss(candidate);
      run.gate.backOff(decision.waitMs);
    }
  }
}
