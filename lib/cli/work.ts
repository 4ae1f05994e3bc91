import type { WorkKind } from "../plans/kind.ts";
import { promptKind } from "../plans/prompt.ts";
import { taskKind } from "../plans/task.ts";
import { findWork, refuseTemplate } from "../store/find_work.ts";
import type { Project } from "../store/project.ts";
import { loadConfig } from "../store/settings.ts";
import type { Call } from "./command.ts";
import { exitCodeOf, launch, type LaunchOptions } from "./launch.ts";
import { openForRun, prepare, type Prepared } from "./prepare.ts";

/** The task file or prompt project that is in the folder, or that the settings name. */
export function foundKind({ flags }: Call, { dir }: Project): WorkKind {
  const work = findWork(loadConfig({ dir, flags }));
  refuseTemplate(dir, work);
  const { taskFile, promptFile } = work;
  return promptFile ? promptKind(dir, { taskFile, promptFile }) : taskKind(dir, taskFile);
}

export async function launchFoundWork(call: Call, options: LaunchOptions = {}): ReturnType<typeof launch> {
  const project = await openForRun(call, call.args[0]);
  const again = (): Promise<Prepared> => prepare(call, project, foundKind(call, project));
  return await launch(call, await again(), { ...options, again });
}

export const runFoundWork = async (call: Call, options?: LaunchOptions): Promise<number> =>
  exitCodeOf(await launchFoundWork(call, options));
