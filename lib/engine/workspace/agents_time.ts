import { lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import { SECOND } from "../../core/text/duration.ts";
import { isFile, readText, remove, statOf, touch } from "../../system/files.ts";
import { writePrivate } from "../../system/private_files.ts";
import { touchAfterKill } from "../../system/reaper.ts";

const markIn = (privateDir: string): string => join(privateDir, "agent-alive");

/**
 * Runs an agent, and keeps a file's time at the last moment that the agent can have been at work. That tells, after a
 * crash, the agent's changes from those that the user has made since.
 */
export async function markingAgentsTime<Result>(
  privateDir: string,
  taskId: string,
  act: () => Promise<Result>,
): Promise<Result> {
  const mark = markIn(privateDir);
  const beat = (): void => void (isFile(mark) && touch(mark));
  if (readText(mark) === taskId) beat();
  else writePrivate(mark, taskId);
  touchAfterKill(mark);
  // After a loss of power, nothing is left to touch the file.
  const timer = setInterval(beat, SECOND);
  try {
    return await act();
  } finally {
    clearInterval(timer);
    beat();
  }
}

/** When the task's last agent had ended. Returns undefined where that is not known. */
export function agentsEnd(privateDir: string, taskId: string | undefined): number | undefined {
  const mark = markIn(privateDir);
  const stats = readText(mark) === taskId ? statOf(mark) : undefined;
  return stats && Math.min(stats.ctimeMs, stats.mtimeMs);
}

/** For an agent that may have worked on while no ralph was running. */
export const forgetAgentsEnd = (privateDir: string): void => remove(markIn(privateDir));

/** A file that is gone goes by the nearest folder above it. */
export function wasChangedSince(time: number, path: string): boolean {
  const stats = statOf(path, lstatSync);
  return stats ? stats.ctimeMs >= time : wasChangedSince(time, dirname(path));
}
