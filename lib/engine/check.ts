import { formatDuration } from "../core/duration.ts";
import type { CheckResult } from "../core/outcome.ts";
import { plainText } from "../core/plain_text.ts";
import type { Emit } from "../core/run_event.ts";
import { TREE_VARIABLE, treeOf } from "../store/run_lock.ts";
import { runCommand, shell } from "../system/command.ts";
import { restoreState, type Run } from "./run.ts";
import type { Workspace } from "./workspace.ts";

const KEPT_OUTPUT = 3000;

/** Runs the user's test command in `cwd`. One that does not finish has failed. */
export async function runCheck({ spec, signal }: Run, command: string, cwd: string, emit: Emit): Promise<CheckResult> {
  const { checkTimeout: timeout, killGrace } = spec.config.settings;
  emit({ type: "check_started", command });
  const start = performance.now();
  const env = { [TREE_VARIABLE]: treeOf(spec.project) };
  const { exitCode, timedOut, output } = await runCommand(shell(command), { cwd, env, timeout, killGrace, signal });
  const remark = timedOut ? `\nThe check timed out after ${formatDuration(timeout)}.` : "";
  const check = {
    command,
    passed: exitCode === 0,
    exitCode,
    output: (plainText(output).trimEnd() + remark).slice(-KEPT_OUTPUT),
    ms: Math.round(performance.now() - start),
  };
  emit({ type: "check_finished", check });
  return check;
}

/** Runs a workspace's check where the work is, and puts back those of ralph's files that it deletes. */
export async function checkInPlace(run: Run, workspace: Workspace, emit: Emit): Promise<CheckResult> {
  const check = await workspace.shielded(() => runCheck(run, workspace.check!, workspace.dir, emit), emit);
  await restoreState(run);
  return check;
}
