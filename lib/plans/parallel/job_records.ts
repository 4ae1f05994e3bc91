import { join } from "node:path";
import { parkingFor } from "../../core/loop/parking.ts";
import { endsTheRun, type Stop, stop, stopLine } from "../../core/loop/stop.ts";
import { errorEntry } from "../../core/record/log_line.ts";
import type { Emit, JobState } from "../../core/record/run_event.ts";
import { formatClock } from "../../core/text/format.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { parkBox } from "../../engine/loop/box_outcome.ts";
import { errorStop, type Run, showBoxes } from "../../engine/run/run.ts";
import type { Listener } from "../../engine/run/run_events.ts";
import { branchBoxesFile } from "../../store/work_branch.ts";
import { CappedLog } from "../../system/capped_log.ts";
import { readText, writeAtomic } from "../../system/files.ts";
import { maskAll } from "../../system/secrets.ts";
import type { TasksAtCommit } from "./committed_tasks.ts";
import { type Job, runFolder } from "./job.ts";

const COLUMNS = ["job", "group", "state", "branch", "box", "detail"];

/** Tells of each job: to the run, in the manifest, and in the job's own log. */
export class JobRecords {
  private readonly folder: string;
  /** The manifest's rows by job, those of the run that this one resumes included. */
  private readonly rows: Map<string, string>;
  private readonly logs = new Map<string, CappedLog>();
  private readonly iterations = new Map<string, number>();

  constructor(private readonly run: Run, runName: string) {
    this.folder = join(run.workspace.dir, runFolder(runName));
    const earlier = (readText(join(this.folder, "manifest.tsv")) ?? "").split("\n").slice(1).filter(Boolean);
    this.rows = new Map(earlier.map((row) => [row.split("\t")[0], row]));
    run.events.listeners.add(this.listen);
  }

  tell(jobs: Job | Job[], state: JobState, detail?: string): void {
    for (const { id, group, branch, box: { description: title } } of [jobs].flat()) {
      this.run.events.emitter(id)({
        type: "job",
        title,
        state,
        detail,
        branch: state === "queued" ? undefined : branch,
      });
      this.rows.set(id, [id, group, state, branch, oneLine(title), oneLine(detail ?? "", 500)].join("\t"));
    }
    writeAtomic(join(this.folder, "manifest.tsv"), `${[COLUMNS.join("\t"), ...this.rows.values()].join("\n")}\n`);
  }

  /** Tells why a job ended short of done, and parks its box. What stops the whole run is not the job's failure. */
  unfinished(job: Job, end: Stop): void {
    this.tell(job, endsTheRun(end) ? "queued" : "failed", stopLine(end));
    if (endsTheRun(end)) return this.run.gate.close(end);
    parkBox(this.run, job.box, parkingFor(end) === end ? end : stop("jobs_failed", stopLine(end)), this.emitter(job));
  }

  failed(job: Job, why: string): void {
    this.tell(job, "failed", why);
    parkBox(this.run, job.box, stop("jobs_failed", why), this.emitter(job));
  }

  emitter({ id }: Job): Emit {
    return this.run.events.emitter(id);
  }

  landed(job: Job, target: string, commit: string): void {
    this.tell(job, "done", `landed on ${target} as ${commit.slice(0, 7)}`);
  }

  lastIteration({ id }: Job): number {
    return this.iterations.get(id) ?? this.run.counters.iteration;
  }

  /** The run's boxes are the target branch's, which need not be the one that is checked out. */
  showBoxes({ boxes }: TasksAtCommit): void {
    const { workspace, events } = this.run;
    if (workspace.boxesElsewhere !== boxes) {
      branchBoxesFile(workspace.dir, events.runId).write({ boxes: maskAll(boxes) });
    }
    workspace.boxesElsewhere = boxes;
    showBoxes(this.run);
  }

  close(): void {
    this.run.events.listeners.delete(this.listen);
    for (const log of this.logs.values()) log.close();
  }

  private readonly listen: Listener = (event, { job, at }, line) => {
    if (job === undefined || line === undefined) return;
    if (event.type === "iteration_started") this.iterations.set(job, event.iteration);
    const limit = this.run.spec.config.settings.logLimit * 1024;
    if (!this.logs.has(job)) this.logs.set(job, new CappedLog(join(this.folder, `${job}.log`), limit));
    try {
      this.logs.get(job)!.append(`[${formatClock(at)}] ${errorEntry(event, line) ?? line}\n`);
    } catch (error) {
      // This may be the middle of an agent's stream, where nobody could catch it.
      this.run.abort(errorStop(error));
    }
  };
}
