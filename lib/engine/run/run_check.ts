import { whyCannotStart } from "../../core/checks/cannot_start.ts";
import { digestError, SEARCHED_OUTPUT } from "../../core/checks/error_signature.ts";
import { causeOf, excerpt, withoutPassingTests } from "../../core/checks/failure_lines.ts";
import { withHonestPipelines } from "../../core/checks/pipelines.ts";
import { refusalAdvice, sandboxDoubt } from "../../core/checks/refused_write.ts";
import type { CheckResult } from "../../core/loop/outcome.ts";
import { type Stop, stop } from "../../core/loop/stop.ts";
import { type Emit, notice } from "../../core/record/run_event.ts";
import { type Box, quoteTitle } from "../../core/tasks/box.ts";
import { formatDuration } from "../../core/text/duration.ts";
import { plainText } from "../../core/text/plain_text.ts";
import { TREE_VARIABLE, treeOf } from "../../store/run_lock.ts";
import { runFile } from "../../store/runs.ts";
import { confining } from "../../store/sandbox.ts";
import { runCommand, shell } from "../../system/command.ts";
import { throwIfStopped } from "../../system/deadline.ts";
import { writePrivate } from "../../system/private_files.ts";
import { mask } from "../../system/secrets.ts";
import type { Workspace } from "../workspace/workspace.ts";
import type { FailureIs } from "./check_turns.ts";
import { checksGitVariables } from "./git_guard.ts";
import { restoreState, type Run } from "./run.ts";

const KEPT_OUTPUT = 3000;
const END_IN_EXCERPT = 1700;

/** A long failure does not fit a prompt, so it goes to a file, which its excerpt names. */
function shorten({ spec, events }: Run, output: string, label?: string): Pick<CheckResult, "output" | "digest"> {
  const path = runFile(spec.project.dir, events.runId, label ? `check-${label}.log` : "check.log");
  writePrivate(path, `${output}\n`);
  const failure = excerpt(withoutPassingTests(output), END_IN_EXCERPT);
  return { output: `${failure}\n[ralph] More is in ${path}`, digest: digestError(output) };
}

/** Git writes its trace among ralph's own files. */
export const tracesIn = ({ GIT_TRACE2_EVENT: trace }: Record<string, string>): string[] => trace ? [trace] : [];

/** Where a check runs: in the checkout, or in one of the run's copies. `label` tells its log from those of other places. */
export interface CheckSite {
  cwd: string;
  env?: Record<string, string>;
  label?: string;
  /** The command's paths to the project stay as they are, even in a copy. */
  isAsWritten?: boolean;
  /** Where that is less than --check-timeout. */
  timeLimit?: number;
  failure?: FailureIs;
}

/** A check that does not finish has failed. */
async function executeNow(run: Run, command: string, site: CheckSite): Promise<CheckResult> {
  const { cwd, env: more = {}, label, isAsWritten, timeLimit = Infinity } = site;
  const { spec: { project, config: { settings: { checkTimeout, killGrace } } }, signal } = run;
  const timeout = Math.min(checkTimeout, timeLimit);
  const start = performance.now();
  const copy = run.copies.holding(cwd);
  const env = {
    ...copy?.environment,
    [TREE_VARIABLE]: treeOf(project),
    ...await checksGitVariables(run.spec),
    ...more,
  };
  const argv = shell(withHonestPipelines(copy && !isAsWritten ? copy.translate(command) : command));
  const sandbox = confining(run.spec.sandbox);
  const confinement = sandbox?.confine({ copy: copy?.root, files: tracesIn(more) });
  const result = await runCommand(argv, { cwd, env, confinement, timeout, killGrace, signal, keep: SEARCHED_OUTPUT });
  if (result.stoppedBy) run.abort(result.stoppedBy);
  const limit = `${formatDuration(timeout)}${timeout === checkTimeout ? " (--check-timeout)" : ""}`;
  const remark = result.timedOut ? `\nThe check timed out after ${limit}.` : "";
  const output = mask(plainText(result.output)).trimEnd() + remark;
  const passed = result.exitCode === 0;
  const refusal = sandbox?.refusalIn(output, result.exitCode, cwd);
  return {
    command: mask(command),
    passed,
    timedOut: result.timedOut,
    exitCode: result.exitCode,
    cannotStart: refusal?.refusedFolder ? undefined : whyCannotStart(result.exitCode, output),
    ...refusal,
    ...passed || output.length <= KEPT_OUTPUT ? { output: output.slice(-KEPT_OUTPUT) } : shorten(run, output, label),
    ms: Math.round(performance.now() - start),
  };
}

