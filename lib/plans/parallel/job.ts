import { type Box, isOpen } from "../../core/tasks/box.ts";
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

function families(boxes: readonly Box[]): Box[][] {
  const found: Box[][] = [];
  for (const box of boxes) {
    if (box.depth === 0 || found.length === 0) found.push([box]);
    else found[found.length - 1].push(box);
  }
  return found;
}

const idAt = (index: number): string => `job${index + 1}`;

/** Every id that the task has, those of finished jobs too. */
export const jobIds = (boxes: readonly Box[]): string[] => families(boxes).map((_, index) => idAt(index));

const slug = (text: string): string => (text.toLowerCase().match(/[a-z\d]+/g) ?? []).slice(0, 4).join("-").slice(0, 32);

/** The jobs that are left, in the order of their groups. `scope` keeps the branches of different tasks apart. */
export function jobsOf(boxes: readonly Box[], defaultGroup: number, scope: string): Job[] {
  const namesakes = new Map<string, number>();
  const jobs = families(boxes).map((family, index): Job => {
    const [box] = family;
    const earlier = namesakes.get(box.description) ?? 0;
    namesakes.set(box.description, earlier + 1);
    const key = shortHash(JSON.stringify([scope, box.description, earlier])).slice(0, 8);
    const branch = `ralph/${slug(box.description) || "job"}-${key}`;
    return { id: idAt(index), box, open: family.filter(isOpen), group: box.group ?? defaultGroup, branch };
  });
  return jobs.filter(({ open }) => open.length > 0).sort((a, b) => a.group - b.group);
}

/** The jobs that may run now. */
export const nextGroup = (jobs: readonly Job[]): Job[] => jobs.filter(({ group }) => group === jobs[0].group);

/** What an agent of this job writes in place of `progress.md`, by its path from the project. */
export const reportPath = (runName: string, { id }: Job): string => `${runFolder(runName)}/agent-${id}.md`;

export const runFolder = (runName: string): string => `.ralph/parallel/${runName}`;
