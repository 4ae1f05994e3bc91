// Loading the status's schema would be a quarter of the time that `ralph --status` takes. So the file carries a
// checksum, and one that is still as this format was written is believed without the schema.
import { join } from "node:path";
import { isActive, notStarted, type Status, withCurrentCalls } from "../core/record/status.ts";
import { checksum } from "../core/text/checksum.ts";
import { isoTime } from "../core/text/format.ts";
import { readText } from "../system/files.ts";
import { isAlive } from "../system/process_table.ts";
import { STATUS } from "./paths.ts";
import { FORMAT_VERSION, parseJson, versioned } from "./state_file.ts";

const checksumOf = (value: object): number => checksum(JSON.stringify(value));

export const withChecksum = (status: Status): Status & { checksum: number } => ({
  ...status,
  checksum: checksumOf(status),
});

export const hasDied = (status: Status): boolean =>
  isActive(status) && !isAlive(status.pid ?? 0, status.live!.process_start);

/** What `readStatus` would give, or nothing where that takes a closer look. */
export function quickStatus(dir: string, now: number): Status | undefined {
  const text = readText(join(dir, STATUS));
  if (text === undefined) return notStarted(isoTime(now));
  const saved = parseJson(text) ?? {};
  const { format_version, checksum: written, ...status } = saved as Status & {
    format_version: unknown;
    checksum: unknown;
  };
  const isAsWritten = format_version === FORMAT_VERSION && written === checksumOf(status);
  return isAsWritten && !hasDied(status) ? withCurrentCalls(status, now) : undefined;
}

/** What `ralph --status` prints: the keys that programs may rely on. */
export const statusJson = ({ live: _live, ...published }: Status): string => versioned(published);
