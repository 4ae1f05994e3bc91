import { listSome, plural } from "../text/format.ts";
import { blocking } from "./finding.ts";
import type { WorkStatus } from "./outcome.ts";
import { countProofs } from "./proof.ts";
import { type Stop, stop } from "./stop.ts";

/** Whether ralph's own evidence allows success, whatever the agent says. */
export const nothingStandsInTheWay = ({ boxes, findings, hasCheck, check }: WorkStatus): boolean =>
  boxes.open === 0 && blocking(findings).length === 0 && (!hasCheck || check?.passed === true);

/** Why a claim to be complete does not stand, if it does not. */
export const claimBlocker = ({ boxes, findings }: WorkStatus): string | undefined =>
  boxes.open > 0 ? `${boxes.open} of ${boxes.total} boxes open` : blocking(findings)[0]?.text;

export function success({ boxes, check, proofs = [] }: Pick<WorkStatus, "boxes" | "check" | "proofs">): Stop {
  const unchecked = check ? "" : "; not verified (there is no check)";
  const without = check?.without && `; not verified (the check passes only without ${listSome(check.without)})`;
  if (boxes.total === 0) {
    return stop(
      "project_complete",
      `the agent finished${without ?? (check ? `; \`${check.command}\` passed` : unchecked)}.`,
    );
  }
  const counts = [plural(boxes.total, "box", "boxes"), countProofs(proofs)].filter(Boolean).join(", ");
  return stop("plan_complete", `${counts}${without ?? unchecked}.`);
}