const execute = (run: Run, command: string, site: CheckSite): Promise<CheckResult> =>
  run.checkTurns.run(() => executeNow(run, command, site), site.failure);

/** Throws when the run is stopped, so that nobody acts on a check that was cut short. */
async function told(run: Run, command: string, emit: Emit, act: () => Promise<CheckResult>): Promise<CheckResult> {
  throwIfStopped(run.signal);
  emit({ type: "check_started", command });
  const check = await act();
  emit({ type: "check_finished", check });
  throwIfStopped(run.signal);
  return check;
}

/** Runs the user's test command, or another that is run like it. */
export const runCheck = (run: Run, command: string, site: CheckSite, emit: Emit): Promise<CheckResult> =>
  told(run, command, emit, () => execute(run, command, site));

/** Like `runCheck`, but a failure counts only if it comes twice. */
export function runCheckTwice(run: Run, command: string, site: CheckSite, emit: Emit): Promise<CheckResult> {
  return told(run, command, emit, async () => {
    const first = await execute(run, command, site);
    if (first.passed || first.exitCode === null || first.cannotStart) return first;
    const second = await execute(run, command, site);
    return { ...second, flaky: second.passed, ms: first.ms + second.ms };
  });
}

/** Tells of a run that must not be taken for the check's. */
export const asTrial = (what: string, emit: Emit, isOwnCheck?: true): Emit => (event) => {
  if (event.type !== "check_finished") return;
  const { command, passed, flaky, ms } = event.check;
  const output = passed ? undefined : causeOf(event.check.output);
  emit({
    type: "trial_finished",
    what: flaky ? `${what}, which is flaky` : what,
    command,
    isOwnCheck,
    passed,
    ms,
    output,
  });
};

export const asOwnCheck = (command: string, emit: Emit): Emit => asTrial(mask(command), emit, true);

/** The result of a check on a workspace's files as they are. `tell` hears of the run, and `emit` of what it destroys. */
export function checkInPlace(
  run: Run,
  workspace: Workspace,
  command: string,
  emit: Emit,
  tell = emit,
  weigh?: (result: CheckResult) => Promise<CheckResult>,
): Promise<CheckResult> {
  const site = { cwd: workspace.dir, env: workspace.agentEnvironment };
  const act = (): Promise<CheckResult> => runCheckTwice(run, command, site, tell).finally(() => restoreState(run));
  return workspace.duringCheck(command, act, emit, weigh);
}

/**
 * Says how the check stands before any agent of this run, and whose work has broken it, if an earlier run knows that.
 * A check that the sandbox keeps from passing ends the run.
 */
export function noteBaseline({ workspace, spec, emit }: Run, check: CheckResult, breaker?: Box): Stop | undefined {
  const advice = refusalAdvice(check);
  if (advice) return stop("write_refused", `\`${check.command}\` fails. ${advice}`);
  const brokenBy = breaker && quoteTitle(breaker);
  const doubtsSandbox = !check.passed && !breaker && confining(spec.sandbox) !== undefined;
  emit({ type: "baseline", check: { ...check, output: "" }, afterWork: workspace.hasWork, brokenBy, doubtsSandbox });
  if (doubtsSandbox) emit(notice("warn", "SANDBOX", sandboxDoubt(check.command)));
  if (!check.passed) workspace.noteWork();
  return undefined;
}

/** Makes a regular push, if one is due and safe. A check that passes only without someone's changes holds it. */
export function pushIfDue(run: Run, workspace: Workspace, every: number, emit: Emit): Promise<void> {
  const check = async (command: string): Promise<CheckResult> => {
    const result = await checkInPlace(run, workspace, command, emit);
    return result.without ? { ...result, passed: false } : result;
  };
  return workspace.pusher.pushIfDue(every, check, run.signal, emit);
}
