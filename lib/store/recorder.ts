import { existsSync } from "node:fs";
import { join } from "node:path";
import { errorEntry } from "../core/record/log_line.ts";
import type { Origin, RunEvent } from "../core/record/run_event.ts";
import type { Status } from "../core/record/status.ts";
import { isBoxEvent } from "../core/record/fold.ts";
import { healthMark } from "../core/stream/context_meter.ts";
import { formatClock, isoTime } from "../core/text/format.ts";
import { indent } from "../core/text/plain_text.ts";
import { CappedLog } from "../system/capped_log.ts";
import { makeFolder } from "../system/files.ts";
import { keepToOwner, writePrivate } from "../system/private_files.ts";
import { JournalWriter } from "./journal.ts";
import { ACTIVITY_LOG, AT_ROOT, ERRORS_LOG, RUNS } from "./paths.ts";
import { JOURNAL, runFile } from "./runs.ts";
import type { StateFile } from "./state_file.ts";
import { isOurKind, statusFile, statusJson } from "./status_file.ts";
import type { TaskRecord } from "./task_record.ts";

const FLUSH_MS = 100;
const FLUSH_CHARS = 32 * 1024;
/** A check may be deleting `.ralph/`, and would fail if a file turned up there meanwhile. */
const FLUSHED_AT_ONCE: RunEvent["type"][] = ["run_started", "waiting", "check_started"];

export function mayWriteRootStatus(dir: string): boolean {
  const path = join(dir, AT_ROOT.status);
  return !existsSync(path) || isOurKind(path);
}

export interface RecorderOptions {
  dir: string;
  runId: string;
  record: TaskRecord;
  atRoot: boolean;
  limitBytes: number;
  status: Status;
  /** Hears of a failed write, which may come from a timer or the middle of a stream. */
  onError(error: unknown): void;
}

/** The one writer of a run's logs, journal, raw streams and status. */
export class Recorder {
  private readonly activityLogs: CappedLog[];
  private readonly errorLog: CappedLog;
  private readonly journal: JournalWriter;
  private readonly streams = new Map<string | undefined, CappedLog>();
  private readonly statusFile: StateFile<Status>;
  private activity = "";
  private errors = "";
  private timer?: ReturnType<typeof setTimeout>;
  private stamp = { second: 0, text: "" };

  constructor(private readonly options: RecorderOptions) {
    const { dir, runId, atRoot, limitBytes } = options;
    const log = (path: string): CappedLog => new CappedLog(join(dir, path), limitBytes);
    this.activityLogs = (atRoot ? [ACTIVITY_LOG, AT_ROOT.log] : [ACTIVITY_LOG]).map(log);
    this.errorLog = log(ERRORS_LOG);
    this.journal = new JournalWriter(runFile(dir, runId, JOURNAL));
    this.statusFile = statusFile(dir);
    // The prompt sends the agent to the error log, so it must exist.
    this.errorLog.append("");
    makeFolder(join(dir, RUNS));
    keepToOwner(join(dir, RUNS));
  }

  record(event: RunEvent, origin: Origin, line: string | undefined): void {
    if (line !== undefined) this.log(event, origin, line);
    const frequent = event.type === "activity" || event.type === "context" || event.type === "raw";
    if (!frequent) this.attempt(() => this.journal.append({ ...event, ...origin }));
    if (!frequent && !isBoxEvent(event)) this.attempt(() => this.options.record.add(event, origin));
    if (!frequent && FLUSHED_AT_ONCE.includes(event.type)) this.flush();
    else if (this.activity.length > FLUSH_CHARS) this.attempt(() => this.flushLogs());
    else this.timer ??= setTimeout(() => this.flush(), FLUSH_MS);
  }

  /** Keeps what an agent printed, as it came. */
  recordStream(job: string | undefined, chunk: Uint8Array): void {
    const name = job ? `stream-${job}.log` : "stream.log";
    const { dir, runId, limitBytes } = this.options;
    if (!this.streams.has(job)) this.streams.set(job, new CappedLog(runFile(dir, runId, name), limitBytes));
    this.attempt(() => this.streams.get(job)!.append(chunk));
  }

  /** Puts back what an agent deleted, and brings the logs up to date for the next one. */
  restore(): void {
    this.attempt(() => {
      for (const log of this.logs()) log.restore();
      this.flushLogs();
    });
    this.closeJobStreams();
  }

  flush(): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    const { dir, atRoot, status } = this.options;
    status.timestamp = isoTime(Date.now());
    this.attempt(() => this.flushLogs());
    this.attempt(() => {
      this.statusFile.write(status);
      if (atRoot && mayWriteRootStatus(dir)) writePrivate(join(dir, AT_ROOT.status), statusJson(status));
    });
  }

  close(): void {
    this.restore();
    this.flush();
    for (const log of this.logs()) log.close();
  }

  private logs(): CappedLog[] {
    const { journal, options: { record } } = this;
    return [...this.activityLogs, this.errorLog, journal.log, record.log, ...this.streams.values()];
  }

  /** Jobs come and go, so theirs are reopened when needed. */
  private closeJobStreams(): void {
    for (const [job, stream] of this.streams) {
      if (job === undefined) continue;
      stream.close();
      this.streams.delete(job);
    }
  }

  private log(event: RunEvent, { at, job }: Origin, line: string): void {
    const second = Math.floor(at / 1000);
    if (second !== this.stamp.second) this.stamp = { second, text: `[${formatClock(at)}]` };
    const { context_tokens, live } = this.options.status;
    const mark = healthMark({ tokens: context_tokens ?? 0, rotateAt: live?.context?.rotate_at ?? Infinity });
    const tag = job ? `[${job}] ` : "";
    const start = `${this.stamp.text} ${mark} ${tag}`;
    this.activity += `${line.includes("\n") ? indent(line, start) : start + line}\n`;
    const error = errorEntry(event, tag + line);
    if (error) this.errors += `${this.stamp.text} ${error}\n`;
  }

  private flushLogs(): void {
    const { activity, errors } = this;
    this.activity = this.errors = "";
    if (errors) this.errorLog.append(errors);
    if (activity) { for (const log of this.activityLogs) log.append(activity); }
  }

  private attempt(write: () => void): void {
    try {
      write();
    } catch (error) {
      this.options.onError(error);
    }
  }
}
