import { roleOf } from "../../../core/checks/file_change.ts";
import { isOpen } from "../../../core/tasks/box.ts";
import type { TickRule } from "./ticks.ts";

/** Held ticks come back once the check is green, to be judged like any other. */
export const returnsHeldTicks: TickRule = async (ticks, { workspace, workspace: { work }, changes }) => {
  const { broken } = work;
  if (!broken || !(await ticks.check())?.passed) return;
  work.broken = undefined;
  const gaveUp = changes?.markers.blocked !== undefined || changes?.markers.gutter;
  const held = workspace.boxes.filter((box) => isOpen(box) && broken.held.includes(box.key));
  if (held.length > 0 && !gaveUp) await workspace.own.mark(held, true);
};

/** Work that turns the check from green to red holds its ticks, unless it is tests alone. */
export const keepsCheckGreen: TickRule = async (ticks, { workspace: { work }, policy, changes }) => {
  const { boxes } = ticks;
  const by = boxes[0]?.key ?? (changes && work.latest?.given[0]);
  if (!policy.byBox || !by || !(work.broken || work.latest?.wasGreen) || (await ticks.check())?.passed !== false) {
    return;
  }
  const broken = work.broken ??= { by, held: [] };
  if (boxes.length === 0) return;
  const { files = [] } = await ticks.change() ?? {};
  if (files.length > 0 && files.every(({ path }) => roleOf(path) === "test")) {
    work.broken = undefined;
    work.latest!.wasGreen = false;
    return;
  }
  broken.held = [...new Set([...broken.held, ...boxes.map(({ key }) => key)])];
  await ticks.reopen(boxes, { text: "its tick is held, since the check passed before it and fails now" });
};
