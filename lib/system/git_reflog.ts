import type { HeadStep } from "../core/checks/head_steps.ts";
import { SECOND } from "../core/text/duration.ts";
import { askGit, since } from "./git.ts";

const MOST_STEPS = 2000;

type Arrival = Omit<HeadStep, "from">;

/** `format` gives a commit, a time in seconds, an action and a subject. The newest comes first. */
async function arrivals(root: string, format: string, range: string[]): Promise<Arrival[]> {
  const options = ["--no-show-signature", "--date=unix", `--max-count=${MOST_STEPS}`, `--format=${format}`];
  const log = await askGit(root, ["log", ...options, ...range, "--"]) ?? "";
  return log.matchAll(/^(\w+) \D*(\d+)\S* ([^:\n]*):? ?(.*)$/gm)
    .map(([, to, seconds, action, subject]) => ({ to, at: Number(seconds) * SECOND, action, subject }))
    .toArray();
}

/** Returns undefined where the reflog does not reach back to `base`. */
function afterBase(reflog: Arrival[], base: string | undefined, startedAt: number): Arrival[] | undefined {
  if (base === undefined) return reflog.length > 0 ? reflog : undefined;
  // HEAD may have come back to `base` since the start, so the last arrival there from before the start is the one.
  const beforeStart = reflog.findIndex(({ to, at }) => to === base && at <= startedAt);
  const index = beforeStart >= 0 ? beforeStart : reflog.findIndex(({ to }) => to === base);
  return index >= 0 ? reflog.slice(0, index) : undefined;
}

/**
 * How HEAD has moved since `startedAt`, when it was at `base`, the oldest step first. `emptyTree` stands for the
 * start of a repository. Where git keeps no reflog, each commit counts as a step.
 */
export async function headStepsSince(
  root: string,
  base: string | undefined,
  startedAt: number,
  emptyTree: string,
): Promise<HeadStep[]> {
  const reflog = await arrivals(root, "%H %gd %gs", ["--walk-reflogs", "HEAD"]);
  const found = afterBase(reflog, base, startedAt) ??
    await arrivals(root, "%H %ct commit: %s", ["--first-parent", since(base)]);
  return found.map((step, index) => ({ ...step, from: found[index + 1]?.to ?? base ?? emptyTree })).reverse();
}
