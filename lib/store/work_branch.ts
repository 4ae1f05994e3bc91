import { realpathSync } from "node:fs";
import { join, relative } from "node:path";
import * as z from "zod/mini";
import { type Box, boxSchema, isTicked, tally } from "../core/tasks/box.ts";
import { pairBoxes } from "../core/tasks/box_pairing.ts";
import { isNewTask } from "../core/tasks/dropped.ts";
import { parseTaskFile } from "../core/tasks/task_file.ts";
import { isFile } from "../system/files.ts";
import { askGit, currentBranch, isAncestor, readCommitted, resolveCommit } from "../system/git.ts";
import { type Project, shortHash } from "./project.ts";
import { runFile } from "./runs.ts";
import { StateFile } from "./state_file.ts";
import { readTaskFile, withTag } from "./task_file.ts";

/** `base` is where the branch stood when the run began. */
const schema = z.object({ name: z.string(), base: z.string() });

/** Names the branch that a task's last run landed its jobs on, where that was not the checkout's. */
export function workBranchFile(project: Project, taskFile: string | undefined): StateFile<z.infer<typeof schema>> {
  const key = shortHash(taskFile ? relative(project.dir, taskFile) : "");
  return new StateFile(join(project.privateDir, `work-branch-${key}.json`), schema);
}

/** A copy of the boxes that a run's jobs went by, for the dashboard, which starts no git. */
export const branchBoxesFile = (dir: string, runId: string): StateFile<{ boxes: Box[] }> =>
  new StateFile(runFile(dir, runId, "boxes.json"), z.object({ boxes: z.array(boxSchema) }));

/** A task's plan as its work branch has it. */
export interface PlanOnBranch {
  branch: string;
  boxes: Box[];
}

/** After a squash or a rebase, only the ticks tell that the checkout has the branch's work. */
function hasTicksOf(here: Box[], onBranch: Box[], atStart: Box[]): boolean {
  const { pairs } = pairBoxes(onBranch, here);
  const ticked = onBranch.filter(isTicked);
  return ticked.length > tally(atStart).done && ticked.every((box) => pairs.get(box)?.status === "completed");
}

/**
 * The plan that the user's commands are about, if it is on a work branch. That ends once the branch is checked out
 * here, merged or deleted, or the checkout has another task.
 */
export async function planOnBranch(project: Project, taskFile: string | undefined): Promise<PlanOnBranch | undefined> {
  const { dir } = project;
  const work = workBranchFile(project, taskFile).read();
  if (!work || !taskFile || !isFile(taskFile) || await currentBranch(dir) === work.name) return undefined;
  const tip = await resolveCommit(dir, `refs/heads/${work.name}`);
  if (!tip || (tip !== work.base && await isAncestor(dir, tip, "HEAD"))) return undefined;

  const path = relative(dir, realpathSync(taskFile));
  const boxesAt = async (commit: string): Promise<Box[]> => {
    const bytes = (await readCommitted(dir, commit, [path])).get(path);
    return bytes ? parseTaskFile(withTag(join(dir, path)), bytes).boxes : [];
  };
  const boxes = await boxesAt(tip);
  const here = readTaskFile(taskFile).boxes;
  const atFork = await boxesAt(await askGit(dir, ["merge-base", "HEAD", tip]) ?? work.base);
  const isOver = boxes.length === 0 || isNewTask(boxes, here) || hasTicksOf(here, boxes, atFork);
  return isOver ? undefined : { branch: work.name, boxes };
}
