import { type Box, boxId, isOpen } from "../../core/tasks/box.ts";
import { orderProblem } from "../../core/tasks/order_problem.ts";
import { freeBoxes, type IsParked, openBoxes, partsOf, withFinalLast } from "../../core/tasks/select_box.ts";
import type { Problem } from "../../core/text/problem.ts";
import { shortHash } from "../../store/project.ts";

/** One agent's share of the task: a top-level box, with all that is nested in it. */
export interface Job {
  /** `jobN`, for the Nth top-level box. Ticked ones count too, so a tick renames nothing. */
  id: string;
  box: Box;
  /** The boxes that are ticked when the job lands. */
  open: Box[];
  group: number;
  /** The same in every clone and every run, so that git alone can tell how the job stands. */
  branch: string;
}

const topLevel = (boxes: readonly Box[]): Box[] => boxes.filter(({ depth }) => depth === 0);

/** Every id that the task has, those of finished jobs too. */
export const jobIds = (boxes: readonly Box[]): string[] => topLevel(boxes).map((_, index) => `job${index + 1}`);

const slug = (text: string): string => (text.toLowerCase().match(/[a-z\d]+/g) ?? []).slice(0, 4).join("-").slice(0, 32);

/** The jobs that are left, in the order of their groups. `scope` keeps the branches of different tasks apart. */
export function jobsOf(boxes: readonly Box[], defaultGroup: number, scope: string): Job[] {
  const tops = topLevel(boxes);
  const jobs = openBoxes(boxes, "family").map((box): Job => {
    const index = tops.indexOf(box);
    const earlier = tops.slice(0, index).filter(({ description }) => description === box.description).length;
    const hash = shortHash(JSON.stringify([scope, box.description, earlier])).slice(0, 8);
    const branch = `ralph/${slug(box.description) || "job"}-${hash}`;
    const open = [box, ...partsOf(box, boxes)].filter(isOpen);
    return { id: `job${index + 1}`, box, open, group: box.group ?? defaultGroup, branch };
  });
  return jobs.sort((a, b) => a.group - b.group);
}

/** For each job, how many jobs would have to run after it, one after another. */
function chainsBehind(jobs: Job[]): (job: Job) => number {
  const needs = jobs.flatMap((job) => job.open.flatMap(({ needs = [] }) => needs.map((id) => ({ id, job }))));
  const waiting = Map.groupBy(needs, ({ id }) => id);
  const known = new Map<Job, number>();
  return function chain(job: Job): number {
    if (known.has(job)) return known.get(job)!;
    known.set(job, 0);
    const after = job.open.flatMap(({ id = "" }) => waiting.get(id) ?? []).filter((other) => other.job !== job);
    return known.set(job, Math.max(0, ...after.map((other) => 1 + chain(other.job)))).get(job)!;
  };
}

/**
 * The jobs that may start now, led by those that hold up the longest chain. To be in a group is to need every box of
 * the groups before it. A final box is in no group.
 */
export function readyJobs({ boxes, jobs }: { boxes: Box[]; jobs: Job[] }, isParked?: IsParked): Job[] {
  const first = jobs.find(({ box }) => !box.final)?.group;
  const inTurn = new Set(jobs.filter(({ box, group }) => box.final || group === first).map(({ box }) => box));
  const ready = new Set(withFinalLast(freeBoxes(boxes, isParked, "family").filter((box) => inTurn.has(box)), boxes));
  const chain = chainsBehind(jobs);
  return jobs.filter(({ box }) => ready.has(box)).sort((a, b) => chain(b) - chain(a));
}

export const inPlanOrder = (jobs: Job[]): Job[] => jobs.toSorted((a, b) => a.box.line - b.box.line);

/** Why the jobs cannot be put in order, as when one needs a job of a later group. */
export function groupProblem(boxes: readonly Box[], jobs: readonly Job[]): Problem | undefined {
  const groups = new Map(jobs.flatMap(({ box, group }) => [box, ...partsOf(box, boxes)].map(({ id }) => [id, group])));
  for (const { open, group } of jobs) {
    for (const { line, needs } of open) {
      const later = needs?.find((id) => (groups.get(id) ?? group) > group);
      if (later) return { line, message: `this box needs "${later}", which is in a later group. Change its group` };
    }
  }
  return cycleAmong(boxes, jobs);
}

/** A job waits whole for what any part of it needs, so boxes that are in order may still make jobs wait for each other. */
function cycleAmong(boxes: readonly Box[], jobs: readonly Job[]): Problem | undefined {
  if (!boxes.some(({ needs }) => needs)) return undefined;
  const jobOf = new Map(jobs.flatMap(({ box }) => [box, ...partsOf(box, boxes)].map(({ id }) => [id, boxId(box)])));
  const problem = orderProblem(jobs.map(({ box, open }) => {
    const needs = open.flatMap(({ needs = [] }) => needs).flatMap((id) => jobOf.get(id) ?? []);
    return { ...box, id: boxId(box), needs: needs.filter((id) => id !== boxId(box)) };
  }));
  return problem &&
    { ...problem, message: `as jobs with their nested boxes, ${problem.message}, or run without --parallel` };
}

/** What an agent of this job writes in place of `progress.md`, by its path from the project. */
export const reportPath = (runName: string, { id }: Job): string => `${runFolder(runName)}/agent-${id}.md`;

export const runFolder = (runName: string): string => `.ralph/parallel/${runName}`;
