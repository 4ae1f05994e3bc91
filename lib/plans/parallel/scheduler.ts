import { isParkedIn } from "../../core/loop/box_state.ts";
import { tooManyParked } from "../../core/loop/parking.ts";
import type { Stop } from "../../core/loop/stop.ts";
import { notice } from "../../core/record/run_event.ts";
import type { IsParked } from "../../core/tasks/select_box.ts";
import { plural } from "../../core/text/format.ts";
import { errorStop } from "../../engine/run/run.ts";
import type { TasksAtCommit } from "./committed_tasks.ts";
import { doJob } from "./do_job.ts";
import { inPlanOrder, type Job, readyJobs } from "./job.ts";
import type { ParallelRun } from "./parallel_run.ts";
import { Slots } from "./slots.ts";

/** One has its agent, one its trials and one its landing. Each has a worktree, so more would only fill the disk. */
const JOBS_PER_SLOT = 3;

/** What becomes of jobs once their agents are done. */
export interface Receiver {
  /** Resolves when no more will happen to the job for now. */
  add(job: Job, tip: string): Promise<void> | void;
  /** The branches of the jobs that it keeps, which must not start again. */
  readonly waiting: string[];
}

/** Starts each job as soon as all that it needs has landed and a slot is free. */
export class Scheduler {
  /** By their branches: the jobs that have an agent, are being judged, or are being handed on. */
  private readonly busy = new Map<string, Promise<void>>();
  private readonly announced = new Set<string | number>();
  private readonly slots: Slots;
  /** How many jobs may yet launch an agent. */
  private unfinished = 0;
  private wake = (): void => {};

  constructor(private readonly parallel: ParallelRun, private readonly receiver: Receiver) {
    this.slots = new Slots(parallel.run.spec.config.settings.maxParallel, () => this.wake());
    parallel.run.events.listeners.add((event) => {
      if (event.type === "boxes") this.wake();
    });
  }

  /** Says so, once so many jobs have been parked that no more are started. */
  get gaveUp(): Stop | undefined {
    return tooManyParked(this.parallel.run.workspace.record.state.parkedInARow);
  }

  /** The jobs that lack only a slot. */
  ready(atCommit: TasksAtCommit, taken = this.taken()): Job[] {
    return readyJobs(atCommit, this.isParked).filter(({ branch }) => !taken.has(branch));
  }

  /** Does the first job that is ready, and hands it on. */
  async runNext(): Promise<void> {
    const { run, target, tasks, records } = this.parallel;
    const atCommit = await tasks.at(await target.tip());
    records.showBoxes(atCommit);
    const [job] = inPlanOrder(this.ready(atCommit));
    if (!job || run.gate.closed || this.gaveUp) return;
    this.announceJobs(atCommit);
    await this.work(job);
  }

  /** Returns once no job is at work, and none can start. */
  async runUntilIdle(): Promise<void> {
    const { run, target, tasks, records } = this.parallel;
    try {
      while (true) {
        const changed = new Promise<void>((resolve) => this.wake = resolve);
        // Noted first, since a job that lands during the read is still open in what was read.
        const [taken, wasIdle] = [this.taken(), this.busy.size === 0];
        const atCommit = await tasks.at(await target.tip());
        records.showBoxes(atCommit);
        if (!run.gate.closed && !this.gaveUp) this.fillSlots(atCommit, this.ready(atCommit, taken));
        if (wasIdle && this.busy.size === 0) return;
        await changed;
      }
    } finally {
      await Promise.all(this.busy.values());
      run.budget.width = 1;
    }
  }

  private get isParked(): IsParked {
    return isParkedIn(this.parallel.run.workspace.record.boxes);
  }

  private taken(): Set<string> {
    return new Set([...this.busy.keys(), ...this.receiver.waiting]);
  }

  private isNew(name: string | number): boolean {
    return !this.announced.has(name) && Boolean(this.announced.add(name));
  }

  private announceJobs({ jobs }: TasksAtCommit): void {
    const fresh = jobs.filter(({ box, branch }) => !box.human && !this.isParked(box) && this.isNew(branch));
    this.parallel.records.tell(fresh, "queued");
  }

  private fillSlots(atCommit: TasksAtCommit, ready: Job[]): void {
    const { run, target } = this.parallel;
    const { maxParallel, defaultGroup } = run.spec.config.settings;
    // No money is kept back for a slot that stays empty.
    run.budget.width = Math.max(1, Math.min(maxParallel, this.unfinished + ready.length));
    this.announceJobs(atCommit);
    if (ready.length > 0 && this.isNew(ready[0].group)) {
      const name = ready[0].group === defaultGroup ? "" : `${ready[0].group}: `;
      run.emit(
        notice(
          "info",
          "GROUP",
          `${name}${plural(ready.length, "job")} from ${target.name}, ${run.budget.width} at once`,
        ),
      );
    }
    // A final box would not see a job that began after it.
    const isLooking = (): boolean => atCommit.jobs.some(({ box, branch }) => box.final && this.busy.has(branch));
    const room = Math.min(this.slots.freeCount, JOBS_PER_SLOT * maxParallel - this.busy.size);
    for (const job of ready.slice(0, room)) {
      if (!isLooking()) this.busy.set(job.branch, this.work(job));
    }
  }

  private async work(job: Job): Promise<void> {
    const slot = this.slots.forJob();
    this.unfinished++;
    await slot.take();
    try {
      const { tip } = await doJob(this.parallel, job, slot).finally(() => {
        this.unfinished--;
        slot.free();
      });
      if (tip) await this.receiver.add(job, tip);
    } catch (error) {
      // Even a job's failure may not be recordable, as on a full disk.
      this.parallel.run.abort(errorStop(error));
    }
    this.busy.delete(job.branch);
    this.wake();
  }
}
