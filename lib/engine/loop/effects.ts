import type { Decision, Effect } from "../../core/loop/decide.ts";
import type { Changes, Outcome } from "../../core/loop/outcome.ts";
import type { Stop } from "../../core/loop/stop.ts";
import type { Run } from "../run/run.ts";
import { pushIfDue } from "../run/run_check.ts";
import { subjectOfIteration } from "../verifiers/commit.ts";
import type { Attempt } from "./attempt.ts";
import { parkBox, takeOutIfBroken } from "./box_outcome.ts";
import type { Work } from "./work.ts";

/** Commits the work, where ralph is to, and records the ticks. */
export async function credit(
  run: Run,
  { workspace, policy, job }: Work,
  { iteration, ending, base }: Changes,
): Promise<void> {
  const emit = run.events.emitter(job);
  if (policy.autoCommit && ending !== "interrupted") {
    await workspace.own.commitLeftovers(subjectOfIteration(iteration), run.signal, emit);
  }
  await workspace.own.creditTicks(iteration, base, emit);
}

const EFFECTS: Record<Effect, (run: Run, work: Work, attempt: Attempt & Outcome, decision: Decision) => unknown> = {
  credit,
  async park(run, work, { focus }, { parked }) {
    parkBox(run, focus!, parked!, work.job);
    if (work.history.isParked(focus!)) await takeOutIfBroken(run, work, focus!);
    run.pool.recallReplaced();
    run.sessions.reset("its box was parked");
  },
  push: (run, { workspace, policy, job }) => pushIfDue(run, workspace, policy.pushEvery, run.events.emitter(job)),
  // The next agent must not carry on in the context that this one got stuck in.
  switchAgent({ pool, sessions }, _work, { agent }) {
    pool.suspendUntil(agent!, Infinity);
    sessions.reset("the agent was stuck");
  },
};

/** Carries a decision out. Returns the stop, if it comes to one. */
export async function apply(
  run: Run,
  work: Work,
  attempt: Attempt & Outcome,
  decision: Decision,
): Promise<Stop | undefined> {
  for (const effect of decision.effects) await EFFECTS[effect](run, work, attempt, decision);
  if (decision.next === "stop") return run.signal.reason ?? decision.stop;
  if (decision.next !== "ask") return void run.gate.backOff(decision.waitMs);
  const waits = await run.askToWait?.(decision.otherwise.detail, run.pool.freeAt(Date.now()), run.signal);
  return waits ? undefined : run.signal.reason ?? decision.otherwise;
}
