import { stripVTControlCharacters } from "node:util";
import type { BoxStatus } from "./box.ts";

/** A line that is written like a box. Whether it is one depends on where it stands. */
export interface BoxLine {
  status: BoxStatus;
  /** What stands between the brackets. */
  mark: string;
  markColumn: number;
  /** The mark has no agreed meaning, and counts as open. */
  unusual: boolean;
  description: string;
  /** All that follows the mark, comments included. */
  rest: string;
}

// A bracket, parenthesis or colon straight after the mark makes it a link.
const BOX = /^[\s>]*(?:(?:[-*+]|\d{1,9}[.)])\s*){1,8}\[([^\[\]]{0,5})\](?![(\[:])(.*)$/s;
const DONE_MARK = /^[xX✓✔✅☑]\ufe0f?$/;
const UNUSUAL_MARK = /^[~/>!?]$/;
const QUESTION_MARK = /[?？؟][*_)"'”’]*$/m;
const CODE_OR_COMMENT = /(`[^`]*`)|\s?<!--.*?(?:-->|$)/gs;

export const withoutComments = (text: string): string =>
  text.replace(CODE_OR_COMMENT, "$1").replaceAll("\u00a0", " ").trim();

export const asksSomething = (paragraph: string): boolean => QUESTION_MARK.test(withoutComments(paragraph));

/** The width of the spaces and quote marks that open a line. */
export const indentOf = (line: string): number => line.replace(/[^\s>].*/s, "").replaceAll("\t", "    ").length;

export function readBoxLine(line: string): BoxLine | undefined {
  const match = BOX.exec(withoutInvisibles(line));
  if (!match) return undefined;
  const [, mark, rest] = match;
  const status = statusOf(mark.trim());
  const isTypeName = mark === "" && /^\S/.test(rest); // As in `[]string`.
  const bracket = line.indexOf(`[${mark}]`);
  if (!status || isTypeName || bracket < 0) return undefined;

  return {
    status,
    mark,
    markColumn: bracket + 1,
    unusual: UNUSUAL_MARK.test(mark.trim()),
    description: withoutComments(rest),
    rest,
  };
}

/** Spells the start of a line as Markdown wants it: `-[ ]` gets its space, odd spaces become plain ones. */
export function tidyListLine(line: string): string {
  return withoutInvisibles(line)
    .replace(/^[\s>]*(?:(?:[-*+]|\d{1,9}[.)])\s*)?/, (lead) => lead.replace(/[^\S\t]/g, " "))
    .replace(/^([\s>]*(?:[-*+]|\d{1,9}[.)]))\s*(?=\[)/, (lead, bullet) => readBoxLine(line) ? `${bullet} ` : lead);
}

/** Colour codes and zero-width spaces come along when text is pasted, and would hide the bullet. */
function withoutInvisibles(line: string): string {
  return stripVTControlCharacters(line).replace(/^[\u200b\ufeff]+/, "");
}

function statusOf(mark: string): BoxStatus | undefined {
  if (mark === "" || UNUSUAL_MARK.test(mark)) return "pending";
  if (DONE_MARK.test(mark)) return "completed";
  return mark === "-" ? "skipped" : undefined;
}
