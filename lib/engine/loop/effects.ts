import type { Decision, Effect } from "../../core/loop/decide.ts";
import type { Outcome } from "../../core/loop/outcome.ts";
import type { Stop } from "../../core/loop/stop.ts";
import { namesOfBox } from "../../core/tasks/box.ts";
import { commitSubject } from "../../core/text/format.ts";
import type { InstalledAgent } from "../../store/agent_choice.ts";
import { throwIfStopped } from "../../system/deadline.ts";
import { decideToWait } from "../run/ask_to_wait.ts";
import type { Run } from "../run/run.ts";
import { pushIfDue } from "../run/run_check.ts";
import { parkBox } from "./box_outcome.ts";
import { escalate, lineupFor } from "./lineup.ts";
import { adoptNeededFiles } from "./needed_files.ts";
import { runnerFor } from "./runner.ts";
import { emitterOf, type Work } from "./work.ts";

/** An outcome, with the pool's agent that it came from. */
export interface AgentsOutcome extends Outcome {
  agent?: InstalledAgent;
}

/** Commits what the agents have left, where ralph is to. */
export async function commitWork(run: Run, work: Work, iteration: number): Promise<void> {
  await adoptNeededFiles(run, work);
  if (!work.policy.autoCommit) return;
  const subject = commitSubject(`add the work of iteration ${iteration}`);
  await work.workspace.own.commitLeftovers(iteration, subject, run.signal, emitterOf(run, work));
  throwIfStopped(run.signal);
}

export function setAsideParkedWork(run: Run, work: Work): Promise<void> {
  const checkPasses = async (): Promise<boolean> => (await runnerFor(run, work).check())?.passed !== false;
  return work.place.setAside(checkPasses, emitterOf(run, work));
}

const EFFECTS: Record<Effect, (run: Run, work: Work, outcome: AgentsOutcome, decision: Decision) => unknown> = {
  commit: (run, work, { iteration }) => commitWork(run, work, iteration),
  escalate(run, work, { tenure, agent }, { whyEscalated = "" }) {
    if (tenure && agent) escalate(run, tenure.box, agent, whyEscalated, emitterOf(run, work));
    run.sessions.reset("its box went to another agent");
  },
  async park(run, work, { focus }, { parked }) {
    if (focus && parked) parkBox(run, focus, parked, emitterOf(run, work));
    await setAsideParkedWork(run, work);
    run.sessions.reset("its box was parked");
  },
  postpone(run, work, { focus }) {
    if (!focus) return;
    const iterations = work.workspace.record.of(focus).iterationsWithoutTick;
    emitterOf(run, work)({ type: "postponed", key: focus.key, ...namesOfBox(focus), iterations });
    run.sessions.reset("its box was postponed");
  },
  push: (run, work) => pushIfDue(run, work.workspace, work.policy.pushEvery, emitterOf(run, work)),
  // The next agent must not carry on in the context that this one got stuck in.
  switchAgent({ pool, sessions }, _work, { agent }) {
    if (agent) pool.dismiss(agent);
    sessions.reset("the agent was stuck");
  },
};

/** Carries a decision out. Returns the stop, if it comes to one. */
export async function apply(
  run: Run,
  work: Work,
  outcome: AgentsOutcome,
  decision: Decision,
): Promise<Stop | undefined> {
  for (const effect of decision.effects) await EFFECTS[effect](run, work, outcome, decision);
  if (decision.next === "stop") return decision.stop;
  if (decision.next !== "ask") return void run.gate.backOff(decision.waitMs);
  const { until } = run.pool.hold(Date.now(), lineupFor(run, outcome.tenure?.box));
  const waits = await decideToWait(run, decision.otherwise.detail, until, decision.latestReset);
  return waits ? undefined : decision.otherwise;
}
