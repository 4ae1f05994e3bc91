import { relative } from "node:path";
import { agentsSettingsFile, readAgentsSettings } from "../../store/agents_settings.ts";
import { ControlFiles } from "../../store/control_files.ts";
import type { Project } from "../../store/project.ts";
import { withRunLock } from "../../store/run_lock.ts";
import type { Snapshot } from "../../system/git_snapshot.ts";
import { hasBranchedOff } from "./git_history.ts";
import { allowForSwitch } from "./left_branch.ts";
import { lastBranchFile, taskStateFile } from "./task_state.ts";
import { snapshotOf } from "./working_tree.ts";

/** Puts back what an agent deleted just before a crash, so that the work can be found again. Says what it did. */
export async function restoreAfterCrash(project: Project): Promise<string[]> {
  const controls = new ControlFiles(project);
  const taken = controls.recall();
  if (!taken) return [];
  // Taking the lock ends whatever the dead run left running.
  return await withRunLock(project, async () => {
    const now = await snapshotOf(project);
    // Halfway through a rebase the files are those of some older commit, so the copies wait for its end.
    if (now.operation?.name === "rebase") return [];
    const isSameWork = now.branch === taken.branch ||
      (taken.task && await hasBranchedOff(project.dir, taken.task, taken, now));
    const said = isSameWork ? controls.restore() : [];
    said.push(...controls.setDraftsAside());
    controls.discard();
    return said;
  });
}

/** A run reads its settings before it opens a workspace, so their record must know of a switch by then. */
export async function recordSwitch(project: Project): Promise<void> {
  const record = readAgentsSettings(project);
  if (!record.inFlight) return;
  await allowForSwitch(project.dir, record, await snapshotOf(project));
  agentsSettingsFile(project).write(record);
}

/** The present branch, unless it was made during an unfinished iteration: then the one on which that began. */
export async function branchOfTaskState(
  project: Project,
  taskFile: string | undefined,
  now: Snapshot,
): Promise<string | undefined> {
  const last = lastBranchFile(project, taskFile).read();
  if (!taskFile || !last || last.branch === now.branch) return now.branch;
  const state = taskStateFile(project, taskFile, last.branch).read();
  const before = { branch: last.branch, head: state?.head };
  return state?.inFlight && await hasBranchedOff(project.dir, relative(project.dir, taskFile), before, now)
    ? last.branch
    : now.branch;
}
