import { join, resolve } from "node:path";
import process from "node:process";
import type { Waiting } from "../core/loop/box_state.ts";
import { asksOf, isUnderWay, queueSchema, type QueueStatus } from "../core/record/queue_status.ts";
import { type Box, boxId, isOpen, stableId } from "../core/tasks/box.ts";
import { UserError } from "../core/user_error.ts";
import { isFile, remove, writeAtomic } from "../system/files.ts";
import { acquireLock, type LockHolder, lockHolder, releaseLock } from "../system/lock.ts";
import { isAlive } from "../system/process_table.ts";
import { QUEUE } from "./paths.ts";
import type { Project } from "./project.ts";
import { StateFile } from "./state_file.ts";

export const queueFile = (dir: string): StateFile<QueueStatus> => new StateFile(join(dir, QUEUE), queueSchema);

/** The latest queue, unless another run has come since. */
export function readQueue(dir: string): QueueStatus | undefined {
  const queue = queueFile(dir).read();
  if (queue?.status !== "running" || isAlive(queue.pid, queue.process_start)) return queue;
  const items = queue.items.map((item) => isUnderWay(item) ? { ...item, state: "stopped" as const, detail: "" } : item);
  return { ...queue, status: "crashed", cause: "Crashed: ralph was killed before the queue ended.", items };
}

/** After the user has answered or ticked a box, an item asks only for what is left. */
export function updateAsks(dir: string, taskFile: string, waiting: Waiting, boxes: Box[]): void {
  const queue = queueFile(dir).read();
  const item = queue?.items.find(({ task_file }) => resolve(dir, task_file) === taskFile);
  if (!queue || !item) return;
  const stableIds = new Map(boxes.map((box) => [boxId(box), stableId(box)]));
  Object.assign(item, asksOf(waiting, (id) => stableIds.get(id)));
  if (item.state === "needs_you" && item.questions.length + item.yours.length === 0) item.state = "waiting";
  if (item.state === "done" && boxes.some(isOpen)) Object.assign(item, { state: "waiting", detail: "" });
  queueFile(dir).write(queue);
}

const lockPath = ({ privateDir }: Project): string => join(privateDir, "queue.lock");
const pausePath = ({ privateDir }: Project): string => join(privateDir, "queue.pause");

/** Between two of its runs, a queue holds only this lock. The user's answers and edits need the run's own. */
export const runningQueue = (project: Project): LockHolder | undefined => lockHolder(lockPath(project));

const takenBy = ({ pid }: LockHolder): UserError =>
  new UserError(
    `A queue (pid ${pid}) is running here. Watch it with \`ralph monitor\`, or end it with \`ralph stop\`.`,
  );

export function assertNoOtherQueue(project: Project): void {
  const holder = runningQueue(project);
  if (holder && holder.pid !== process.pid) throw takenBy(holder);
}

export async function withQueueLock<Result>(project: Project, body: () => Promise<Result>): Promise<Result> {
  const holder = await acquireLock(lockPath(project));
  if (holder) throw takenBy(holder);
  remove(pausePath(project));
  try {
    return await body();
  } finally {
    releaseLock(lockPath(project));
  }
}

/** A run that is no part of a queue is what the status is about from then on. */
export function forgetQueue(project: Project): void {
  if (!runningQueue(project)) queueFile(project.dir).remove();
}

/** A request in the inbox would be dropped by the queue's next run, as one that was meant for an earlier run. */
export function pauseQueue(project: Project): void {
  if (runningQueue(project)) writeAtomic(pausePath(project), "");
}

export const isQueuePaused = (project: Project): boolean => isFile(pausePath(project));
