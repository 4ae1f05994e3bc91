import { relative } from "node:path";
import { attemptOf } from "../../core/loop/box_attempt.ts";
import { WHOLE_TASK } from "../../core/loop/box_state.ts";
import { type CheckResult, type Outcome, usesIteration } from "../../core/loop/outcome.ts";
import { nothingReady } from "../../core/loop/parking.ts";
import type { Stop } from "../../core/loop/stop.ts";
import type { Emit } from "../../core/record/run_event.ts";
import { type Box, isOpen, namesOfBox } from "../../core/tasks/box.ts";
import { oneLine, shellQuote } from "../../core/text/plain_text.ts";
import { TASK_FILE } from "../../store/paths.ts";
import { mask, maskAll } from "../../system/secrets.ts";
import type { Run } from "../run/run.ts";
import type { Workspace } from "../workspace/workspace.ts";
import { checkWork } from "./check_work.ts";
import { type Work } from "./work.ts";

/** Sets a box aside, unless an answer has come while its agent worked: that may be just what the agent lacked. */
export function parkBox({ workspace: { record } }: Run, box: Box, why: Stop, emit: Emit): void {
  if (record.of(box).hasNewAnswer) return emit({ type: "answers_heard", keys: [box.key] });
  const text = mask(oneLine(why.detail || why.headline, 2000));
  emit({ type: "parked", key: box.key, ...namesOfBox(box), reason: why.reason, text });
}

/** Keeps what an agent has asked about `box`, or about the task as a whole. A question that is known is no news. */
export function recordQuestions({ record }: Workspace, box: Box | undefined, asked: string[] = [], emit: Emit): void {
  for (const text of asked) {
    const known = record.of(box);
    if (known.questions.includes(text) || known.answers.some(({ question }) => question.includes(text))) continue;
    emit({ type: "question", key: box?.key ?? WHOLE_TASK, ...box ? namesOfBox(box) : { id: WHOLE_TASK }, text });
  }
}

/** Keeps what the next agent is to know of an iteration. `leftOpen` is the box that it did not finish. */
export function recordAttempt(
  { workspace, policy }: Work,
  outcome: Outcome,
  leftOpen: Box | undefined,
  emit: Emit,
): void {
  const { focus, markers: { blocked } } = outcome;
  // With its box closed there is nothing to park, but the user is still to hear.
  if (blocked && focus && !isOpen(focus)) recordQuestions(workspace, focus, [blocked], emit);
  if (!usesIteration(outcome)) return;
  if (leftOpen) {
    const ticks = { hasTick: outcome.ticked > 0, hasFailedTick: outcome.tenure?.hasFailedTick };
    emit({ type: "attempted", key: leftOpen.key, attempt: maskAll(attemptOf(outcome)), ...ticks });
  }
  if (policy.byBox && outcome.boxes.total === 0) emit({ type: "closing_words", text: outcome.summary });
}

/** How a run ends when it has open boxes and none to give. `last` is what the latest was parked with. */
export function openBoxesStop(
  { workspace, spec: { taskFile = TASK_FILE } }: Run,
  check?: CheckResult,
  last?: Stop,
): Stop {
  const path = relative(workspace.dir, taskFile);
  const taskFlag = path === TASK_FILE ? "" : ` --task ${shellQuote(path)}`;
  return nothingReady(workspace.boxesAsPlanned(), workspace.record.boxes, { check, last, taskFlag });
}

/** Ends a loop that has open boxes and none to give. Returns undefined if the user has freed one meanwhile. */
export async function endWithOpenBoxes(
  run: Run,
  work: Work,
  isOver: () => boolean,
  last?: Stop,
): Promise<Stop | undefined> {
  const { workspace, workspace: { check: command } } = work;
  const check = command === undefined ? undefined : await checkWork(run, work, command);
  if (!isOver()) return undefined;
  const end = openBoxesStop(run, check, last);
  const { refusal } = workspace.tampering;
  return refusal ? { ...end, advice: `${refusal.replace(/(?<![.?])$/, ".")} ${end.advice}` } : end;
}
