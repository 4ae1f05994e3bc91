// After each agent, several guards ask git how the same two objects differ. The answer cannot change, so git is asked once.
import type { Buffer } from "node:buffer";

const MOST_KEPT = 8;
const LARGEST_KEPT = 1024 * 1024;
const OBJECT_ID = /^(?:[\da-f]{40}|[\da-f]{64})$/;

const diffs = new Map<string, Buffer>();

const keyOf = (cwd: string, args: string[]): string => [cwd, ...args].join("\0");

/** A name such as HEAD can come to mean another object, and a patch follows the attributes in the working tree. */
const isFixed = (args: string[]): boolean =>
  args[0] === "diff-tree" && args.includes("-z") && args.slice(-2).every((word) => OBJECT_ID.test(word));

export const recallDiff = (cwd: string, args: string[]): Buffer | undefined => diffs.get(keyOf(cwd, args));

/** Keeps the output of a git command, if that lists the files in which two objects differ. */
export function rememberDiff(cwd: string, args: string[], output: Buffer): void {
  if (!isFixed(args) || output.length > LARGEST_KEPT) return;
  diffs.set(keyOf(cwd, args), output);
  const [oldest] = diffs.keys();
  if (diffs.size > MOST_KEPT) diffs.delete(oldest);
}
