import process from "node:process";
import { UserError } from "../core/user_error.ts";
import { postRequest } from "../store/inbox.ts";
import { openProject, type Project } from "../store/project.ts";
import { runningLoop } from "../store/run_lock.ts";
import { systemClock } from "../system/clock.ts";
import { errorCode } from "../system/files.ts";
import { print } from "../ui/terminal.ts";
import type { Call } from "./command.ts";

const POLL_MS = 50;

function loopPid(project: Project): number {
  const holder = runningLoop(project);
  if (!holder) throw new UserError(`No loop is running in ${project.dir}.`);
  return holder.pid;
}

/** Asks the loop to stop after its iteration, and says so. */
export function requestPause(project: Project): string {
  const pid = loopPid(project);
  postRequest(project, "pause");
  return `The loop (pid ${pid}) will pause after this iteration.`;
}

/** Waits for the loop that is running now, if any. */
export async function loopEnded(project: Project, signal: AbortSignal): Promise<void> {
  const pid = runningLoop(project)?.pid;
  while (pid && runningLoop(project)?.pid === pid && !signal.aborted) await systemClock.sleep(POLL_MS, signal);
}

async function interrupt(project: Project, signal: AbortSignal): Promise<void> {
  const pid = loopPid(project);
  try {
    process.kill(pid, "SIGINT");
  } catch (error) {
    if (errorCode(error) === "EPERM") throw new UserError(`The loop (pid ${pid}) is another user's. Stop it as them.`);
  }
  await loopEnded(project, signal);
  if (!signal.aborted) print(`The loop (pid ${pid}) was interrupted, and has ended.`);
}

export async function stop({ args: [dir], options, signal }: Call): Promise<number> {
  const project = await openProject(dir);
  if (options.now) await interrupt(project, signal);
  else print(`${requestPause(project)} \`ralph stop --now\` interrupts it.`);
  return signal.reason?.exitCode ?? 0;
}
