import { isDone, type Stop, stop, stopLine, type StopReason } from "../../core/loop/stop.ts";
import { boxesEvent, type JobState } from "../../core/record/run_event.ts";
import { isOpen } from "../../core/tasks/box.ts";
import { plural, quoteSome } from "../../core/text/format.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { checkInPlace } from "../../engine/loop/check.ts";
import { endsTheRun, runJobs } from "../../engine/loop/jobs.ts";
import { runLoop } from "../../engine/loop/loop.ts";
import type { Work } from "../../engine/loop/plan.ts";
import { errorStop, type Run } from "../../engine/run/run.ts";
import { type WorkKind, workOf } from "../kind.ts";
import { type BoxJob, BoxJobs } from "./box_jobs.ts";

const ATTEMPTS = 2;

/** The jobs share one folder, so after one of these no other could finish either. */
const SPOILS_THE_FOLDER: StopReason[] = ["criteria_dropped", "tests_weakened", "branch_changed", "error"];

/** Gives each open box its own fresh agent, one at a time, and runs the check when none is left. */
export function runSubagents(run: Run, kind: WorkKind): Promise<Stop> {
  return new Subagents(run, kind).workThrough();
}

class Subagents {
  private readonly boxes = new BoxJobs();
  private iterations = 0;
  private progresses = 0;
  private idleBoxes = 0;

  constructor(private readonly run: Run, private readonly kind: WorkKind) {
    run.events.listeners.add((event) => {
      if (event.type !== "iteration_finished") return;
      if (event.counted) this.iterations++;
      if (event.progress) this.progresses++;
    });
  }

  async workThrough(): Promise<Stop> {
    const { run, run: { workspace, gate } } = this;
    this.reportProgress();
    // Agents may add boxes, which get their turn in the next round.
    while (!gate.closed) {
      const jobs = this.boxes.takeNew(workspace.boxes);
      if (jobs.length === 0) break;
      for (const job of jobs) this.report(job, "queued");
      await runJobs(run, jobs, 1, (job) => this.runJob(job));
    }

    const open = workspace.boxes.filter(isOpen).map(({ description }) => oneLine(description, 100));
    // An ordinary loop has the last word: it runs the check, and has an agent mend what that finds.
    if (open.length === 0) {
      return await runLoop(run, this.withinCap(workOf(this.kind, workspace, { attempts: ATTEMPTS })));
    }
    const advice = "See `ralph logs --errors`, make those boxes clearer, and run it again.";
    const detail = `${plural(open.length, "box is", "boxes are")} still open: ${quoteSome(open, 10)}.`;
    return gate.closed ?? stop("jobs_failed", detail, { advice });
  }

  private async runJob(job: BoxJob): Promise<Stop> {
    const { run, run: { workspace } } = this;
    await workspace.look();
    const box = this.boxes.find(job, workspace.boxes);
    if (!box || !isOpen(box)) {
      this.report(job, "done", "no longer open");
      return stop("plan_complete");
    }
    const whole = this.withinCap(workOf(this.kind, workspace, { attempts: ATTEMPTS, runsCheck: false }));
    if (run.gate.closed) return run.gate.closed;

    this.report(job, "running");
    const { iterations: before, progresses } = this;
    const parts = this.boxes.partsOf(job, workspace.boxes);
    const required: Work["plan"]["required"] = (boxes) => [this.boxes.find(job, boxes) ?? []].flat();
    const end = await runLoop(run, { ...whole, job: job.id, plan: { ...whole.plan, required } }).catch(errorStop);
    if (SPOILS_THE_FOLDER.includes(end.reason)) run.gate.close(end);
    const lacksAnAttempt = end.reason === "max_iterations" && this.iterations - before < ATTEMPTS;
    if (lacksAnAttempt) this.closeAtCap();
    const wasSplit = end.reason === "max_iterations" && this.boxes.partsOf(job, workspace.boxes).length > parts.length;
    if (wasSplit) this.boxes.postpone(job);
    if (this.progresses > progresses) this.idleBoxes = 0;
    // A box whose parts have failed was bound to fail too.
    else if (end.reason === "max_iterations" && !parts.some(isOpen)) this.noteIdleBox();
    if (isDone(end)) this.report(job, "done");
    else this.report(job, wasSplit || lacksAnAttempt || endsTheRun(end) ? "queued" : "failed", stopLine(end));
    this.reportProgress();

    if (whole.policy.checkEach && workspace.check && !run.gate.closed && workspace.boxes.some(isOpen)) {
      await checkInPlace(run, workspace, run.emit);
    }
    return end;
  }

  /** The cap is on the whole run, so a loop gets what is left of it. With nothing left, no agent starts. */
  private withinCap(work: Work): Work {
    const cap = work.policy.maxIterations;
    if (cap === 0) return work;
    if (this.iterations >= cap) this.closeAtCap();
    return { ...work, policy: { ...work.policy, maxIterations: cap - this.iterations } };
  }

  /** A box has too few attempts to open a circuit of its own, so the boxes share this one. */
  private noteIdleBox(): void {
    if (++this.idleBoxes < this.run.spec.config.settings.noProgressThreshold) return;
    const detail = `the agents of ${plural(this.idleBoxes, "box", "boxes")} in a row changed nothing in the project.`;
    this.run.gate.close(stop("stagnation_detected", detail));
  }

  private closeAtCap(): void {
    const detail = `after ${plural(this.iterations, "iteration")}, the work is not finished.`;
    this.run.gate.close(stop("max_iterations", detail));
  }

  private report({ id, box }: BoxJob, state: JobState, detail?: string): void {
    this.run.events.emitter(id)({ type: "job", title: box.description, state, detail });
  }

  private reportProgress(): void {
    this.run.emit(boxesEvent(this.run.workspace.boxes));
  }
}
