import type { Buffer } from "node:buffer";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { remove, statOf, writeAtomic, writing } from "../../system/files.ts";

/** A file's bytes and permissions, or where a link points. */
export interface Content {
  bytes: Buffer;
  isLink: boolean;
  permissions?: number;
}

/** False where a folder has taken the file's place, or a file or a link that of one of its folders. */
export function hasRoomFor(root: string, path: string): boolean {
  if (statOf(join(root, path), fs.lstatSync)?.isDirectory()) return false;
  for (let folder = dirname(path); folder !== "."; folder = dirname(folder)) {
    if (statOf(join(root, folder), fs.lstatSync)?.isDirectory() === false) return false;
  }
  return true;
}

/** Replaces what is at `path`, never writing through a link. With no content, the file is deleted. */
export function putBack(root: string, path: string, content: Content | undefined): void {
  const place = join(root, path);
  remove(place);
  if (content?.isLink) writing(place, () => fs.symlinkSync(content.bytes, place));
  else if (content) writeAtomic(place, content.bytes, content.permissions);
}
