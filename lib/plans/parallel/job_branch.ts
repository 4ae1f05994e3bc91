import { oneLine } from "../../core/plain_text.ts";
import { git, isAncestor, resolveCommit } from "../../system/git.ts";
import { trailerValues } from "../../system/git_worktree.ts";
import type { Job } from "./job.ts";

// How a job stands is written in its commits, so every clone, and every run after a crash, reads the same.

const FINISHED = "Ralph-Finished";
const LANDED = "Ralph-Landed";
const WEAKENED = "Ralph-Weakened";

/** A `spent` branch is left from an earlier box with the same words, and has landed already. */
export type BranchState = { is: "missing" } | { is: "begun" | "finished" | "spent"; tip: string };

const message = (subject: string, trailer: string, weakened: string[]): string =>
  [`ralph: ${subject}`, "", trailer, ...weakened.map((text) => `${WEAKENED}: ${oneLine(text, 500)}`)].join("\n");

/** For the last commit of a job's branch. */
export const finishMessage = (job: Job, weakened: string[]): string =>
  message(`finish ${job.id}`, `${FINISHED}: ${job.branch}`, weakened);

/** For the commit that merges `tip` and ticks the box. */
export const landingMessage = (job: Job, tip: string, weakened: string[]): string =>
  message(oneLine(job.box.description, 65), `${LANDED}: ${tip}`, weakened);

export const weakenedIn = (dir: string, range: string): Promise<string[]> => trailerValues(dir, WEAKENED, range);

/** `refs` is where to look for the branch, such as `refs/heads`. `base` is the target's tip. */
export async function branchState(dir: string, job: Job, refs: string, base: string): Promise<BranchState> {
  const tip = await resolveCommit(dir, `${refs}/${job.branch}`);
  if (!tip) return { is: "missing" };
  if (!(await trailerValues(dir, FINISHED, `${tip}^!`)).includes(job.branch)) return { is: "begun", tip };
  const landed = await isAncestor(dir, tip, base) &&
    await git(dir, ["rev-list", "-1", `--grep=^${LANDED}: ${tip}`, `${tip}..${base}`, "--"]) !== "";
  return { is: landed ? "spent" : "finished", tip };
}
