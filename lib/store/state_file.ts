import { existsSync, renameSync } from "node:fs";
import type * as z from "zod/mini";
import { parseJson } from "../core/text/json_text.ts";
import { UserError } from "../core/user_error.ts";
import { readText, remove, writing } from "../system/files.ts";
import { writePrivate } from "../system/private_files.ts";

/** The format of every file but a task's state and record, which have `TASK_FORMAT`. */
export const FORMAT_VERSION = 1;
export const TASK_FORMAT = 2;

export const newerFormatError = (path: string, version: unknown): UserError =>
  new UserError(`${path} was written by a newer ralph (format ${version}). Upgrade ralph.`);

export type Warn = (text: string) => void;

export const versioned = (value: object, version = FORMAT_VERSION): string =>
  `${JSON.stringify({ format_version: version, ...value }, null, 2)}\n`;

export function setAside(path: string, warn: Warn): void {
  const aside = `${path}.corrupt-${Date.now()}`;
  writing(aside, () => renameSync(path, aside));
  warn(`${path} could not be read. It was set aside as ${aside}, and starts afresh.`);
}

/** One JSON file of state: versioned, checked when read, and replaced atomically. */
export class StateFile<Value extends object> {
  private written?: string;

  constructor(
    readonly path: string,
    private readonly schema: z.ZodMiniType<Value>,
    private readonly version = FORMAT_VERSION,
  ) {}

  /** Nothing when it is missing or corrupt. Only a caller that may write passes `warn`, which sets a corrupt file aside. */
  read(warn?: Warn): Value | undefined {
    const text = readText(this.path);
    if (text === undefined) return undefined;
    const json = parseJson(text) as { format_version?: unknown } | undefined;
    if (Number(json?.format_version) > this.version) throw newerFormatError(this.path, json?.format_version);
    const result = this.schema.safeParse(json);
    if (!result.success && warn) setAside(this.path, warn);
    return result.data;
  }

  write(value: Value): void {
    const text = versioned(value, this.version);
    if (text === this.written && existsSync(this.path)) return;
    writePrivate(this.path, text);
    this.written = text;
  }

  /** Writes the last value again if the file was deleted. */
  restore(): void {
    if (this.written !== undefined && !existsSync(this.path)) writePrivate(this.path, this.written);
  }

  remove(): void {
    remove(this.path);
    this.written = undefined;
  }
}
