import { type Box, boxId } from "../tasks/box.ts";
import { agentLabel } from "../text/format.ts";
import type { BoxStory } from "./box_stories.ts";
import { countUnpriced, type LaunchRecord } from "./launches.ts";
import { addCost } from "./update_status.ts";

export interface ReportAttempt {
  iteration: number;
  agent: string;
  /** Null where none was asked for, and the agent names none. */
  model: string | null;
}

/** What one model has done and cost over the task. The cost holds its reviews too. */
export interface ReportModel extends Omit<ReportAttempt, "iteration"> {
  /** The ids of the boxes that stand, and that it made the last attempt at. */
  boxes: string[];
  attempts: number;
  cost_usd: number | null;
  unpriced_launches?: number;
}

const isAttempt = ({ kind, counted }: LaunchRecord): boolean => kind === "work" && counted;

export const reportAttempts = (launches: LaunchRecord[]): ReportAttempt[] =>
  launches.filter(isAttempt).map(({ iteration, agent, model = null }) => ({ iteration, agent, model }));

/** In the order of their first launches. */
export function reportModels(
  launches: LaunchRecord[],
  boxes: readonly Box[],
  storyOf: (box: Box) => BoxStory,
): ReportModel[] {
  const byFinisher = Map.groupBy(boxes, (box) => {
    const { grounds, launches } = storyOf(box);
    const last = launches.findLast(({ kind }) => kind === "work");
    return grounds && last && agentLabel(last);
  });
  const spending = launches.filter((launch) => launch.counted || launch.cost);
  return [...Map.groupBy(spending, agentLabel)].map(([label, own]) => ({
    agent: own[0].agent,
    model: own[0].model ?? null,
    boxes: byFinisher.get(label)?.map(boxId) ?? [],
    attempts: own.filter(isAttempt).length,
    cost_usd: own.reduce<number | null>((sum, { cost }) => addCost(sum, cost ?? undefined), null),
    unpriced_launches: countUnpriced(own),
  }));
}
