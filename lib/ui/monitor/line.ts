import stringWidth from "string-width";
import { truncate } from "../fit.ts";
import type { Colors } from "../terminal.ts";

export type Tone = "bold" | "dim" | "green" | "yellow" | "red" | "cyan" | "inverse";

/** Plain text, and how it is to look. Colour is added last, so that widths are measured without it. */
export type Span = readonly [text: string, ...tones: Tone[]];

export type Line = Span[];

export interface Size {
  columns: number;
  rows: number;
}

const REMEMBERED = 2000;

/** Measuring Unicode is most of a frame's cost, and one frame is much like the last. */
function remembering<Result>(compute: (text: string) => Result): (text: string) => Result {
  const known = new Map<string, Result>();
  return (text) => {
    if (known.size > REMEMBERED) known.clear();
    if (!known.has(text)) known.set(text, compute(text));
    return known.get(text)!;
  };
}

const measure = remembering((text) => stringWidth(text));

/** By width, the texts that have been cut to it. */
const cutters: ((text: string) => string)[] = [];

const cut = (text: string, cells: number): string =>
  measure(text) <= cells ? text : (cutters[cells] ??= remembering((long) => truncate(long, cells)))(text);

export const widthOf = (line: Line): number => line.reduce((sum, [text]) => sum + measure(text), 0);

export const gap = (cells: number): Span => [" ".repeat(Math.max(0, cells))];

/** Cuts or pads a line to exactly this many cells. */
export function fit(line: Line, cells: number): Line {
  const fitted: Line = [];
  let room = Math.max(0, cells);
  for (const span of line) {
    const kept = cut(span[0], room);
    room -= measure(kept);
    if (kept !== span[0]) return [...fitted, [kept, ...span.slice(1) as Tone[]], gap(room)];
    fitted.push(span);
  }
  return [...fitted, gap(room)];
}

/** One line with text at both ends. The left end gives way. */
export const spread = (left: Line, right: Line, cells: number): Line =>
  fit([...fit(left, cells - widthOf(right) - 1), gap(1), ...right], cells);

/** Two columns of lines. The left one is `cells` wide. */
export function beside(left: Line[], cells: number, right: Line[]): Line[] {
  const length = Math.max(left.length, right.length);
  return Array.from({ length }, (_, row) => [...fit(left[row] ?? [], cells), gap(3), ...right[row] ?? []]);
}

/** Cuts or pads a block to exactly this many rows. */
export const fill = (lines: Line[], rows: number): Line[] => Array.from({ length: rows }, (_, row) => lines[row] ?? []);

export function paint(line: Line, colors: Colors): string {
  return line.map(([text, ...tones]) => tones.reduce((painted, tone) => colors[tone](painted), text)).join("")
    .trimEnd();
}
