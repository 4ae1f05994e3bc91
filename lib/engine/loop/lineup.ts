// Which agents may work on a box: the one that it starts with, then the fallbacks, but none that has been stuck on it.
import type { Emit } from "../../core/record/run_event.ts";
import { type Box, namesOfBox } from "../../core/tasks/box.ts";
import { agentLabel } from "../../core/text/format.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { type InstalledAgent, optionsFor } from "../../store/agent_choice.ts";
import type { Settings } from "../../store/settings_table.ts";
import { mask } from "../../system/secrets.ts";
import type { Lineup } from "../run/agent_pool.ts";
import type { Run } from "../run/run.ts";

/** The model follows the user's edits to the files from step to step. */
export function withCurrentModel<Own extends Settings>({ workspace }: Run, settings: Own): Own {
  return { ...settings, model: workspace.settings.current("model") };
}

function labelOf(run: Run, installed: InstalledAgent): string {
  const { model } = optionsFor(installed, withCurrentModel(run, run.spec.config.settings));
  return agentLabel({ agent: installed.agent.name, model });
}

/** A box that names one of the run's agents starts there. Any other that it names takes the first one's place. */
function agentsFor(run: Run, box: Box): Lineup {
  const { agents } = run.pool;
  const choice = run.workspace.modelFor(box);
  if (choice === undefined) return agents;
  const own = run.spec.agentFor(choice);
  const place = agents.findIndex((agent) => labelOf(run, agent) === labelOf(run, own));
  return place >= 0 ? agents.slice(place) : [own, ...agents.slice(1)];
}

export function lineupFor(run: Run, box: Box | undefined): Lineup {
  const { pool, workspace: { record } } = run;
  if (!box || pool.agents.length === 0) return pool.agents;
  const left = agentsFor(run, box).filter((agent) => !record.of(box).stuckAgents.includes(labelOf(run, agent)));
  return left.some((agent) => !pool.isDismissed(agent)) ? left : pool.agents;
}

/** Who would take the box from `stuck`. One that is at a usage limit is passed over, unless `stuck` would wait as long. */
export function nextAgent(run: Run, box: Box, stuck: InstalledAgent): InstalledAgent | undefined {
  const { pool, workspace: { record } } = run;
  const tried = [...record.of(box).stuckAgents, labelOf(run, stuck)];
  const time = Math.max(Date.now(), pool.holdOn(stuck).until);
  return agentsFor(run, box).find((agent) =>
    !tried.includes(labelOf(run, agent)) && !pool.isDismissed(agent) && pool.holdOn(agent).until <= time
  );
}

/** Takes the box from `stuck`. Returns false if no other agent could have it. */
export function escalate(run: Run, box: Box, stuck: InstalledAgent, why: string, emit: Emit): boolean {
  const next = nextAgent(run, box, stuck);
  if (!next) return false;
  const agents = { from: labelOf(run, stuck), to: labelOf(run, next) };
  emit({ type: "escalated", key: box.key, ...namesOfBox(box), ...agents, why: mask(oneLine(why, 300)) });
  return true;
}
