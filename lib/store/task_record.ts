import { join } from "node:path";
import { causeOf } from "../core/checks/failure_lines.ts";
import { type BoxState, type BoxStates, stateOf } from "../core/loop/box_state.ts";
import type { BoxEvent } from "../core/record/box_event.ts";
import type { JournalEntry, Origin, RunEvent } from "../core/record/run_event.ts";
import type { RecordState } from "../core/record/record_state.ts";
import { applyEvent, foldRecord } from "../core/record/fold.ts";
import type { Box } from "../core/tasks/box.ts";
import type { CappedLog } from "../system/capped_log.ts";
import { JournalWriter, readJournalAt } from "./journal.ts";
import type { Project } from "./project.ts";

/** No box's state and no task's report needs these. */
const LEFT_OUT: RunEvent["type"][] = [
  "calls",
  "allowance",
  "boxes",
  "check_started",
  "circuit",
  "notice",
];

/** The user's files are changed right after these events, so the events must outlast even a loss of power. */
const SYNCED: RunEvent["type"][] = ["take_back_began", "landing_began"];

/** Of a check's output, only the lines that tell why it failed. */
function lastingPart(event: RunEvent): RunEvent {
  if (event.type !== "check_finished") return event;
  const { check } = event;
  return { ...event, check: { ...check, output: check.passed ? "" : causeOf(check.output) } };
}

export const recordsFolder = ({ privateDir }: Project): string => join(privateDir, "tasks");

export const recordPath = (project: Project, taskId: string): string => join(recordsFolder(project), `${taskId}.jsonl`);

/** The events of all of a task's runs, out of reach of `git clean` and of the pruning of runs, and what they come to. */
export class TaskRecord {
  readonly state: Readonly<RecordState>;
  private readonly writer: JournalWriter;
  private readonly unwritten: JournalEntry[] = [];

  /** Reads the record, and writes nothing. */
  constructor(readonly path: string) {
    this.state = foldRecord(readJournalAt(path));
    this.writer = new JournalWriter(path);
  }

  get log(): CappedLog {
    return this.writer.log;
  }

  get boxes(): BoxStates {
    return this.state.boxes;
  }

  of(box: Box | undefined): Readonly<BoxState> {
    return stateOf(this.boxes, box);
  }

  add(event: RunEvent, origin: Origin): void {
    if (LEFT_OUT.includes(event.type)) return;
    this.flush();
    this.writer.append({ ...lastingPart(event), ...origin });
    if (SYNCED.includes(event.type)) this.log.sync();
    applyEvent(this.state, event);
  }

  /** For what is found out as a task is opened, which may be only to look at it. The next write stores the event. */
  addLater(event: BoxEvent): void {
    this.unwritten.push({ ...event, at: Date.now(), betweenRuns: true });
    applyEvent(this.state, event);
  }

  /** Begins a new record with the entries of another. The next write stores them. */
  startWith(entries: readonly JournalEntry[]): void {
    for (const entry of entries) this.unwritten.push(entry);
    if (entries.length > 0) Object.assign(this.state, foldRecord(entries));
  }

  flush(): void {
    while (this.unwritten.length > 0) {
      this.writer.append(this.unwritten[0]);
      this.unwritten.shift();
    }
  }
}
