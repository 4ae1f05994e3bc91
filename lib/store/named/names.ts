import { basename, extname } from "node:path";
import { UsageError } from "../../core/user_error.ts";
import { belowRalphDir, OWN_FILES } from "../paths.ts";

const LONGEST = 80;
const NAME = /^[\p{L}\p{N}_][\p{L}\p{M}\p{N}_.-]*$/u;

/** ralph's own files and folders in `.ralph/`, without extensions. */
const RESERVED = new Set(OWN_FILES.flatMap(({ path }) => belowRalphDir(path)?.toLowerCase().match(/^\w+/) ?? []));

/** Letter case does not count, since it does not on a Mac's disk. */
export const isReserved = (name: string): boolean => RESERVED.has(name.toLowerCase());

export const isPath = (target: string): boolean => target.includes("/") || /\.(md|json|ya?ml)$/i.test(target);

function nearestName(text: string): string {
  const joined = text.replace(/[^\p{L}\p{M}\p{N}_.-]+/gu, "-").slice(0, LONGEST);
  return joined.replace(/^[.-]+|[.-]+$/g, "") || "task";
}

/** The name of the loop that works through a file. */
export const nameAfter = (path: string): string => nearestName(basename(path, extname(path)));

/** Refuses a name that cannot have a task file of its own in `.ralph/`. */
export function assertFreeName(name: string): void {
  if (!NAME.test(name) || name.length > LONGEST || isPath(name)) {
    const allowed = `up to ${LONGEST} letters, digits, "-", "_" and "."`;
    throw new UsageError(`"${name}" cannot name a loop. Use ${allowed}, as in "${nameAfter(name)}".`);
  }
  if (isReserved(name)) throw new UsageError(`"${name}" is reserved for ralph's own files. Choose another name.`);
}
