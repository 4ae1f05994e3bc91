import { tally } from "../../core/tasks/box.ts";
import { oneLine } from "../../core/text/plain_text.ts";
import { ARCHIVE, liveLoop, loopNames, type NamedLoop, readLoop, taskFileOf } from "../../store/named/loops.ts";
import { namedTasks } from "../../store/no_work.ts";
import { RALPH_DIR } from "../../store/paths.ts";
import { projectDir } from "../../store/project.ts";
import { readTaskFile } from "../../store/task_file.ts";
import { isFile } from "../../system/files.ts";
import { table } from "../../ui/layout.ts";
import { print } from "../../ui/terminal.ts";
import type { Call } from "../command.ts";

function describe(dir: string, loop: NamedLoop, isLive: boolean): string {
  const file = taskFileOf(dir, loop);
  const { done, total } = tally(readTaskFile(file).boxes);
  const status = loop.status === "active" && !isLive ? "paused" : loop.status;
  const boxes = isFile(file) ? `${done}/${total} done` : "task file missing";
  return `${status}, ${boxes}, iteration ${loop.iteration}, ${oneLine(loop.taskFile)}`;
}

/** Each loop's name, and how it stands. */
export function loopRows(dir: string, shelf = RALPH_DIR): [string, string][] {
  const live = liveLoop(dir);
  return loopNames(dir, shelf).map((name) => {
    const loop = readLoop(dir, name, shelf);
    return [oneLine(name), loop ? describe(dir, loop, name === live?.name) : "its state file cannot be read"];
  });
}

export function list({ options }: Call): number {
  const dir = projectDir();
  const rows = loopRows(dir, options.archived ? ARCHIVE : RALPH_DIR);
  const none = options.archived
    ? "No loop is archived."
    : `There are no named loops. Begin one with \`ralph start ${oneLine(namedTasks(dir)[0] ?? "NAME")}\`.`;
  print(rows.length > 0 ? table(rows) : none);
  return 0;
}
