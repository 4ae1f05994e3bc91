import { type Box, isOpen, isTicked } from "../../../core/tasks/box.ts";
import { partsOf } from "../../../core/tasks/select_box.ts";
import type { TickRule } from "./ticks.ts";

const LEAD =
  "These ticks did not stand, since git shows no change but to the plan and notes. Do the work. If a box needs " +
  "no change that git would show, tick it again and say why with `<ralph>ALREADY: the reason</ralph>`, on a line of its own:";

/** A tick needs a change, a reason why none is needed, a check of its own, or parts that are done. */
export const changedSomething: TickRule = async (ticks, { run, workspace, policy }) => {
  const change = ticks.boxes.length > 0 && await ticks.change();
  if (!change || change.files.length > 0) return;
  const empty = new Set<Box>();
  // From the last, so that parts come before their parent.
  for (const box of ticks.boxes.toReversed()) {
    const parts = workspace.spec.job ? [] : partsOf(box, workspace.boxes);
    if (parts.some(isTicked) && !parts.some((part) => isOpen(part) || empty.has(part))) {
      if (parts.every((part) => ticks.groundsOf(part).unchanged)) {
        ticks.note({ unchanged: "its parts needed none" }, [box]);
      }
    } else if (!workspace.work.hasOtherWork(box)) {
      const reason = workspace.work.latest?.already ??
        (run.workspace.ownCheckOf(box) && "its own check passes as it is");
      if (reason || !(policy.byBox || workspace.spec.job)) {
        ticks.note({ unchanged: reason ?? "the agent gave no reason" }, [box]);
      } else empty.add(box);
    }
  }
  await ticks.reopen([...empty].toReversed(), { text: "it was ticked with no change", lead: LEAD });
};
