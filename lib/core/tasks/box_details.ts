// What is written beneath a box is part of what it asks for.
import type { Box } from "./box.ts";
import { indentOf, readBoxLine, withoutComments } from "./box_line.ts";

type Details = NonNullable<Box["details"]>;

const wordsIn = (texts: readonly string[]): number => texts.join(" ").match(/[\p{L}\p{N}]+/gu)?.length ?? 0;

export const detailsOfItems = ({ description }: Box, items: readonly string[]): Details => ({
  lines: items.length,
  words: wordsIn([description, ...items]),
});

/** The lines that are indented beneath the box on `lines[at]`. Those from its first nested box on are not its own. */
export function detailsBeneath(lines: readonly string[], at: number): Details | undefined {
  const beneath: string[] = [];
  for (let next = at + 1; next < lines.length; next++) {
    if (lines[next].trim() !== "" && indentOf(lines[next]) <= indentOf(lines[at])) break;
    if (withoutComments(lines[next]) !== "") beneath.push(lines[next]);
  }
  if (beneath.length === 0) return undefined;
  const firstNested = beneath.findIndex(readBoxLine);
  const texts = [lines[at], ...beneath].map((line) => readBoxLine(line)?.description ?? withoutComments(line));
  return { lines: firstNested < 0 ? beneath.length : firstNested, words: wordsIn(texts) };
}

const detailsOf = ({ details, description }: Box): Details => details ?? { lines: 0, words: wordsIn([description]) };

/**
 * Lines may be reworded, wrapped anew or made into boxes, so a cut is fewer lines and also fewer words. A box may also
 * be split, so what is beneath the `added` boxes counts as its own.
 */
export function cutsDetails({ details: old }: Box, now: Box, added: ReadonlySet<Box>): boolean {
  if (!old || detailsOf(now).lines >= old.lines) return false;
  const parts = [now, ...added.values().filter(({ details }) => details?.lines)].map(detailsOf);
  return parts.reduce((sum, { words }) => sum + words, 0) < old.words;
}
