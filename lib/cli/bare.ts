import { resolve } from "node:path";
import type { Status } from "../core/status.ts";
import { UsageError } from "../core/user_error.ts";
import { readStatus, statusJson } from "../store/status_file.ts";
import { statOf } from "../system/files.ts";
import { quickPrint } from "../ui/quick_print.ts";
import { type Call, exitCodeOf } from "./command.ts";

/** Whether the boxes that a status counted are those of the task file as it is now. */
function countsAreCurrent(dir: string, { live, timestamp }: Status): boolean {
  if (!live?.task_file) return live !== null;
  return (statOf(resolve(dir, live.task_file))?.mtimeMs ?? Infinity) <= Date.parse(timestamp) || live.ended_at === null;
}

export async function printStatusJson(dir: string): Promise<number> {
  const status = readStatus(dir, Date.now());
  // Reading Markdown would double the time that this takes, so it is done only when it must be.
  if (!countsAreCurrent(dir, status)) {
    status.tasks = (await import("../store/current_task.ts")).currentTally(dir, status);
  }
  quickPrint(statusJson(status));
  return 0;
}

/** `ralph` with no command. */
export async function bare(call: Call): Promise<number> {
  const { status, circuitStatus, resetCircuit, resetSession, dryRun, monitor } = call.options;
  if ([status, circuitStatus || resetCircuit || resetSession, dryRun || monitor].filter(Boolean).length > 1) {
    throw new UsageError("Give only one of: --status; --circuit-status or a reset; --dry-run or --monitor.");
  }
  if (status) return await printStatusJson(resolve("."));
  if (circuitStatus || resetCircuit || resetSession) return await (await import("./circuit.ts")).circuit(call);
  if (monitor && Object.keys(call.flags).length === 0) {
    const joined = await (await import("./with_monitor.ts")).joinAnyLoop(call);
    if (joined) return exitCodeOf(joined.end);
  }
  return await (await import("./work.ts")).runFoundWork(call);
}
