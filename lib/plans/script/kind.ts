import { basename, resolve } from "node:path";
import { stopLine } from "../../core/loop/stop.ts";
import { openBoxes } from "../../core/tasks/select_box.ts";
import { UserError } from "../../core/user_error.ts";
import type { PlanState, Step } from "../../engine/loop/work.ts";
import { SCRIPT_DEFAULTS } from "../../store/kind_defaults.ts";
import { createFile } from "../../system/files.ts";
import type { WorkKind } from "../kind.ts";
import type { Host } from "./host.ts";
import type { State } from "./ralph.d.ts";
import { type Loop, readAction } from "./validation.ts";

/** A script's loop, and what the command line adds to it. */
export interface ScriptWork {
  host: Host;
  loop: Loop;
  context: string | null;
}

export function scriptState({ context }: ScriptWork, now: PlanState, commits: number): State {
  const { iteration, boxes, hasUncommittedChanges } = now;
  const todos = openBoxes(boxes).map(({ description }) => description);
  const nextTodo = todos[0] ?? null;
  return { iteration, commits, hasTodos: todos.length > 0, nextTodo, todos, context, hasUncommittedChanges };
}

export const askScript = async ({ loop }: ScriptWork, state: State): Promise<Step> =>
  readAction(await loop.run(state), loop);

async function previewStep(script: ScriptWork, now: PlanState): Promise<Step> {
  const { host } = script;
  const step = await host.guard(() => askScript(script, scriptState(script, now, 0)));
  if (!step) throw new UserError(stopLine(host.signal.reason), host.signal.reason.exitCode);
  return step;
}

export function createEmptyList(taskFile: string): void {
  createFile(taskFile, taskFile.endsWith(".json") ? '{ "userStories": [] }\n' : "# Tasks\n\n");
}

/** A loop that a script defines. This plan is for a dry run; `runScriptLoop` brings the one for a real run. */
export function scriptKind(script: ScriptWork): WorkKind {
  const { host, loop: { name, timeout, pushEvery, maxIterations, continuous } } = script;
  const taskFile = resolve(host.options.dir, script.loop.taskFile);
  return {
    title: name ?? basename(host.options.source),
    taskFile,
    defaults: { ...SCRIPT_DEFAULTS, maxIterations, timeout, pushEvery },
    traits: () => ({ checkFirst: false, claimsToFinish: 0, continuous }),
    createFiles: () => createEmptyList(taskFile),
    plan: () => (now) => previewStep(script, now),
  };
}
