import type { Buffer } from "node:buffer";

/** One file's bytes. Each is missing where there was no such file. */
export interface Versions {
  /** As the user left it. */
  users?: Buffer;
  /** In the commit that they were working on. */
  base?: Buffer;
  now?: Buffer;
}

/** `reverted` is back to the commit, or gone if it was in none. */
export type Fate = "intact" | "reverted" | "changed";

const TICK = /\[[ xX]\]|"passes": *\w+/g;
/** Agents are meant to edit these lines of a plan, and another guard follows its boxes. */
const AGENTS_LINE = /\[.\]|"(?:passes|notes)":/;

const textOf = (bytes: Buffer | undefined): string | undefined => bytes?.toString("latin1").replaceAll("\r\n", "\n");

function countLines(text: string | undefined): Map<string, number> {
  const counts = new Map<string, number>();
  for (const line of text?.split("\n") ?? []) counts.set(line, (counts.get(line) ?? 0) + 1);
  return counts;
}

/** What has become of the user's uncommitted work in a file. It is intact while their added lines are there and their deleted ones are not. */
export function fateOf(versions: Versions, isPlan = false): Fate {
  const [users, base, now] = [versions.users, versions.base, versions.now].map(textOf);
  const wording = (text: string | undefined): string | undefined => isPlan ? text?.replace(TICK, "") : text;
  if (wording(now) === wording(users)) return "intact";
  if (wording(now) === wording(base)) return "reverted";
  if (users === undefined) return "intact";
  if (now === undefined || users.includes("\0")) return "changed";
  const [committed, theirs, left] = [base, users, now].map(countLines);
  const counts = (line: string): number[] => [committed, theirs, left].map((lines) => lines.get(line) ?? 0);
  const lines = [...new Set([...committed.keys(), ...theirs.keys()])]
    .filter((line) => line.trim() !== "" && !(isPlan && AGENTS_LINE.test(line))).map(counts);
  const edits = lines.filter(([before, after]) => before !== after);
  // An edit that only moves lines or blank space cannot be followed.
  if (edits.length === 0 && !isPlan && users !== base) return "changed";
  return edits.some(([before, after, still]) => after > before ? still < after : still > after) ? "changed" : "intact";
}
