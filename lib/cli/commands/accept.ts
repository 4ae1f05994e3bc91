import { oneLine } from "../../core/text/plain_text.ts";
import { UserError } from "../../core/user_error.ts";
import type { WorkspaceSpec } from "../../engine/workspace/spec.ts";
import { Workspace } from "../../engine/workspace/workspace.ts";
import { postRequest, readRequests, removeRequest } from "../../store/inbox.ts";
import { readReport } from "../../store/reports.ts";
import { isInsideLoop, runningLoop, withRunLock } from "../../store/run_lock.ts";
import { sleep } from "../../system/clock.ts";
import { complain, print } from "../../ui/terminal.ts";

function tell(accepted: string[]): void {
  const list = accepted.map((text) => `  ${oneLine(text)}`).join("\n");
  print(list ? `Accepted:\n${list}` : "There was nothing to accept.");
}

/** `ralph task accept`. A running loop holds the record, so it is asked to change it. */
export async function acceptChanges(spec: WorkspaceSpec, signal: AbortSignal): Promise<void> {
  const { project } = spec;
  if (isInsideLoop(project)) {
    throw new UserError("Only the user can accept changes to the task, not an agent that ralph started.");
  }
  if (runningLoop(project)) {
    const soFar = (): string[] => readReport(project.dir, Date.now())?.accepted ?? [];
    const earlier = soFar().length;
    const id = postRequest(project, "accept");
    const waits = (): boolean => readRequests(project).some((request) => request.id === id);
    while (waits() && runningLoop(project) && !signal.aborted) await sleep(50, signal);
    if (!waits()) return tell(soFar().slice(earlier));
    removeRequest(project, id);
  }
  await withRunLock(project, async () => tell(await (await Workspace.open(spec, complain)).accept(() => {})));
}
