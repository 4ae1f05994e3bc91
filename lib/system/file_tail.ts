import { Buffer } from "node:buffer";
import fs from "node:fs";
import { StringDecoder } from "node:string_decoder";
import { errorCode, explainFileError, statOf } from "./files.ts";

const BYTES_AT_ONCE = 1024 * 1024;

export function readRange(path: string, start: number, end: number): Buffer {
  let fd: number | undefined;
  try {
    fd = fs.openSync(path, "r");
    const bytes = Buffer.allocUnsafe(end - start);
    return bytes.subarray(0, fs.readSync(fd, bytes, 0, bytes.length, start));
  } catch (error) {
    if (errorCode(error) === "ENOENT") return Buffer.alloc(0);
    throw explainFileError(error, "read", path);
  } finally {
    if (fd !== undefined) fs.closeSync(fd);
  }
}

/** The last lines before byte `end`, reading no more of the file than they need. */
export function readLastLines(path: string, count: number, end = statOf(path)?.size ?? 0): string[] {
  if (count === 0 || end === 0) return [];
  for (let span = 16 * 1024;; span *= 4) {
    const start = Math.max(0, end - span);
    const lines = readRange(path, start, end).toString().replace(/\n$/, "").split("\n");
    if (start === 0 || lines.length > count) return lines.slice(-count);
  }
}

/** Whether the last megabyte of a file holds `text`. */
export function endHolds(path: string, text: string): boolean {
  const stats = statOf(path);
  try {
    return stats?.isFile() === true &&
      readRange(path, Math.max(0, stats.size - 1024 * 1024), stats.size).includes(text);
  } catch {
    return false;
  }
}

/** Empty for all but a plain file of at most `largest` bytes that may be read. */
export function readSmallFile(path: string, largest: number): string {
  const stats = statOf(path, fs.lstatSync);
  try {
    return stats?.isFile() && stats.size <= largest ? readRange(path, 0, stats.size).toString() : "";
  } catch {
    return "";
  }
}

/** Reads what is added to a file, and starts over when the file is replaced or cut. */
export class FileFollower {
  private inode?: number;

  constructor(private readonly path: string, private offset = 0) {
    this.inode = statOf(path)?.ino;
  }

  readNew(): Buffer {
    const stats = statOf(this.path);
    if (!stats) return Buffer.alloc(0);
    if (stats.ino !== this.inode || stats.size < this.offset) this.offset = 0;
    this.inode = stats.ino;
    const bytes = stats.size > this.offset ? readRange(this.path, this.offset, stats.size) : Buffer.alloc(0);
    this.offset += bytes.length;
    return bytes;
  }
}

/** The lines of a file of any size, which is never all in memory. A last line that has no end is left out. */
export function* readLines(path: string): Generator<string> {
  const decoder = new StringDecoder();
  const size = statOf(path)?.size ?? 0;
  let rest = "";
  for (let at = 0; at < size; at += BYTES_AT_ONCE) {
    const lines = (rest + decoder.write(readRange(path, at, Math.min(size, at + BYTES_AT_ONCE)))).split("\n");
    rest = lines.pop() ?? "";
    yield* lines;
  }
}
