import { ControlFiles } from "../store/control_files.ts";
import type { Project } from "../store/project.ts";
import { withRunLock } from "../store/run_lock.ts";
import { currentBranch } from "../system/git.ts";
import { operationUnderWay } from "../system/git_operation.ts";

/** Puts back what an agent deleted just before a crash, so that the work can be found again. Says what it did. */
export async function restoreAfterCrash(project: Project): Promise<string[]> {
  const controls = new ControlFiles(project);
  if (!controls.recall()) return [];
  // Taking the lock ends whatever the dead run left running.
  return await withRunLock(project, async () => {
    // Halfway through a rebase the files are those of some older commit, so the copies wait for its end.
    if (project.repo && operationUnderWay(project.repo)?.name === "rebase") return [];
    const branch = project.repo && await currentBranch(project.dir);
    const said = branch === controls.branch ? controls.restore() : [];
    controls.discard();
    return said;
  });
}
