import { causeOf } from "../../core/checks/failure_lines.ts";
import { withHonestPipelines } from "../../core/checks/pipelines.ts";
import { checkVerdict } from "../../core/record/log_line.ts";
import { asNotice } from "../../core/record/notices.ts";
import type { Emit } from "../../core/record/run_event.ts";
import { boxId } from "../../core/tasks/box.ts";
import { listSome } from "../../core/text/format.ts";
import { indent, oneLine, plainText } from "../../core/text/plain_text.ts";
import { UserError } from "../../core/user_error.ts";
import { undoBoxes } from "../../engine/workspace/undo.ts";
import { Workspace } from "../../engine/workspace/workspace.ts";
import { readIteration } from "../../store/counters.ts";
import { lastRunFile } from "../../store/last_run.ts";
import { openProject } from "../../store/project.ts";
import { isInsideLoop, withRunLock } from "../../store/run_lock.ts";
import { runCommand, shell } from "../../system/command.ts";
import { mask } from "../../system/secrets.ts";
import { complain, factTable, print } from "../../ui/terminal.ts";
import type { Call } from "../command.ts";
import { lastSpec } from "./task.ts";
import { updateRecords } from "./users_change.ts";

/** `ralph undo`. It exits 1 if the check fails afterwards, and the undo stands all the same. */
export async function undo({ args, flags, signal }: Call): Promise<number> {
  const project = await openProject();
  if (isInsideLoop(project)) throw new UserError("Only the user can undo a box, not an agent that ralph started.");
  const { check } = lastRunFile(project).read()?.flags ?? {};
  const spec = lastSpec(project, check === undefined ? flags : { check, ...flags });
  const emit: Emit = (event) => {
    const told = asNotice(event);
    if (told) complain(told.text);
  };
  return await withRunLock(project, async () => {
    const workspace = await Workspace.open(spec, complain);
    await workspace.reportRecovery(emit, readIteration(project.dir));
    const { boxes, files, commit, command } = await undoBoxes(workspace, args as string[], emit);
    updateRecords(workspace);
    print(factTable({
      Reopened: listSome(boxes.map(boxId), 20),
      "Taken back": listSome(files, 20) || "nothing, as it changed nothing",
      Commit: commit?.slice(0, 7),
      "To restore": command,
    }, 1000));
    const { check } = workspace;
    if (check === undefined) return 0;
    const timeout = spec.config.settings.checkTimeout;
    const { exitCode, output } = await runCommand(shell(withHonestPipelines(check)), {
      cwd: project.dir,
      timeout,
      signal,
    });
    print(`\nUndone. \`${oneLine(mask(check))}\` ${checkVerdict({ passed: exitCode === 0, exitCode })}.`);
    if (exitCode !== 0) print(indent(causeOf(mask(plainText(output)))));
    return exitCode === 0 ? 0 : 1;
  });
}
