import { whyCannotStart } from "../../core/checks/cannot_start.ts";
import { digestError, SEARCHED_OUTPUT } from "../../core/checks/error_signature.ts";
import { excerpt } from "../../core/checks/failure_lines.ts";
import { withHonestPipelines } from "../../core/checks/pipelines.ts";
import { refusalAdvice } from "../../core/checks/refused_write.ts";
import type { CheckResult } from "../../core/loop/outcome.ts";
import { type Stop, stop } from "../../core/loop/stop.ts";
import type { Emit } from "../../core/record/run_event.ts";
import { formatDuration } from "../../core/text/duration.ts";
import { plainText } from "../../core/text/plain_text.ts";
import { TREE_VARIABLE, treeOf } from "../../store/run_lock.ts";
import { runFile } from "../../store/runs.ts";
import { confining } from "../../store/sandbox.ts";
import { runCommand, shell } from "../../system/command.ts";
import { isWithin } from "../../system/files.ts";
import { writePrivate } from "../../system/private_files.ts";
import { mask } from "../../system/secrets.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { restoreState, type Run } from "./run.ts";

const KEPT_OUTPUT = 3000;
const END_IN_EXCERPT = 1700;

/** A long failure does not fit a prompt, so it goes to a file, which its excerpt names. */
function shorten({ spec, events }: Run, output: string, job?: string): Pick<CheckResult, "output" | "digest"> {
  const path = runFile(spec.project.dir, events.runId, job ? `check-${job}.log` : "check.log");
  writePrivate(path, `${output}\n`);
  return { output: `${excerpt(output, END_IN_EXCERPT)}\n[ralph] More is in ${path}`, digest: digestError(output) };
}

/** Git writes its trace among ralph's own files. */
export const tracesIn = ({ GIT_TRACE2 }: Record<string, string>): string[] => GIT_TRACE2 ? [GIT_TRACE2] : [];

/** Runs the user's test command in `cwd`. One that does not finish has failed. */
export async function runCheck(
  run: Run,
  command: string,
  cwd: string,
  emit: Emit,
  job?: string,
  more: Record<string, string> = {},
): Promise<CheckResult> {
  const { spec: { project, config: { settings: { checkTimeout: timeout, killGrace } } }, signal } = run;
  emit({ type: "check_started", command });
  const start = performance.now();
  const env = { [TREE_VARIABLE]: treeOf(project), ...more };
  const argv = shell(withHonestPipelines(command));
  const sandbox = confining(run.spec.sandbox);
  const confinement = sandbox?.confine({ isApart: !isWithin(treeOf(project), cwd), files: tracesIn(more) });
  const result = await runCommand(argv, { cwd, env, confinement, timeout, killGrace, signal, keep: SEARCHED_OUTPUT });
  // A check that was cut short says nothing of the work, so nothing may act on it.
  if (result.stoppedBy) run.abort(result.stoppedBy);
  const remark = result.timedOut ? `\nThe check timed out after ${formatDuration(timeout)} (--check-timeout).` : "";
  const output = mask(plainText(result.output)).trimEnd() + remark;
  const passed = result.exitCode === 0;
  // 126 is a program that may not be run, which is no write.
  const refusedFolder = passed || result.exitCode === 126 ? undefined : sandbox?.refusedFolder(output, cwd);
  const check = {
    command: mask(command),
    passed,
    timedOut: result.timedOut,
    exitCode: result.exitCode,
    cannotStart: refusedFolder ? undefined : whyCannotStart(result.exitCode, output),
    refusedFolder,
    ...passed || output.length <= KEPT_OUTPUT ? { output: output.slice(-KEPT_OUTPUT) } : shorten(run, output, job),
    ms: Math.round(performance.now() - start),
  };
  emit({ type: "check_finished", check });
  return check;
}

/** Like `runCheck`, but a failure counts only if it comes twice. */
export async function runCheckTwice(
  ...[run, command, cwd, emit, ...rest]: Parameters<typeof runCheck>
): Promise<CheckResult> {
  const quietly: Emit = (event) => event.type === "check_finished" || emit(event);
  const first = await runCheck(run, command, cwd, quietly, ...rest);
  const isSettled = first.passed || first.exitCode === null || first.cannotStart || run.signal.aborted;
  const second = isSettled ? undefined : await runCheck(run, command, cwd, () => {}, ...rest);
  const check = second ? { ...second, flaky: second.passed, ms: first.ms + second.ms } : first;
  if (check.flaky) run.flaky.add(command);
  emit({ type: "check_finished", check });
  return check;
}

/** Tells of a run that must not be taken for the check's. */
export const asTrial = (what: string, emit: Emit): Emit => (event) => {
  if (event.type !== "check_finished") return;
  const { passed, flaky, ms } = event.check;
  emit({ type: "trial_finished", what: flaky ? `${what}, which is flaky` : what, passed, ms });
};

/** The result of a workspace's check, or of a box's `own`, on its files as they are. */
export async function checkInPlace(run: Run, workspace: Workspace, emit: Emit, own?: string): Promise<CheckResult> {
  const command = own ?? workspace.check!;
  const tell = command === workspace.check && !workspace.spec.job ? emit : asTrial(mask(command), emit);
  return await workspace.duringCheck(command, async () => {
    const check = await runCheckTwice(run, command, workspace.dir, tell, undefined, workspace.agentEnvironment);
    await restoreState(run);
    return check;
  }, emit);
}

/** Says how the check stands before any agent of this run. One that the sandbox keeps from passing ends the run. */
export function noteBaseline({ workspace, emit, signal }: Run, check: CheckResult): Stop | undefined {
  if (signal.aborted) return undefined;
  if (check.refusedFolder) {
    return stop("write_refused", `\`${check.command}\` fails. ${refusalAdvice(check.refusedFolder)}`);
  }
  emit({ type: "baseline", check: { ...check, output: "" }, afterWork: workspace.work.hasWork });
  if (!check.passed) workspace.work.noteWork();
  return undefined;
}

/** Makes a regular push, if one is due and safe. */
export const pushIfDue = (run: Run, workspace: Workspace, every: number, emit: Emit): Promise<void> =>
  workspace.pusher.pushIfDue(every, () => checkInPlace(run, workspace, emit), run.signal, emit);
