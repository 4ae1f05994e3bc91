import { type Box, isOpen } from "../../core/tasks/box.ts";
import { matchBoxes } from "../../core/tasks/box_changes.ts";

/** One box's job. `box` is the box as it was last seen. */
export interface BoxJob {
  id: string;
  box: Box;
}

/** In the file's order, except that a box comes after those nested in it, since it rests on them. */
function childrenFirst(boxes: Box[]): Box[] {
  const ordered: Box[] = [];
  const parents: Box[] = [];
  for (const box of boxes) {
    while (parents.length > 0 && parents.at(-1)!.depth >= box.depth) ordered.push(parents.pop()!);
    parents.push(box);
  }
  return [...ordered, ...parents.reverse()];
}

/** Gives each open box one job, and follows the boxes while agents reword, move, drop and restore them. */
export class BoxJobs {
  private readonly jobs: BoxJob[] = [];
  private readonly postponed = new Set<BoxJob>();
  private seen: Box[] = [];

  /** Jobs for the open boxes that have had none, and those that were postponed. */
  takeNew(boxes: Box[]): BoxJob[] {
    this.follow(boxes);
    const known = new Map(this.jobs.map((job) => [job.box, job]));
    return childrenFirst(boxes).filter(isOpen).flatMap((box) => {
      const earlier = known.get(box);
      if (earlier) return this.postponed.delete(earlier) ? earlier : [];
      this.jobs.push({ id: `box${this.jobs.length + 1}`, box });
      return this.jobs.at(-1)!;
    });
  }

  /** Has a job come round again, after the boxes that are nested in its own. */
  postpone(job: BoxJob): void {
    this.postponed.add(job);
  }

  /** The boxes that are nested in a job's. */
  partsOf(job: BoxJob, boxes: Box[]): Box[] {
    const box = this.find(job, boxes);
    const below = box ? boxes.slice(boxes.indexOf(box) + 1) : [];
    const end = below.findIndex(({ depth }) => depth <= box!.depth);
    return end < 0 ? below : below.slice(0, end);
  }

  /** A job's box among `boxes`, unless it is gone. */
  find(job: BoxJob, boxes: Box[]): Box | undefined {
    this.follow(boxes);
    return boxes.includes(job.box) ? job.box : undefined;
  }

  private follow(boxes: Box[]): void {
    if (boxes === this.seen) return;
    const moved = matchBoxes(this.seen, boxes);
    const survivors = new Set(moved.values());
    const lost = this.jobs.map(({ box }) => box).filter((box) => !moved.has(box));
    const restored = matchBoxes(lost, boxes.filter((box) => !survivors.has(box)));
    for (const job of this.jobs) job.box = moved.get(job.box) ?? restored.get(job.box) ?? job.box;
    this.seen = boxes;
  }
}
