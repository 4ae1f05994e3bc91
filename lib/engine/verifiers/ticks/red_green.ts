import { basename } from "node:path";
import { roleOf } from "../../../core/checks/file_change.ts";
import { remarksOn, whyNotProvable } from "../../../core/checks/new_tests.ts";
import { listSome } from "../../../core/text/format.ts";
import type { Evidence } from "../verifier.ts";
import type { ReadChange, TickRule, Ticks } from "./ticks.ts";

export const isOfTests = ({ path }: { path: string }): boolean => ["test", "config"].includes(roleOf(path));

async function whyNotProved(
  ticks: Ticks,
  { run, workspace }: Evidence,
  change: ReadChange,
): Promise<string | undefined> {
  const reason = whyNotProvable(change.texts) ?? await ticks.whyNoTrial();
  if (reason) return reason;
  if (change.conflicts.length > 0) return `other work in ${listSome(change.conflicts)} cannot be told from its own`;
  if (run.flaky.has(workspace.check!)) return "the check is flaky";
  const red = await ticks.trials.without(change.files.filter((file) => !isOfTests(file)), "its tests without its code");
  if (typeof red === "string") return red;
  if (red.passed) return "its tests pass without its code";
  if (red.cannotStart) return "the check cannot start without its code";
  const green = await ticks.trials.withAll();
  return typeof green === "string" ? green : green.passed ? undefined : "the check fails in a copy of the project";
}

/** Tests that fail without a change and pass with it prove that it does something. This only labels. */
export const redThenGreen: TickRule = async (ticks, evidence) => {
  const boxes = ticks.boxes.filter((box) => !ticks.groundsOf(box).unchanged);
  const change = boxes.length > 0 && await ticks.change();
  if (!change) return;
  for (const box of boxes) ticks.note({ remarks: remarksOn(box.description, change.texts) }, [box]);
  const weakens = evidence.workspace.tampering.weakened.some((text) =>
    change.files.some(({ path }) => text.includes(basename(path)))
  );
  if (weakens) return ticks.note({ proved: undefined, notProved: "it weakened the tests" }, boxes);
  const open = boxes.filter((box) => !ticks.groundsOf(box).proved && !ticks.groundsOf(box).notProved);
  if (open.length === 0) return;
  const notProved = await whyNotProved(ticks, evidence, change);
  ticks.note(notProved ? { notProved } : { proved: "its tests fail without its code, and pass with it" }, open);
};
