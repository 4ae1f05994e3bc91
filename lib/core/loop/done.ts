import { plural } from "../text/format.ts";
import type { WorkStatus } from "./outcome.ts";
import type { Policy } from "./policy.ts";
import { type Stop, stop } from "./stop.ts";

/** Whether ralph's own evidence allows success, whatever the agent says. */
export function nothingStandsInTheWay(status: WorkStatus, policy: Pick<Policy, "strict">): boolean {
  return status.boxes.open === 0 &&
    !status.dropped.some(({ blocks }) => blocks) &&
    !(policy.strict && status.weakened.length > 0) &&
    (!status.hasCheck || status.check?.passed === true) &&
    status.blocker === undefined;
}

export function success({ boxes, check }: Pick<WorkStatus, "boxes" | "check">): Stop {
  const proof = check ? `\`${check.command}\` passed` : "not verified (there is no check)";
  if (boxes.total === 0) return stop("project_complete", `the agent finished; ${proof}.`);
  return stop("plan_complete", `${boxes.done} of ${plural(boxes.total, "box", "boxes")} ticked; ${proof}.`);
}
