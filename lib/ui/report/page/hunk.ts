// One hunk of a diff, as rows.
import { diffWordsWithSpace, type StructuredPatchHunk } from "diff";
import type { Untested } from "../../../core/loop/proof.ts";
import { showControls } from "../../../core/text/plain_text.ts";
import { highlight, type Token } from "./highlight.ts";
import { type Html, tag } from "./html.ts";

/** Two lines that differ in more words than this are not versions of one another. */
const MOST_CHANGED_WORDS = 24;

type Range = [start: number, end: number];

export interface Line {
  /** A backslash leads git's remark that the line before has no line end. */
  sign: "+" | "-" | " " | "\\";
  text: string;
  /** Its number in the file as it was, and as it is. */
  before?: number;
  after?: number;
  /** The function that starts here and that no test runs, and whether the line is in such a one. */
  startsUntested?: string;
  isUntested?: boolean;
}

export function linesOf({ oldStart, newStart, lines }: StructuredPatchHunk): Line[] {
  let before = oldStart;
  let after = newStart;
  // Windows' line ends are worth showing only beside others.
  const isAllCrlf = lines.every((line) => line.endsWith("\r") || line.startsWith("\\"));
  return lines.map((line) => {
    const text = showControls(isAllCrlf ? line.slice(1).replace(/\r$/, "") : line.slice(1));
    if (line.startsWith("\\")) return { sign: "\\", text };
    if (line.startsWith("+")) return { sign: "+", text, after: after++ };
    if (line.startsWith("-")) return { sign: "-", text, before: before++ };
    return { sign: " ", text, before: before++, after: after++ };
  });
}

const indentOf = ({ text }: Line): number => text.search(/\S/);

/**
 * Finds a function by its name, since a later box may have moved it from its line, and its end by the indentation.
 * Where the diff lacks its first line, it marks nothing.
 */
export function markUntested(hunks: Line[][], { name, line }: Untested): void {
  const word = name.split(/[.:#]/).at(-1);
  const distance = ({ after = 0 }: Line): number => Math.abs(after - line);
  const [first] = hunks.flat().filter(({ after, text }) => after && text.split(/[^\w$]+/).includes(word ?? ""))
    .sort((a, b) => distance(a) - distance(b));
  const hunk = hunks.find((lines) => lines.includes(first));
  if (!hunk) return;
  first.startsUntested = name;
  first.isUntested = true;
  for (const next of hunk.slice(hunk.indexOf(first) + 1).filter(({ after }) => after)) {
    const isOutside = indentOf(next) >= 0 && indentOf(next) <= indentOf(first);
    next.isUntested ||= !isOutside || /^\s*(?:[})\]]|end\b)/.test(next.text);
    if (isOutside && !/^\s*\).*[{:]$/.test(next.text)) return;
  }
}

/** Where a removed and an added line differ. Returns undefined if they have too little in common. */
function differences(removed: string, added: string): [Range[], Range[]] | undefined {
  const words = diffWordsWithSpace(removed, added, { maxEditLength: MOST_CHANGED_WORDS });
  const shared = words?.filter((word) => !word.added && !word.removed).map(({ value }) => value.trim()).join("") ?? "";
  if (!words || shared.length * 3 < Math.min(removed.trim().length, added.trim().length)) return undefined;
  const rangesOf = (side: "added" | "removed"): Range[] => {
    let end = 0;
    return words.filter((word) => word[side] || (!word.added && !word.removed)).flatMap((word): Range[] => {
      end += word.value.length;
      return word[side] ? [[end - word.value.length, end]] : [];
    });
  };
  return [rangesOf("removed"), rangesOf("added")];
}

/** Where some lines are replaced by as many others, the words that differ. */
function changedWords(lines: Line[]): Map<Line, Range[]> {
  const changed = new Map<Line, Range[]>();
  const code = lines.filter(({ sign }) => sign !== "\\");
  for (const { index, 1: removed, 2: added } of code.map(({ sign }) => sign).join("").matchAll(/(-+)(\+*)/g)) {
    if (removed.length !== added.length) continue;
    for (let at = index; at < index + removed.length; at++) {
      const pair = [code[at], code[at + removed.length]];
      differences(pair[0].text, pair[1].text)?.forEach((ranges, side) => changed.set(pair[side], ranges));
    }
  }
  return changed;
}

const coloured = ({ text, colour }: Token): Html | string => colour ? tag`<i class=${colour}>${text}</i>` : text;

/** The tokens between two offsets of their line. */
function slice(tokens: Token[], start: number, end: number): Token[] {
  let offset = 0;
  return tokens.map(({ text, colour }) => {
    const piece = text.slice(Math.max(0, start - offset), Math.max(0, end - offset));
    offset += text.length;
    return { text: piece, colour };
  }).filter(({ text }) => text);
}

function codeOf(tokens: Token[], marks: Range[] = []): Html {
  let done = 0;
  const parts = marks.map(([start, end]) => {
    const before = slice(tokens, done, start);
    done = end;
    return tag`${before.map(coloured)}<mark>${slice(tokens, start, end).map(coloured)}</mark>`;
  });
  return tag`${parts}${slice(tokens, done, Infinity).map(coloured)}`;
}

const CLASSES = { "+": "added", "-": "removed", " ": "same", "\\": "remark" };

function tokensOf(path: string, lines: Line[]): Map<Line, Token[]> {
  const tokens = new Map<Line, Token[]>();
  const sides = lines.some(({ sign }) => sign === "-") ? ["before", "after"] as const : ["after"] as const;
  for (const side of sides) {
    const own = lines.filter((line) => line[side] !== undefined);
    const highlighted = highlight(path, own.map(({ text }) => text));
    own.forEach((line, at) => tokens.set(line, highlighted[at]));
  }
  return tokens;
}

/** A row is one element, whose numbers the style sheet shows: a browser's time goes by the number of elements. */
export function renderHunk(path: string, lines: Line[], hasColours: boolean): Html {
  const tokens = hasColours ? tokensOf(path, lines) : undefined;
  const marks = changedWords(lines);
  const digits = String(Math.max(100, ...lines.flatMap(({ before = 0, after = 0 }) => [before, after]))).length;
  const padded = (number: number | undefined): string => String(number ?? "").padStart(digits);
  const rows = lines.map((line) => {
    const { sign, text, before, after, startsUntested, isUntested } = line;
    const code = codeOf(tokens?.get(line) ?? [{ text, colour: "" }], marks.get(line));
    const warning = startsUntested && tag`<p class="warning untested">No test runs <code>${startsUntested}</code>`;
    const classes = `${CLASSES[sign]}${isUntested ? " untested" : ""}`;
    return tag`${warning}<p class="${classes}" data-old="${padded(before)}" data-new="${
      padded(after)
    } ${sign}">${code}`;
  });
  return tag`<div class="hunk" style="--digits:${digits}ch">${rows}</div>`;
}
