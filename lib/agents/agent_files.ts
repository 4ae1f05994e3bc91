import { Buffer } from "node:buffer";
import { closeSync, openSync, readdirSync, readFileSync, readSync, statSync } from "node:fs";
import { dirname, join } from "node:path";

// An agent's own folders may be missing or unreadable. Either way there is nothing in them for ralph.

export function listFolder(folder: string, { recursive = false } = {}): string[] {
  try {
    return readdirSync(folder, { recursive, encoding: "utf8" }).sort();
  } catch {
    return [];
  }
}

export function readText(file: string): string {
  try {
    return readFileSync(file, "utf8");
  } catch {
    return "";
  }
}

export function sizeOf(file: string): number {
  try {
    return statSync(file).size;
  } catch {
    return 0;
  }
}

/** At most `length` bytes, from byte `start`. */
export function readPart(file: string, start: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafe(length);
  try {
    const descriptor = openSync(file, "r");
    using _closing = { [Symbol.dispose]: (): void => closeSync(descriptor) };
    return bytes.subarray(0, readSync(descriptor, bytes, 0, length, start));
  } catch {
    return Buffer.alloc(0);
  }
}

/** `name` in `folder` and in each folder above it, which is where the CLIs look for a project's definitions. */
export function upwards(folder: string, name: string): string[] {
  const parent = dirname(folder);
  return [join(folder, name), ...(parent === folder ? [] : upwards(parent, name))];
}

/** The agents defined by the Markdown files below `folder`: the `name` in the front matter, else the file's. */
export function definedAgents(folder: string): string[] {
  return listFolder(folder, { recursive: true }).filter((file) => file.endsWith(".md")).map((file) => {
    const frontMatter = /^---\r?\n([^]*?)\n---/.exec(readText(join(folder, file)))?.[1] ?? "";
    return /^name: *["']?([^"'\r\n]+)/m.exec(frontMatter)?.[1].trim() ?? file.slice(0, -".md".length);
  });
}
