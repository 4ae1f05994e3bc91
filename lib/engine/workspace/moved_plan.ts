import { basename, extname, join } from "node:path";
import { type Box, isOpen } from "../../core/tasks/box.ts";
import { compareBoxes } from "../../core/tasks/box_changes.ts";
import { readTaskFile } from "../../store/task_file.ts";

/** Where among the `changed` files a plan with these boxes now is, if it is finished. Some plans end by being filed away. */
export function findFinishedPlan(dir: string, taskFile: string, boxes: Box[], changed: string[]): string | undefined {
  const extension = extname(taskFile);
  const namesakes = changed.filter((path) => path.endsWith(extension) && path.includes(basename(taskFile, extension)));
  return namesakes.map((path) => join(dir, path)).find((path) => {
    const now = readTaskFile(path).boxes;
    return boxes.length > 0 && now.length > 0 && !now.some(isOpen) && compareBoxes(boxes, now).dropped.length === 0;
  });
}
