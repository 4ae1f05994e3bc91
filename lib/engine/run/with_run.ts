import { isDone, type Stop, type StopReason } from "../../core/loop/stop.ts";
import type { Report } from "../../core/record/report.ts";
import { notice } from "../../core/record/run_event.ts";
import { messageOf } from "../../core/user_error.ts";
import { saveReport } from "../../store/reports.ts";
import { withRunLock } from "../../store/run_lock.ts";
import { holdAwake } from "../../system/awake.ts";
import { stopProgramsWhen } from "../../system/deadline.ts";
import { maskAll } from "../../system/secrets.ts";
import { measureCheckpoints } from "../checkpoint/checkpoint_refs.ts";
import { finishLastRun } from "../place/after_crash.ts";
import { watchingFolder } from "./folder_watch.ts";
import { notifying } from "./notify.ts";
import type { Listener } from "./run_events.ts";
import { errorStop, openRun, type Run, type RunEnd, type RunSpec, type World } from "./run.ts";

/** The next run must not resume the context in which the agent came to one of these. */
const IN_CIRCLES: StopReason[] = ["gutter", "stagnation_detected", "completion_signals", "test_saturation"];

/** A run that has been told to stop may get no answer from git, and its report must still be written. */
async function tellCheckpointsSize({ spec: { project: { repo, privateDir } }, emit }: Run): Promise<void> {
  const size = repo && await measureCheckpoints({ repo, privateDir }).catch(() => undefined);
  if (size) emit({ type: "checkpoints_size", ...size });
}

/** Saves what outlasts the run. A failure here must not hide why the run ended. */
function saveEnd({ sessions, workspace, requests, emit, spec }: Run, end: Stop, report: Report): void {
  try {
    if (isDone(end) || end.reason === "interrupted" || IN_CIRCLES.includes(end.reason)) sessions.reset(end.reason);
    requests.keepSteering();
    for (const { text } of isDone(end) ? requests.withdrawSteering() : []) {
      emit(notice("warn", "STEER", `not delivered, since the work is done: ${text}`));
    }
    workspace.close(isDone(end));
    saveReport(spec.project.dir, report);
  } catch (error) {
    if (end.reason !== "error") emit(notice("warn", "STATE", messageOf(error)));
  }
}

/** The frame round any work: the lock, the shared state and the record. Whatever `body` does, the run gets an end. */
export function withRun(
  spec: RunSpec,
  world: World,
  listener: Listener,
  body: (run: Run) => Promise<Stop>,
): Promise<RunEnd> {
  const allowSleep = holdAwake();
  return withRunLock(spec.project, async () => {
    const run = await openRun(spec, world, listener);
    const notifyEnd = notifying(spec.config.settings.notify, spec.project.dir, run.events);
    const work = finishLastRun(run.workspace, run.counters.iteration, run.emit).then(() => body(run));
    const end = maskAll(run.requests.explain(await watchingFolder(work.catch(errorStop), run.abort)));
    run.requests.close();
    run.copies.close();
    run.events.recorder.restore();
    await tellCheckpointsSize(run);
    const report = run.events.report(end, run.workspace.boxes);
    saveEnd(run, end, report);
    run.emit({ type: "run_finished", stop: end });
    run.events.recorder.flush();
    await notifyEnd(end);
    run.events.recorder.close();
    return { stop: end, report };
  }).finally(() => {
    stopProgramsWhen(undefined);
    allowSleep();
  });
}
