import { endsTheRun, isDone, type Stop, stop, stopLine } from "../../core/loop/stop.ts";
import type { JobState } from "../../core/record/run_event.ts";
import { type Box, type BoxKey, isOpen } from "../../core/tasks/box.ts";
import { partsOf, selectBoxes } from "../../core/tasks/select_box.ts";
import { plural, quoteSome } from "../../core/text/format.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import type { Parts, Work } from "../../engine/loop/work.ts";
import type { Run } from "../../engine/run/run.ts";

const ATTEMPTS = 2;

/** Gives each open box its own fresh agent, one at a time. The check runs when none is left. */
export function withSubagents(run: Run, work: Work): Work {
  const whole = { ...work, policy: { ...work.policy, attempts: ATTEMPTS } };
  return { ...whole, parts: new Subagents(run, whole) };
}

class Subagents implements Parts {
  /** The job of each box that has been queued. */
  private readonly jobs = new Map<BoxKey, string>();
  private readonly splitBoxes = new Set<BoxKey>();
  private queue: Box[] = [];
  private current?: { box: Box; work: Work; parts: Box[]; progress: boolean };
  /** Once every box has been ticked, what is left is the whole loop's. */
  private isOver = false;
  private idleBoxes = 0;

  constructor(private readonly run: Run, private readonly whole: Work) {
    run.events.listeners.add((event) => {
      if (event.type === "iteration_finished" && event.progress && this.current) this.current.progress = true;
    });
  }

  select(): Work | Stop | undefined {
    const { run: { gate, workspace: { boxes } }, whole } = this;
    if (this.current || this.isOver) return this.current?.work;
    const open = selectBoxes(boxes);
    const box = open.length > 0 && gate.closed ? undefined : this.nextBox(boxes);
    if (box) {
      const policy = { ...whole.policy, runsCheck: false, keepsCircuit: false, continue: false };
      const work = { ...whole, policy, only: box.key, job: this.jobs.get(box.key) };
      this.current = { box, work, parts: partsOf(box, boxes), progress: false };
      this.report(box, "running");
      return work;
    }
    this.isOver = open.length === 0;
    if (this.isOver) return undefined;
    const names = quoteSome(open.map(({ description }) => oneLine(description, 100)), 10);
    return gate.closed ?? stop("jobs_failed", `${plural(open.length, "box is", "boxes are")} still open: ${names}.`, {
      advice: "See `ralph logs --errors`, make those boxes clearer, and run it again.",
    });
  }

  ended(end: Stop): void {
    const { boxes } = this.run.workspace;
    const { box, parts, progress } = this.current!;
    this.current = undefined;
    const now = boxes.find(({ key }) => key === box.key);
    const isCap = end.reason === "max_iterations" && end.scope !== "job";
    const ranOut = end.reason === "max_iterations" && !isCap;
    const wasSplit = ranOut && now !== undefined && partsOf(now, boxes).length > parts.length;
    if (wasSplit) this.splitBoxes.add(box.key);
    if (progress) this.idleBoxes = 0;
    // A box whose parts have failed was bound to fail too.
    else if (ranOut && !parts.some(isOpen)) this.noteIdleBox();
    if (isDone(end)) this.report(now ?? box, "done");
    else this.report(now ?? box, wasSplit || isCap || endsTheRun(end) ? "queued" : "failed", stopLine(end));
  }

  private nextBox(boxes: Box[]): Box | undefined {
    // Boxes that agents add, and those that they split, get their turn when the others have had theirs.
    if (this.queue.length === 0) {
      this.queue = selectBoxes(boxes, "part").filter(({ key }) => !this.jobs.has(key) || this.splitBoxes.delete(key));
      for (const box of this.queue) {
        if (!this.jobs.has(box.key)) this.jobs.set(box.key, `box${this.jobs.size + 1}`);
        this.report(box, "queued");
      }
    }
    const next = this.queue.shift();
    const box = boxes.find(({ key }) => key === next?.key);
    if (!next || (box && isOpen(box))) return box;
    this.report(box ?? next, "done", "no longer open");
    return this.nextBox(boxes);
  }

  /** A box has too few attempts to open a circuit of its own, so the boxes share this one. */
  private noteIdleBox(): void {
    if (++this.idleBoxes < this.whole.policy.noProgressThreshold) return;
    const detail = `the agents of ${plural(this.idleBoxes, "box", "boxes")} in a row changed nothing in the project.`;
    this.run.gate.close(stop("stagnation_detected", detail));
  }

  private report({ key, description }: Box, state: JobState, detail?: string): void {
    this.run.events.emitter(this.jobs.get(key))({ type: "job", title: description, state, detail });
  }
}
