import type { CheckResult } from "../../core/outcome.ts";
import { notice } from "../../core/run_event.ts";
import { checkVerdict } from "../../core/log_line.ts";
import { runCheck } from "../../engine/check.ts";
import type { Run } from "../../engine/run.ts";

/** Runs --setup in a worktree, with the check's timeout and clean-up. Returns the result only if it failed. */
export async function setupFailure(run: Run, cwd: string, jobId?: string): Promise<CheckResult | undefined> {
  const { setup } = run.spec.config.settings;
  if (setup === undefined) return undefined;
  const result = await runCheck(run, setup, cwd, () => {});
  if (result.passed) return undefined;
  if (!run.signal.aborted) {
    run.chronicle.emitter(jobId)(notice("error", "SETUP", `${checkVerdict(result)}: ${result.output.slice(-400)}`));
  }
  return result;
}
