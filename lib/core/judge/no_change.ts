import { type BoxKey, isOpen, isTicked } from "../tasks/box.ts";
import type { Candidate, Refusal } from "./candidate.ts";

const LEAD =
  "These ticks did not stand, since git shows no change but to the plan and notes. Do the work. If a box needs " +
  "no change that git would show, tick it again and say why with `<ralph>ALREADY: the reason</ralph>`, on a line of its own:";

/** Sorts the ticks of a candidate that changed no file. A tick that rests on other work is in neither group. */
function sortTicks(candidate: Candidate): { reasons: Map<BoxKey, string>; unfounded: Set<BoxKey> } {
  const reasons = new Map<BoxKey, string>();
  const unfounded = new Set<BoxKey>();
  if (candidate.change?.files.length !== 0) return { reasons, unfounded };
  // From the last box up, so that parts come before their parent.
  for (const { box, parts, ownCheck, hasOtherWork, final } of candidate.boxes.toReversed()) {
    const hasOpenPart = parts.some((part) => isOpen(part.box) || unfounded.has(part.box.key));
    if (!hasOpenPart && parts.some((part) => isTicked(part.box))) {
      const allUnchanged = parts.every((part) => part.wasUnchanged || reasons.has(part.box.key));
      if (allUnchanged) reasons.set(box.key, "its parts needed none");
    } else if (final) reasons.set(box.key, candidate.already ?? "it found nothing to change");
    else if (hasOtherWork) continue;
    else if (candidate.already) reasons.set(box.key, candidate.already);
    else if (ownCheck) reasons.set(box.key, "its own check passes as it is");
    else if (candidate.needsReason) unfounded.add(box.key);
    else reasons.set(box.key, "the agent gave no reason");
  }
  return { reasons, unfounded };
}

/** A tick needs a change, a reason why none is needed, a check of its own, or parts that are done. A final box needs none. */
export function lacksChange(candidate: Candidate): Refusal | undefined {
  const { unfounded } = sortTicks(candidate);
  const boxes = candidate.boxes.map(({ box }) => box).filter(({ key }) => unfounded.has(key));
  if (boxes.length === 0) return undefined;
  return { is: "reopen", boxes, objection: { text: "it was ticked with no change", lead: LEAD } };
}

/** Why each box that stands without a change needed none. */
export const reasonsForNoChange = (candidate: Candidate): Map<BoxKey, string> => sortTicks(candidate).reasons;
