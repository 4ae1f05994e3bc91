import { isUtf8 } from "node:buffer";
import { lstatSync, rmdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { UserError } from "../../core/user_error.ts";
import { listFolder, readBytes, remove, writeAtomic } from "../../system/files.ts";
import type { Change, Part } from "./change.ts";

function presentText(dir: string, path: string): string | undefined {
  const bytes = readBytes(join(dir, path));
  if (bytes && !isUtf8(bytes)) throw new UserError(`${path} is not in UTF-8. Nothing was changed: save it as that.`);
  return bytes?.toString();
}

/** Reads every file before any is written, so that one which cannot be read leaves nothing half done. */
export function planChanges(dir: string, parts: Part[], removes: boolean): Change[] {
  return parts.flatMap((part) => {
    const text = presentText(dir, part.path);
    if (!removes) return part.add(text);
    return text === undefined ? [] : part.remove(text) ?? [];
  });
}

export function applyChange(dir: string, { path, text, deletes }: Change): void {
  if (text !== undefined) writeAtomic(join(dir, path), text);
  if (!deletes) return;
  remove(join(dir, path));
  for (let folder = dirname(path); folder !== "." && isEmptyFolder(join(dir, folder)); folder = dirname(folder)) {
    rmdirSync(join(dir, folder));
  }
}

const isEmptyFolder = (path: string): boolean => lstatSync(path).isDirectory() && listFolder(path).length === 0;
