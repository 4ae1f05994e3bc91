import { relative } from "node:path";
import { attemptOf, WHOLE_TASK } from "../../core/loop/box_record.ts";
import { type CheckResult, type Outcome, usesIteration } from "../../core/loop/outcome.ts";
import { nothingReady } from "../../core/loop/parking.ts";
import type { Stop } from "../../core/loop/stop.ts";
import { type Box, boxId, isOpen } from "../../core/tasks/box.ts";
import { oneLine, shellQuote } from "../../core/text/plain_text.ts";
import { TASK_FILE } from "../../store/paths.ts";
import { maskAll } from "../../system/secrets.ts";
import { type Run, showBoxes } from "../run/run.ts";
import { checkInPlace } from "../run/run_check.ts";
import type { Work } from "./work.ts";

/** Sets a box aside. The status has it before the event does, which sends the status to the user. */
export function parkBox(run: Run, box: Box, why: Stop, job?: string): void {
  const parking = maskAll({ ...why, detail: oneLine(why.detail || why.headline, 2000) });
  if (!run.workspace.history.park(box, parking)) return;
  showBoxes(run);
  run.events.emitter(job)({ type: "parked", id: boxId(box), reason: why.reason, text: parking.detail });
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
  for (const text of outcome.markers.questions ?? []) {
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
