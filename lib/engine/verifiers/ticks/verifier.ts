import { isOpen } from "../../../core/tasks/box.ts";
import type { Verifier } from "../verifier.ts";
import { keepsCheckGreen, returnsHeldTicks } from "./broken_check.ts";
import { changedSomething } from "./no_change.ts";
import { passesOldTests, retriesOldTests } from "./old_tests.ts";
import { passesOwnCheck } from "./own_check.ts";
import { redThenGreen } from "./red_green.ts";
import { passesReview } from "./review.ts";
import { type TickRule, Ticks } from "./ticks.ts";

/** The ticks that are left stand. */
const stand: TickRule = async (ticks, { workspace, policy, emit }) => {
  const { boxes } = ticks;
  if (boxes.length === 0 || (policy.review && boxes.some((box) => ticks.groundsOf(box).approved === undefined))) return;
  const { spans = [], files = [] } = await ticks.change() ?? {};
  ticks.note((await ticks.check())?.passed ? { checked: true } : {});
  workspace.work.close(boxes, "stands");
  workspace.save();
  // A job's boxes are ticked only when it lands.
  if (workspace.spec.job) return;
  const judged = boxes.map((box) => ({ ...box, grounds: ticks.groundsOf(box) }));
  emit({ type: "judged", boxes: judged, spans, files: files.map(({ path }) => path) });
};

/** The cheap ones come first, so that nothing is run or paid for a tick that does not stand. */
const RULES: TickRule[] = [
  returnsHeldTicks,
  passesOwnCheck,
  changedSomething,
  keepsCheckGreen,
  passesOldTests,
  retriesOldTests,
  redThenGreen,
  passesReview,
  stand,
];

/** Reopens each new tick that does not stand, and finds out what the others stand on. */
export const theTicks: Verifier = {
  name: "tick",
  async verify(evidence) {
    const { run, workspace, workspace: { work, history } } = evidence;
    const ticks = new Ticks(evidence);
    for (const rule of RULES) {
      if (run.signal.aborted || workspace.branchChanged || workspace.unfinished || workspace.tampering.refusal) break;
      await rule(ticks, evidence);
    }
    const atWork = workspace.spec.job?.boxes ?? workspace.boxes.filter((box) => isOpen(box) && !history.isParked(box));
    const objections = work.objections.filter(({ box }) => atWork.some(({ key }) => key === box));
    const waiting = evidence.policy.review && !workspace.unfinished && work.pending.length > 0
      ? [{ text: "a tick is still to be reviewed" }]
      : [];
    return [...objections, ...waiting].map((objection) => ({ ...objection, blocks: true }));
  },
};
