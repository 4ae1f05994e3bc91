import { causeOf } from "../../core/checks/failure_lines.ts";
import { checkVerdict } from "../../core/record/log_line.ts";
import { asNotice } from "../../core/record/notices.ts";
import { indent, oneLine } from "../../core/text/plain_text.ts";
import { UserError } from "../../core/user_error.ts";
import { finishLastRun, openCheckout } from "../../engine/place/after_crash.ts";
import { undoBoxes } from "../../engine/place/undo.ts";
import { betweenRuns } from "../../engine/run/users_changes.ts";
import { readIteration } from "../../store/counters.ts";
import { lastRunFile } from "../../store/last_run.ts";
import { openProject } from "../../store/project.ts";
import { isInsideLoop, withRunLock } from "../../store/run_lock.ts";
import { confining, openSandbox } from "../../store/sandbox.ts";
import { tryCheck } from "../../store/try_check.ts";
import { maskAll } from "../../system/secrets.ts";
import { renderUndone } from "../../ui/report/undone.ts";
import { complain, print } from "../../ui/terminal.ts";
import type { Call } from "../command.ts";
import { lastSpec } from "./task.ts";
import { updateRecords } from "./users_change.ts";

/** `ralph undo`. It exits 1 if the check fails afterwards, and the undo stands all the same. */
export async function undo({ args, flags, signal }: Call): Promise<number> {
  const project = await openProject();
  if (isInsideLoop(project)) throw new UserError("Only the user can undo a box, not an agent that ralph started.");
  const { check, sandbox: confines, writable } = lastRunFile(project).read()?.flags ?? {};
  const spec = lastSpec(project, { check, sandbox: confines, writable, ...flags });
  const sandbox = confining(await openSandbox(project, spec.config));
  return await withRunLock(project, async () => {
    const workspace = await openCheckout(spec, complain);
    const emit = betweenRuns(workspace, (event) => {
      const told = asNotice(maskAll(event));
      if (told) complain(told.text);
    });
    const finished = await finishLastRun(workspace, readIteration(project.dir), emit);
    const undone = await undoBoxes(workspace, args as string[], finished, emit);
    updateRecords(workspace);
    print(renderUndone(undone, project.repo!));
    const { check } = workspace;
    if (check === undefined) return 0;
    const result = await tryCheck(check, spec.config, sandbox, signal);
    print(`\nUndone. \`${oneLine(result.command)}\` ${checkVerdict(result)}.`);
    if (!result.passed) print(indent(causeOf(result.output)));
    return result.passed ? 0 : 1;
  });
}
