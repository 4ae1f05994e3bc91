import fs from "node:fs";
import { statOf, writeAtomic } from "./files.ts";

export const OWNER_ONLY = 0o600;

/** Takes away what others may do with a file or folder, if it is there. */
export function keepToOwner(path: string): void {
  const mode = statOf(path)?.mode ?? 0;
  try {
    if (mode & 0o077) fs.chmodSync(path, mode & 0o700);
  } catch {
    // It is another user's, or its file system has no modes. Neither is a reason to give up the run.
  }
}

/** Like `writeAtomic`, for a file that only its owner may read. */
export function writePrivate(path: string, text: string | Uint8Array): void {
  keepToOwner(path);
  writeAtomic(path, text, OWNER_ONLY);
}
