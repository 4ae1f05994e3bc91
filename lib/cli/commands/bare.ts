import { UsageError } from "../../core/user_error.ts";
import { type Call, exitCodeOf } from "../command.ts";

/** `ralph` with no command. */
export async function bare(call: Call): Promise<number> {
  const { status, circuitStatus, resetCircuit, resetSession, dryRun, monitor, detach } = call.options;
  if ([status, circuitStatus || resetCircuit || resetSession, dryRun || monitor || detach].filter(Boolean).length > 1) {
    throw new UsageError("Give only one of: --status; --circuit-status or a reset; --dry-run, --monitor or --detach.");
  }
  if (status) return await (await import("./status_json.ts")).statusAsJson(call);
  if (circuitStatus || resetCircuit || resetSession) return await (await import("./circuit.ts")).circuit(call);
  if (monitor && !detach && Object.keys(call.flags).length === 0) {
    const joined = await (await import("../tmux/with_monitor.ts")).joinAnyLoop(call);
    if (joined) return exitCodeOf(joined.end);
  }
  return await (await import("../start/work.ts")).runFoundWork(call);
}
