import { freshCounters } from "../../core/loop/counters.ts";
import { decide } from "../../core/loop/decide.ts";
import { SIDE_RULES } from "../../core/loop/rules.ts";
import type { Stop } from "../../core/loop/stop.ts";
import type { Run } from "../run/run.ts";
import { RECORDED } from "../verifiers/tampering.ts";
import { verify } from "../verifiers/verifier.ts";
import { attempt, passGate } from "./attempt.ts";
import { type AgentsOutcome, apply } from "./effects.ts";
import type { AgentStep, Work } from "./work.ts";
import { runStatus, workStatus } from "./work_status.ts";

/**
 * Has one agent work beside a loop, with the loop's own rules for limits and retries. `launch` gives a stop where no
 * agent may start. This ends `iteration_done` if all went well.
 */
export async function launchAside(
  run: Run,
  loop: Work,
  launch: (work: Work) => Promise<AgentsOutcome | Stop>,
): Promise<Stop> {
  const work = { ...loop, policy: { ...loop.policy, once: true, continue: false, pushEvery: 0 } };
  for (let counters = freshCounters();;) {
    const outcome = await launch(work);
    if ("reason" in outcome) return outcome;
    const [after, decision] = decide(counters, outcome, work.policy, SIDE_RULES);
    const end = await apply(run, work, outcome, decision);
    if (end) return end;
    counters = after;
  }
}

/** Runs an agent that a script has asked for, such as a supervisor's. `role` names its events. */
export function runSideAgent(run: Run, loop: Work, role: string, step: AgentStep): Promise<Stop> {
  return launchAside(run, { ...loop, job: role }, async (work) => {
    const closed = await passGate(run, work);
    if (closed) return closed;
    const findings = await verify(RECORDED, work);
    const changes = await attempt(run, work, step, { given: [], findings });
    return { ...changes, ...workStatus(work, findings), ...runStatus(run, changes.agent) };
  });
}
