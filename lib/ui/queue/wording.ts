import { formatSpent } from "../../core/record/cost.ts";
import { countItems, type QueueItem, type QueueStatus } from "../../core/record/queue_status.ts";
import { oneLine, shellQuote } from "../../core/text/plain_text.ts";

export const STATE_TONES = {
  waiting: "dim",
  planning: "cyan",
  working: "cyan",
  following: "cyan",
  done: "green",
  needs_you: "yellow",
  stopped: "red",
  skipped: "yellow",
} as const satisfies Record<QueueItem["state"], string>;

export const STATE_CELLS = "following".length;

export const stateWord = ({ state }: QueueItem): string => state.replace("_", " ");

export const itemTitle = ({ name, title }: QueueItem): string => oneLine(title ? `${name}: ${title}` : name, 100);

/** Returns undefined where there is nothing to look at yet. */
export function howToOpen({ state, pr_url, run_id, issue_url, branch }: QueueItem): string | undefined {
  if (pr_url) return oneLine(pr_url);
  if (run_id) return `ralph report --run ${oneLine(run_id)}`;
  if (issue_url) return oneLine(issue_url);
  return state === "done" && branch ? `git log ${shellQuote(oneLine(branch))}` : undefined;
}

const taskFlag = ({ task_file }: QueueItem): string => `--task ${shellQuote(oneLine(task_file, Infinity))}`;

export function howToAnswer(item: QueueItem, id: string): string {
  if (item.issue_url) return `reply on ${oneLine(item.issue_url)}`;
  return `ralph answer ${shellQuote(oneLine(id))} "..." ${taskFlag(item)}`;
}

export const howToTick = (item: QueueItem, id: string): string =>
  `ralph task complete ${shellQuote(oneLine(id))} ${taskFlag(item)}`;

/** The queue in one line. */
export function queueSummary(queue: QueueStatus): string {
  const { status, cause, items, cost_usd } = queue;
  const cost = cost_usd ? `, ${formatSpent(queue)} spent` : "";
  const hasMore = status !== "running" && items.some(({ state }) => state !== "done" && state !== "skipped");
  return [
    `${status === "running" ? "So far " : ""}${countItems(items)}${cost}.`,
    cause && oneLine(cause, 500),
    hasMore && "`ralph resume` carries on the rest.",
  ].filter(Boolean).join(" ");
}
