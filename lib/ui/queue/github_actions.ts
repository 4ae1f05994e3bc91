import process from "node:process";
import { fenced } from "../../core/loop/brief.ts";
import type { QueueStatus } from "../../core/record/queue_status.ts";
import { appendTo } from "../report/github_actions.ts";
import { colors } from "../terminal.ts";
import { renderQueue } from "./text.ts";

/** In GitHub Actions: ends the job's summary with the queue, and replaces the last run's reason with the queue's. */
export function tellActionsOfQueue(queue: QueueStatus, exitReason: string): void {
  if (process.env.GITHUB_ACTIONS !== "true") return;
  appendTo("GITHUB_STEP_SUMMARY", `\n${fenced(renderQueue(queue, colors(false)))}\n`);
  appendTo("GITHUB_OUTPUT", `exit_reason=${exitReason}\n`);
}
