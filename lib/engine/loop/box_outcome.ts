import { relative } from "node:path";
import { attemptOf, WHOLE_TASK } from "../../core/loop/box_record.ts";
import { type CheckResult, type Outcome, usesIteration } from "../../core/loop/outcome.ts";
import { nothingReady } from "../../core/loop/parking.ts";
import type { Stop } from "../../core/loop/stop.ts";
import { notice } from "../../core/record/run_event.ts";
import { type Box, boxId, isOpen } from "../../core/tasks/box.ts";
import { commitSubject, listSome } from "../../core/text/format.ts";
import { oneLine, shellQuote } from "../../core/text/plain_text.ts";
import { UserError } from "../../core/user_error.ts";
import { TASK_FILE } from "../../store/paths.ts";
import { StoppedError } from "../../system/deadline.ts";
import { maskAll } from "../../system/secrets.ts";
import { type Run, showBoxes } from "../run/run.ts";
import { checkInPlace } from "../run/run_check.ts";
import type { Work } from "./work.ts";

/** Sets a box aside. The status has it before the event does, which sends the status to the user. */
export function parkBox(run: Run, box: Box, why: Stop, job?: string): void {
  const parking = maskAll({ ...why, detail: oneLine(why.detail || why.headline, 2000) });
  if (!run.workspace.history.park(box, parking)) return;
  showBoxes(run);
  run.events.emitter(job)({
    type: "parked",
    id: boxId(box),
    reason: why.reason,
    text: parking.detail,
    again: run.workspace.history.of(box).wasParked,
  });
}

/** Takes out the work of a parked box that has broken the check, so that the next box starts green. */
export async function takeOutIfBroken(run: Run, { workspace, history, job }: Work, box: Box): Promise<void> {
  const { work } = workspace;
  if (work.broken?.by !== box.key) return;
  work.broken = undefined;
  const emit = run.events.emitter(job);
  const change = await workspace.files?.changeOf([box], work.spansOf([box]).filter(({ afterCrash }) => !afterCrash));
  if (!change?.files.length) return;
  try {
    if (workspace.snapshot.operation) throw new UserError(`a ${workspace.snapshot.operation.name} is under way`);
    if (change.conflicts.length > 0) {
      throw new UserError(`other work is mixed with it in ${listSome(change.conflicts)}`);
    }
    const command = await workspace.own.takeOut(
      change,
      `${commitSubject(box.description, "revert")}\n\nIt broke the check.`,
      emit,
    );
    work.close([box], "undone");
    const files = change.files.map(({ path }) => path);
    const why = `its work broke the check, and was taken out. This brings it back: ${command}`;
    history.noteAttempt(box, {
      iteration: work.latest!.iteration,
      words: "",
      files: oneLine(listSome(files), 150),
      why,
    });
    emit({ type: "taken_out", id: boxId(box), files, command });
  } catch (error) {
    if (!(error instanceof UserError) || error instanceof StoppedError) throw error;
    emit(notice("warn", "REVERTED", `nothing of ${boxId(box)}, though it broke the check: ${error.message}`));
  }
}

/** Keeps what the next agent at this box is to know, and what the user is asked. `isFinished` where a job is. */
export function recordAttempt(
  run: Run,
  { history, policy, box: own, job }: Work,
  outcome: Outcome,
  isFinished: boolean,
): void {
  const box = own ?? outcome.focus;
  if ((!policy.byBox && !own) || outcome.branchChanged) return;
  const { questions = [], blocked } = outcome.markers;
  // With its box closed there is nothing to park, but the user is still to hear.
  for (const text of blocked && box && !isOpen(box) ? [...questions, blocked] : questions) {
    if (!history.ask(box, text)) continue;
    showBoxes(run);
    run.events.emitter(job)({ type: "question", id: box ? boxId(box) : WHOLE_TASK, text });
  }
  if (!usesIteration(outcome) || outcome.interrupt) return;
  if (box && isOpen(box) && !isFinished) history.noteAttempt(box, maskAll(attemptOf(outcome)));
  if (!own) history.noteWords(outcome.text);
}

/** How a run ends when it has open boxes and none to give. `last` is what the latest was parked with. */
export function openBoxesStop({ workspace, spec }: Run, check?: CheckResult, last?: Stop): Stop {
  const path = relative(workspace.dir, spec.taskFile!);
  const taskFlag = path === TASK_FILE ? "" : ` --task ${shellQuote(path)}`;
  return nothingReady(workspace.boxesAsPlanned(), workspace.history.records, { check, last, taskFlag });
}

/** Ends a loop that has open boxes and none to give. Nothing comes back if the user has freed one meanwhile. */
export async function endWithOpenBoxes(
  run: Run,
  work: Work,
  isOver: () => boolean,
  last?: Stop,
): Promise<Stop | undefined> {
  const { workspace, job } = work;
  const check = workspace.check === undefined ? undefined : await checkInPlace(run, workspace, run.events.emitter(job));
  if (run.signal.aborted || !isOver()) return run.signal.reason;
  const end = openBoxesStop(run, check, last);
  const { refusal } = workspace.tampering;
  return refusal ? { ...end, advice: `${refusal.replace(/(?<![.?])$/, ".")} ${end.advice}` } : end;
}
