import { join } from "node:path";
import { decodeText } from "../core/text/text_file.ts";
import { readBytes } from "../system/files.ts";
import { mask } from "../system/secrets.ts";
import { PROGRESS } from "./paths.ts";

/** Returns the way to read what has been added to the progress notes since this call. */
export function watchNotes(dir: string, path = PROGRESS): () => string {
  const read = (): string => decodeText(readBytes(join(dir, path)) ?? new Uint8Array());
  const before = read();
  return () => {
    const after = read();
    if (after.startsWith(before)) return mask(after.slice(before.length));
    const known = new Set(before.split("\n"));
    return mask(after.split("\n").filter((line) => !known.has(line)).join("\n"));
  };
}
