import { join, resolve } from "node:path";
import type { QueueStatus } from "../../core/record/queue_status.ts";
import { isActive, notStarted, type Status } from "../../core/record/status.ts";
import type { Box } from "../../core/tasks/box.ts";
import { SECOND } from "../../core/text/duration.ts";
import { isoTime } from "../../core/text/format.ts";
import { messageOf } from "../../core/user_error.ts";
import { currentWork } from "../../store/current_task.ts";
import { isTemplate } from "../../store/find_work.ts";
import { ACTIVITY_LOG, ERRORS_LOG, STATUS } from "../../store/paths.ts";
import type { Project } from "../../store/project.ts";
import { readQueue } from "../../store/queue_file.ts";
import { readStatus } from "../../store/status_file.ts";
import { readTaskFile } from "../../store/task_file.ts";
import { branchBoxesFile } from "../../store/work_branch.ts";
import { readLastLines } from "../../system/file_tail.ts";
import { statOf } from "../../system/files.ts";
import { crashedLoop } from "../crash.ts";

/** All that the dashboard shows, as the files had it at one moment. */
export interface Snapshot {
  now: number;
  dir: string;
  status: Status;
  boxes: readonly Box[];
  /** The ends of the two logs. */
  activity: readonly string[];
  errors: readonly string[];
  queue?: QueueStatus;
  /** The named loop to resume, after a crash. */
  crashed?: string;
  /** Why a file could not be read. */
  problem?: string;
}

const ACTIVITY_LINES = 1000;
const ERROR_LINES = 200;

function stampOf(path: string): string {
  const stats = statOf(path);
  return `${path} ${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
}

/** Reads a file again only when it has changed. */
function whenChanged<Value>(read: (path: string) => Value): (path: string) => Value {
  let last: { stamp: string; value: Value } | undefined;
  return (path) => {
    const stamp = stampOf(path);
    if (last?.stamp !== stamp) last = { stamp, value: read(path) };
    return last.value;
  };
}

/** An entry of the error log is a line, and some indented output. The last of that usually says the most. */
function oneLineEach(lines: string[]): string[] {
  return lines.join("\n").split(/\n(?=\S)/).filter((entry) => /^\S/.test(entry)).map((entry) => {
    const [head, ...output] = entry.trimEnd().split("\n");
    return output.length > 0 ? `${head}: ${output.at(-1)!.trim()}` : head;
  });
}

/** The last run's task file, or else the one that a run would take. */
function taskFileOf(project: Project, status: Status): string | undefined {
  const { live } = status;
  if (live) return live.task_file ? resolve(project.dir, live.task_file) : undefined;
  const work = currentWork(project, status);
  return work && !isTemplate(work) ? work.taskFile : undefined;
}

/** Watches one project's state files. It never writes, and never throws. */
export class SnapshotReader {
  private readonly boxes = whenChanged((path) => readTaskFile(path).boxes);
  /** The gauge shows the context's size, so its many log lines are left out. */
  private readonly activity = whenChanged((path) =>
    readLastLines(path, ACTIVITY_LINES).filter((line) => !/^\S+ \S+ (\[\S+\] )?TOKENS: /.test(line))
  );
  private readonly errors = whenChanged((path) => oneLineEach(readLastLines(path, ERROR_LINES)));
  private last?: { stamp: string; snapshot: Snapshot };

  constructor(private readonly project: Project) {}

  /** The very same object comes back until the loop writes something, or the second is over. */
  read(now: number): Snapshot {
    const stamp = `${Math.floor(now / SECOND)} ${stampOf(join(this.project.dir, STATUS))}`;
    if (this.last?.stamp !== stamp) this.last = { stamp, snapshot: this.readFiles(now) };
    return this.last.snapshot;
  }

  /** Jobs may land on another branch than the checkout's. Once they are over, the newer of the two plans counts. */
  private boxesOf(taskFile: string, status: Status): Box[] {
    const copy = status.live && branchBoxesFile(this.project.dir, status.live.run_id);
    const copiedAt = copy && statOf(copy.path)?.mtimeMs;
    const isCurrent = copiedAt && (isActive(status) || copiedAt > (statOf(taskFile)?.mtimeMs ?? 0));
    return (isCurrent && copy.read()?.boxes) || this.boxes(taskFile);
  }

  private readFiles(now: number): Snapshot {
    const { project, project: { dir } } = this;
    let problem: string | undefined;
    function attempt<Value>(read: () => Value): Value | undefined {
      try {
        return read();
      } catch (error) {
        problem ??= messageOf(error);
        return undefined;
      }
    }
    const status = attempt(() => readStatus(dir, now)) ?? notStarted(isoTime(now));
    const taskFile = attempt(() => taskFileOf(project, status));
    const written = attempt(() => taskFile === undefined ? [] : this.boxesOf(taskFile, status)) ?? [];
    // Only in a prompt project does a heading make boxes optional.
    const hasOptional = attempt(() =>
      status.live ? status.live.optional_sections : currentWork(project, status)?.promptFile
    );
    const boxes = hasOptional ? written : written.map((box) => box.optional ? { ...box, optional: false } : box);
    const activity = attempt(() => this.activity(join(dir, ACTIVITY_LOG))) ?? [];
    const errors = attempt(() => this.errors(join(dir, ERRORS_LOG))) ?? [];
    const crashed = attempt(() => crashedLoop(dir, status));
    const queue = attempt(() => readQueue(dir));
    return { now, dir, status, boxes, activity, errors, queue, crashed, problem };
  }
}
