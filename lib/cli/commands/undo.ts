import { causeOf } from "../../core/checks/failure_lines.ts";
import type { CheckResult } from "../../core/loop/outcome.ts";
import { checkVerdict } from "../../core/record/log_line.ts";
import { asNotice } from "../../core/record/notices.ts";
import type { Emit } from "../../core/record/run_event.ts";
import { commitSubject, listSome } from "../../core/text/format.ts";
import { indent, oneLine } from "../../core/text/plain_text.ts";
import { UserError } from "../../core/user_error.ts";
import { Copies } from "../../engine/copy/copies.ts";
import { TooLargeError } from "../../engine/copy/mirror.ts";
import { finishLastRun, openCheckout } from "../../engine/place/after_crash.ts";
import { finishLanding } from "../../engine/place/standing.ts";
import { finishTakeBack } from "../../engine/place/take_back.ts";
import { undoBoxes } from "../../engine/place/undo.ts";
import { betweenRuns, type OpenTask } from "../../engine/run/users_changes.ts";
import type { WorkspaceSpec } from "../../engine/workspace/spec.ts";
import { carryTaskHere } from "../../engine/workspace/stored_task.ts";
import { BranchTask } from "../../plans/parallel/branch_task.ts";
import { readIteration } from "../../store/counters.ts";
import { lastRunFile } from "../../store/last_run.ts";
import { openProject } from "../../store/project.ts";
import { isInsideLoop, treeOf, withRunLock } from "../../store/run_lock.ts";
import { confining, openSandbox } from "../../store/sandbox.ts";
import { tryCheck } from "../../store/try_check.ts";
import { planOnBranch } from "../../store/work_branch.ts";
import { commitOnly } from "../../system/git_worktree.ts";
import { maskAll } from "../../system/secrets.ts";
import { renderUndone } from "../../ui/report/undone.ts";
import { complain, print } from "../../ui/terminal.ts";
import type { Call } from "../command.ts";
import { lastSpec } from "./task.ts";
import { updateLastCheck, updateRecords } from "./users_change.ts";

function emitterFor(task: OpenTask): Emit {
  return betweenRuns(task, (event) => {
    const told = asNotice(maskAll(event));
    if (told) complain(told.text);
  });
}

/** Prints and records how the check came out, and returns the exit code. */
function tellCheck(task: OpenTask, result: Omit<CheckResult, "ms">): number {
  const { command, passed, exitCode } = result;
  const output = passed ? "" : causeOf(result.output);
  betweenRuns(task)({ type: "checked_after_undo", command, passed, exitCode, output });
  updateLastCheck(task, passed);
  print(`\nUndone. \`${oneLine(result.command)}\` ${checkVerdict(result)}.`);
  if (!passed) print(indent(output));
  return passed ? 0 : 1;
}

async function undoInCheckout(spec: WorkspaceSpec, names: string[], signal: AbortSignal): Promise<number> {
  await carryTaskHere(spec.project, spec.taskFile);
  const workspace = await openCheckout(spec, complain);
  const emit = emitterFor(workspace);
  const finished = await finishLastRun(workspace, readIteration(workspace.dir), emit);
  const undone = await undoBoxes(workspace, names, finished, emit);
  updateRecords(workspace);
  print(renderUndone(undone, spec.project.repo!));
  if (workspace.check === undefined) return 0;
  const sandbox = confining(await openSandbox(spec.project, spec.config));
  return tellCheck(workspace, await tryCheck(workspace.check, spec.config, sandbox, signal));
}

async function undoOnBranch(task: BranchTask, names: string[], signal: AbortSignal): Promise<number> {
  const { project, config, config: { settings: { setup } } } = task.spec;
  const emit = emitterFor(task);
  const sandbox = await openSandbox(project, config);
  const copies = new Copies(project, sandbox, config.settings.check);
  return await task.inWorktree(copies, async (workspace, worktree) => {
    const { dir, check, planPath, snapshot: { branch } } = workspace;
    await finishLanding(workspace, emit);
    const undone = await undoBoxes(workspace, names, await finishTakeBack(workspace, emit), emit);
    // A box that changed nothing is reopened by no commit, and the worktree's files are about to go.
    const refusal = await commitOnly(dir, [planPath!], commitSubject(`reopen ${listSome(names)}`));
    if (refusal) throw new UserError(`${planPath} could not be committed on ${branch}: ${refusal}`);
    task.boxes = workspace.boxes;
    updateRecords(task);
    print(renderUndone(undone, project.repo!, branch));
    if (check === undefined) return 0;

    await worktree.takeIgnored({ root: treeOf(project) }, signal).catch((error) => {
      if (!(error instanceof TooLargeError)) throw error;
      complain(`The check runs without your ignored files, since ${error.message}.`);
      return worktree.takeIgnored(undefined, signal);
    });
    const runInCopy = (command: string): ReturnType<typeof tryCheck> =>
      tryCheck(command, config, confining(sandbox), signal, worktree.copy);
    const prepared = setup === undefined ? undefined : await runInCopy(setup);
    return tellCheck(task, prepared?.passed === false ? prepared : await runInCopy(check));
  });
}

/** `ralph undo`. It exits 1 if the check fails afterwards, and the undo stands all the same. */
export async function undo({ args, flags, signal }: Call): Promise<number> {
  const project = await openProject();
  if (isInsideLoop(project)) throw new UserError("Only the user can undo a box, not an agent that ralph started.");
  const { check, sandbox, writable, setup } = lastRunFile(project).read()?.flags ?? {};
  const spec = lastSpec(project, { check, sandbox, writable, setup, ...flags });
  const names = args as string[];
  return await withRunLock(project, async () => {
    const plan = await planOnBranch(project, spec.taskFile);
    return await (plan
      ? undoOnBranch(await BranchTask.open(spec, plan), names, signal)
      : undoInCheckout(spec, names, signal));
  });
}
