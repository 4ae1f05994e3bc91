import { isAbsolute, relative } from "node:path";
import { inspect } from "node:util";
import { oneLine } from "../../core/text/plain_text.ts";
import { isFile, readText } from "../../system/files.ts";

/** A wrong use of the API. `clue` is the word or value at fault, as the script would spell it. */
export class ScriptFault extends Error {
  constructor(message: string, readonly clue?: string, stack?: string) {
    super(message);
    if (stack) this.stack = stack;
  }
}

interface Place {
  file: string;
  line?: number;
}

/** The compiler's errors have a `position`, and come alone or as `errors`. */
interface Thrown extends Error {
  clue?: string;
  position?: Place | null;
  errors?: unknown[];
}

const FRAME = /^\s+at (?:async )?(?:[^/]*\()?(\/.+):(\d+):\d+\)?$/gm;

/** What a message is about: a name in single quotes, or the start of a call. */
const NAMED = /(?<=')[^' ]+(?=')|\w+\((?=\))/;

/** ralph's own code is in the binary's virtual file system. */
const isUsers = ({ file }: Place): boolean => !/^\/\$bunfs\/|\/node_modules\//.test(file) && isFile(file);

export const show = (value: unknown): string =>
  oneLine(typeof value === "string" ? JSON.stringify(value) : inspect(value, { depth: 0, breakLength: Infinity }), 80);

function onlyLineWith(file: string, clue: string): number | undefined {
  const lines = (readText(file) ?? "").split("\n").flatMap((text, index) => text.includes(clue) ? [index + 1] : []);
  return lines.length === 1 ? lines[0] : undefined;
}

function placeOf(error: Thrown, script: string): Place {
  if (error.position?.line) return error.position;
  const frames = [...(error.stack ?? "").matchAll(FRAME)].map(([, file, line]) => ({ file, line: Number(line) }));
  const { file, line }: Place = frames.find(isUsers) ?? { file: script };
  // A frame names only the first line of a call. A tail call such as `return work(...)` leaves none, nor does an import.
  const clue = error.clue ?? (line ? undefined : NAMED.exec(error.message)?.[0]);
  return { file, line: (clue ? onlyLineWith(file, clue) : undefined) ?? line };
}

/** Whatever a script threw, as "file:line: message". `script` is its path, or the name of a stock loop. */
export function describeFault(thrown: unknown, script: string, dir: string): string {
  const error: Thrown = thrown instanceof Error ? thrown : new ScriptFault(`It threw ${show(thrown)}.`);
  if (error.errors?.length) return describeFault(error.errors[0], script, dir);
  const { file, line } = placeOf(error, script);
  return `${isAbsolute(file) ? relative(dir, file) : file}${line ? `:${line}` : ""}: ${error.message || error.name}`;
}
