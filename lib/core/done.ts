import { plural } from "./format.ts";
import type { Standing } from "./outcome.ts";
import type { Policy } from "./policy.ts";
import { type Stop, stop } from "./stop.ts";

/** Whether ralph's own evidence allows success, whatever the agent says. */
export function nothingStandsInTheWay(standing: Standing, policy: Pick<Policy, "strict">): boolean {
  return standing.boxes.open === 0 &&
    !standing.dropped.some(({ blocks }) => blocks) &&
    !(policy.strict && standing.weakened.length > 0) &&
    (!standing.hasCheck || standing.check?.passed === true) &&
    standing.objection === undefined;
}

export function success({ boxes, check }: Pick<Standing, "boxes" | "check">): Stop {
  const proof = check ? `\`${check.command}\` passed` : "not verified (there is no check)";
  if (boxes.total === 0) return stop("project_complete", `the agent finished; ${proof}.`);
  return stop("plan_complete", `${boxes.done} of ${plural(boxes.total, "box", "boxes")} ticked; ${proof}.`);
}
