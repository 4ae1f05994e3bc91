import { boxId } from "../../core/tasks/box.ts";
import { UserError } from "../../core/user_error.ts";
import { optionsFor } from "../../store/agent_choice.ts";
import { isFromUser } from "../../store/settings.ts";
import { runAgent } from "../agent/run_agent.ts";
import type { Worker } from "./work.ts";

/** Gives each step to the pool's agent. The model is the one setting that follows the files from step to step. */
export const agentWorker: Worker = (run, { policy, workspace, job }, step, box) => {
  const agent = run.pool.current(Date.now());
  const model = isFromUser(run.spec.config, "model") ? policy.model : workspace.tampering.fileSettings.model;
  const { timeout, ...asked } = step.options ?? {};
  const options = { ...optionsFor(agent, agent === run.pool.agents[0], { ...policy, model }, asked), timeout };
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
