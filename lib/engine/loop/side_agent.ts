import { freshCounters } from "../../core/loop/counters.ts";
import { decide, SIDE_RULES } from "../../core/loop/decide.ts";
import type { Stop } from "../../core/loop/stop.ts";
import type { Run } from "../run/run.ts";
import { RECORDED } from "../verifiers/tampering.ts";
import { verify } from "../verifiers/verifier.ts";
import { attempt, passGate } from "./attempt.ts";
import { apply } from "./effects.ts";
import type { AgentStep, Work } from "./work.ts";
import { runStatus, workStatus } from "./work_status.ts";

/** Runs one agent beside a loop, such as a supervisor's, through the same limits and retries. It ends `iteration_done` if all went well. */
export async function runSideAgent(run: Run, loop: Work, role: string, step: AgentStep): Promise<Stop> {
  const work = { ...loop, job: role, policy: { ...loop.policy, once: true, continue: false, pushEvery: 0 } };
  for (let counters = freshCounters();;) {
    const closed = await passGate(run, work);
    if (closed) return closed;
    const findings = await verify(RECORDED, work);
    const changes = await attempt(run, work, step, { given: [], findings });
    const outcome = { ...changes, ...workStatus(work, findings), ...runStatus(run, work, changes.agent) };
    const [after, decision] = decide(counters, outcome, work.policy, SIDE_RULES);
    const end = await apply(run, work, outcome, decision);
    if (end) return end;
    counters = after;
  }
}
