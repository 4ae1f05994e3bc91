import { boxId } from "../../core/tasks/box.ts";
import { UserError } from "../../core/user_error.ts";
import { optionsFor } from "../../store/agent_choice.ts";
import { runAgent } from "../agent/run_agent.ts";
import { lineupFor, withCurrentModel } from "./lineup.ts";
import type { Worker } from "./work.ts";

/** Gives each step to the first agent of its lineup that is free. */
export const agentWorker: Worker = (run, { policy, workspace, job }, step, box) => {
  const agent = run.pool.current(Date.now(), lineupFor(run, box));
  const { timeout, ...asked } = step.options ?? {};
  const options = { ...optionsFor(agent, withCurrentModel(run, policy), asked), timeout };
  const refusal = agent.agent.refuse(options);
  if (refusal) throw new UserError(refusal);
  const call = { role: job, box: box && boxId(box), agent, options, workspace, settings: policy };
  return {
    name: agent.agent.name,
    model: options.model,
    agent,
    run: (prompt) => runAgent(run, { ...call, prompt }, run.events.emitter(job)),
  };
};
