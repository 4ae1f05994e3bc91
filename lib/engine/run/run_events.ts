import { isDeepStrictEqual } from "node:util";
import type { Stop } from "../../core/loop/stop.ts";
import { withKills } from "../../core/record/kills.ts";
import { countUnpriced, launchesOf } from "../../core/record/launches.ts";
import { logLine } from "../../core/record/log_line.ts";
import { buildReport, type Report } from "../../core/record/report.ts";
import type { Emit, JournalEntry, Origin, RunEvent } from "../../core/record/run_event.ts";
import { notStarted, type Status } from "../../core/record/status.ts";
import { isBoxEvent } from "../../core/record/fold.ts";
import { journalCost, secondsOf } from "../../core/record/totals.ts";
import { updateStatus } from "../../core/record/update_status.ts";
import type { Box } from "../../core/tasks/box.ts";
import { SECOND } from "../../core/text/duration.ts";
import { isoTime } from "../../core/text/format.ts";
import { readJournalAt } from "../../store/journal.ts";
import { Recorder, type RecorderOptions } from "../../store/recorder.ts";
import { newRunId, pruneRuns, readJournal } from "../../store/runs.ts";
import type { Warn } from "../../store/state_file.ts";
import { readStatus } from "../../store/status_file.ts";
import { maskAll } from "../../system/secrets.ts";

/** `line` is the event as the activity log has it, and `status` already holds the event. */
export type Listener = (event: RunEvent, origin: Origin, line: string | undefined, status: Status) => void;

export interface RunEventsOptions extends Omit<RecorderOptions, "runId" | "status"> {
  title: string;
  hasNewTask: boolean;
  /** When the task's last agent ended, if that is known. */
  agentsEnd?: number;
  warn: Warn;
}

/** Takes a run's events to its status, its files and its listeners. After a crash it carries on the same record. */
export class RunEvents {
  readonly runId: string;
  readonly afterCrash: boolean;
  /** How long the run had worked when it crashed, or 0. */
  readonly msBeforeCrash: number;
  readonly status: Status;
  readonly recorder: Recorder;
  readonly listeners = new Set<Listener>();
  private lastBoxes?: RunEvent;

  constructor(private readonly options: RunEventsOptions) {
    const { dir, title, warn } = options;
    const now = Date.now();
    const last = readStatus(dir, now, warn);
    this.afterCrash = last.status === "crashed" && last.live?.title === title && !options.hasNewTask;
    this.runId = this.afterCrash ? last.live!.run_id : newRunId(now);
    if (!this.afterCrash) pruneRuns(dir);
    const before = withKills(readJournal(dir, this.runId), options);
    const cost_incomplete = countUnpriced(launchesOf(before)) > 0;
    this.status = { ...notStarted(isoTime(now)), ...journalCost(before), cost_incomplete };
    this.msBeforeCrash = secondsOf(before) * SECOND;
    this.recorder = new Recorder({ ...options, runId: this.runId, status: this.status });
  }

  emitter(job?: string): Emit {
    return (unmasked) => {
      const origin = { at: Date.now(), job };
      // The record is private, and must have ids and the user's answers as they are. A failure to write it throws.
      if (isBoxEvent(unmasked)) this.options.record.add(unmasked, origin);
      // What an agent does is masked as it is read, and comes too fast to be searched twice.
      const event = unmasked.type === "activity" || unmasked.type === "context" ? unmasked : maskAll(unmasked);
      const line = logLine(event, origin.at);
      updateStatus(this.status, event, origin, line);
      this.recorder.record(event, origin, line);
      for (const listener of this.listeners) listener(event, origin, line, this.status);
    };
  }

  /** Leaves out an event that is no news. */
  updateBoxes(event: RunEvent): void {
    if (!isDeepStrictEqual(event, this.lastBoxes)) this.emitter()(event);
    this.lastBoxes = event;
  }

  /** The report as it would read if the run ended now with `stop`. */
  report(stop: Stop, boxes: Box[]): Report {
    const end: JournalEntry = { type: "run_finished", stop, at: Date.now() };
    const { dir, record } = this.options;
    const run = [...readJournal(dir, this.runId), maskAll(end)];
    const task = maskAll([...readJournalAt(record.path), end]);
    return buildReport(run, task, maskAll(boxes));
  }
}
