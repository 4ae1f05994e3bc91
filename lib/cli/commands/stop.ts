import process from "node:process";
import { UserError } from "../../core/user_error.ts";
import { postRequest } from "../../store/inbox.ts";
import { liveLoop, readLoop } from "../../store/named/loops.ts";
import { openProject, type Project, projectDir } from "../../store/project.ts";
import { pauseQueue, runningQueue } from "../../store/queue_file.ts";
import { runningLoop } from "../../store/run_lock.ts";
import { sleep } from "../../system/clock.ts";
import { errorCode, isFolder } from "../../system/files.ts";
import type { LockHolder } from "../../system/lock.ts";
import { print } from "../../ui/terminal.ts";
import type { Call } from "../command.ts";

const POLL_MS = 50;
const PAUSE = { kind: "pause", text: "" } as const;

const holderOf = (project: Project): LockHolder | undefined => runningLoop(project) ?? runningQueue(project);

function loopPid(project: Project): number {
  const holder = holderOf(project);
  if (!holder) throw new UserError(`No loop is running in ${project.dir}.`);
  return holder.pid;
}

/** Asks the loop to stop after its iteration, and says so. */
export function requestPause(project: Project): string {
  const pid = loopPid(project);
  postRequest(project, PAUSE);
  pauseQueue(project);
  return `The loop (pid ${pid}) will pause after this iteration.`;
}

/** Waits for the loop that is running now, if any. */
export async function loopEnded(project: Project, signal: AbortSignal): Promise<void> {
  const pid = holderOf(project)?.pid;
  while (pid && holderOf(project)?.pid === pid && !signal.aborted) await sleep(POLL_MS, signal);
}

const isInChat = ({ dir }: Project): boolean => liveLoop(dir)?.inChatSince !== undefined;

function sendInterrupt(project: Project, pid: number, command: string): void {
  try {
    process.kill(pid, 0);
    postRequest(project, { kind: "interrupt", text: `\`${command}\`` });
    process.kill(pid, "SIGINT");
  } catch (error) {
    if (errorCode(error) === "EPERM") throw new UserError(`The loop (pid ${pid}) is another user's. Stop it as them.`);
  }
}

/** Ends the loop at once, and waits until it has let go of the project. */
export async function interrupt(project: Project, signal: AbortSignal, command: string): Promise<string> {
  const pid = loopPid(project);
  // A signal would take the chat's tool server down with the loop.
  if (isInChat(project)) postRequest(project, PAUSE);
  else sendInterrupt(project, pid, command);
  await loopEnded(project, signal);
  if (signal.aborted) throw new UserError("The loop was asked to end, and has not yet.", signal.reason.exitCode);
  return `The loop (pid ${pid}) was interrupted, and has ended.`;
}

/** After `ralph start api`, people type `ralph stop api`. A folder of that name comes first. */
async function projectMeant(word: string | undefined): Promise<Project> {
  if (word === undefined || isFolder(word) || !readLoop(projectDir(), word)) return await openProject(word);
  if (liveLoop(projectDir())?.name !== word) throw new UserError(`The loop "${word}" is not running.`);
  return await openProject();
}

export async function stop({ args: [word], options, signal }: Call): Promise<number> {
  const project = await projectMeant(word);
  if (options.now || isInChat(project)) print(await interrupt(project, signal, "ralph stop --now"));
  else print(`${requestPause(project)} \`ralph stop --now\` interrupts it.`);
  return 0;
}
