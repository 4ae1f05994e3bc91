import { runBriefly } from "../../system/brief_command.ts";
import { remove } from "../../system/files.ts";

/** For ralph's own copies. A check may have left a folder there that is read-only, which is no reason to end a run. */
export function removeAnyway(path: string): void {
  try {
    remove(path);
  } catch {
    runBriefly("/bin/sh", ["-c", 'chmod -R u+w "$0"; rm -rf "$0"', path]);
  }
}
