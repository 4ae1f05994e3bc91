import { formatSpent } from "../core/record/cost.ts";
import { WAIT_NAMES } from "../core/record/log_line.ts";
import type { Status } from "../core/record/status.ts";
import { formatDuration, SECOND } from "../core/text/duration.ts";
import { formatThousands } from "../core/text/format.ts";

export const wholeSeconds = (ms: number): string => formatDuration(Math.floor(Math.max(0, ms) / SECOND) * SECOND);

/** Boxes, context, cost and time, in one line. */
export function progressLine(
  { tasks, context_tokens, cost_usd, cost_estimated, cost_incomplete, jobs, live, last_action }: Status,
  now: number,
): string {
  if (!live) return "";
  const { waiting, context } = live;
  const running = jobs.filter(({ state }) => state === "running" || state === "merging").map(({ id }) => id);
  const tokens = `${context?.estimated ? "~" : ""}${formatThousands(context_tokens ?? 0)}`;
  const parts = [
    waiting && `${WAIT_NAMES[waiting.reason]}: ${formatDuration(waiting.until - now)} left`,
    last_action === "checking" && "checking",
    tasks.total > 0 && `${tasks.done}/${tasks.total} boxes`,
    context && jobs.length === 0 && `context ${tokens}/${formatThousands(context.rotate_at)}`,
    cost_usd === null ? "cost unknown" : formatSpent({ cost_usd, cost_estimated, cost_incomplete }),
    wholeSeconds(now - live.started_at),
    running.length > 0 && `running: ${running.join(" ")}`,
  ];
  return parts.filter(Boolean).join(" · ");
}
