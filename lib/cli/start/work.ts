import { relative } from "node:path";
import type { Stop } from "../../core/loop/stop.ts";
import { UsageError } from "../../core/user_error.ts";
import type { WorkKind } from "../../plans/kind.ts";
import { promptKind } from "../../plans/prompt.ts";
import { taskKind } from "../../plans/task.ts";
import { findWork, refuseTemplate } from "../../store/find_work.ts";
import type { Project } from "../../store/project.ts";
import { type Config, loadConfig, usesJobs } from "../../store/settings.ts";
import { flagOf } from "../../store/settings_table.ts";
import { type Call, exitCodeOf } from "../command.ts";
import { negationOf } from "../setting_options.ts";
import { settingsOn } from "../verb_options.ts";
import { openForRun, prepare, type Prepared } from "./prepare.ts";
import { type StartOptions, startRun } from "./start_run.ts";

/** The task file or prompt project that is in the folder, or that the settings name. */
export function foundKind({ flags }: Call, project: Project): WorkKind {
  const { dir } = project;
  const work = findWork(loadConfig({ project, flags }));
  refuseTemplate(dir, work);
  const { taskFile, promptFile } = work;
  return promptFile ? promptKind(dir, { taskFile, promptFile }) : taskKind(dir, taskFile);
}

function refuseParallelFlags({ input: { flags } }: Config): void {
  const stray = settingsOn("Parallel").find((name) => name !== "parallel" && name !== "worktree" && name in flags);
  if (!stray) return;
  const flag = flags[stray] === false ? negationOf(stray) : flagOf(stray);
  const modes = stray === "setup" ? "--parallel or --worktree" : "--parallel";
  throw new UsageError(`${flag} is for parallel mode. Add ${modes}, or leave it out.`);
}

export async function launchFoundWork(call: Call, options: StartOptions = {}): Promise<Stop | undefined> {
  const project = await openForRun(call, call.args[0]);
  // One iteration is one agent, whatever the settings say.
  const once = options.traits?.once;
  const asked = once ? { ...call, flags: { ...call.flags, parallel: false, worktree: false } } : call;
  const again = (): Promise<Prepared> => prepare(asked, project, foundKind(asked, project));
  const prepared = await again();
  const { config, taskFile, promptFile } = prepared.spec;
  if (config.settings.follow && config.settings.pr && !once && !call.shared) {
    return await (await import("../queue/follow_run.ts")).followRun(call, prepared, options, launchFoundWork);
  }
  // The files are named, since a later search might find others.
  const named = (path: string | undefined): string | undefined => path && relative(project.dir, path);
  const isPromptsPlan = promptFile && !config.given.has("taskFile");
  const files = { taskFile: isPromptsPlan ? undefined : named(taskFile), promptFile: named(promptFile) };
  const command = { command: "loop", args: [], flags: { ...call.flags, ...files } };
  if (usesJobs(config.settings)) {
    return await (await import("./parallel.ts")).launchParallel(call, prepared, { ...options, command });
  }
  if (!once) refuseParallelFlags(config);
  return await startRun(call, prepared, { ...options, again, command });
}

export const runFoundWork = async (call: Call, options?: StartOptions): Promise<number> =>
  exitCodeOf(await launchFoundWork(call, options));
