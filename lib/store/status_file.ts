import { join } from "node:path";
import type { QueueStatus } from "../core/record/queue_status.ts";
import { isActive, notStarted, type Status, withCurrentCalls } from "../core/record/status.ts";
import { statusSchema } from "../core/record/status_schema.ts";
import { isoTime } from "../core/text/format.ts";
import { parseJson } from "../core/text/json_text.ts";
import { readText } from "../system/files.ts";
import { isAlive } from "../system/process_table.ts";
import { STATUS } from "./paths.ts";
import { StateFile, versioned, type Warn } from "./state_file.ts";

export const statusFile = (dir: string): StateFile<Status> => new StateFile(join(dir, STATUS), statusSchema);

/** What `ralph --status` prints: the keys that programs may rely on. */
export const statusJson = ({ live: _live, ...published }: Status, queue?: QueueStatus): string =>
  versioned({ ...published, queue });

/** Others have a `status.json` too. Ours, and that of ralph-claude-code, has these keys. */
export function isOurKind(path: string): boolean {
  const json = parseJson(readText(path) ?? "");
  return json instanceof Object && "loop_count" in json && "calls_made_this_hour" in json;
}

/** The status as it stands now: a dead loop has crashed, and last hour's calls no longer count. */
export function readStatus(dir: string, now: number, warn?: Warn): Status {
  const status = statusFile(dir).read(warn && !isOurKind(join(dir, STATUS)) ? warn : undefined) ??
    notStarted(isoTime(now));
  if (isActive(status) && !isAlive(status.pid ?? 0, status.live!.process_start)) {
    // It may have finished between the two looks.
    const again = statusFile(dir).read();
    if (again && (!isActive(again) || again.pid !== status.pid)) return readStatus(dir, now);
    status.status = "crashed";
  }
  return withCurrentCalls(status, now);
}
