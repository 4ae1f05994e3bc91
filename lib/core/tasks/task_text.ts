import type { Box } from "./box.ts";
import { indentOf } from "./box_line.ts";
import { DataPlan } from "./data_tasks.ts";
import { readFrontMatter } from "./front_matter.ts";
import { outline } from "./markdown_outline.ts";
import { partsOf } from "./select_box.ts";
import { dataFormatOf } from "./task_file.ts";

/** A task file's words, taken apart for a brief. */
export interface TaskText {
  /** All but the front matter and the boxes. */
  prose: string;
  /** A box as it is written, with all that is nested in it. */
  textOf(box: Box): string;
  /** The headings that it stands under, the outermost first. */
  headingsOf(box: Box): string[];
}

const HEADING = /^(#{1,6})\s+(.*)/;
const STARTS_A_BLOCK = /^[\s>]*(?:[-*+]\s|[-*+]\[|\d+[.)]\s|#{1,6}\s|```|~~~|---)/;

/** The number of the last line of a box and its parts, which need not be indented below it. */
export function lastLineOf(
  lines: readonly string[],
  box: Box,
  boxes: readonly Box[],
  index = boxes.findIndex(({ line }) => line === box.line),
): number {
  return Math.max(ownLastLine(lines, box), ownLastLine(lines, partsOf(box, boxes, index).at(-1) ?? box));
}

function ownLastLine(lines: readonly string[], { line }: Box): number {
  let last = line;
  for (let at = line; at < lines.length; at++) {
    if (lines[at].trim() === "") continue;
    const goesOn = at === last && !STARTS_A_BLOCK.test(lines[at]);
    if (indentOf(lines[at]) <= indentOf(lines[line - 1]) && !goesOn) break;
    last = at + 1;
  }
  return last;
}

function markdownText(text: string, boxes: readonly Box[]): TaskText {
  const lines = text.split("\n");
  lines.fill("", 0, readFrontMatter(lines).lineCount);
  const places = outline(lines);
  const rankOf = (at: number): number => places[at].kind === "text" ? HEADING.exec(lines[at])?.[1].length ?? 0 : 0;
  const prose = [...lines];
  boxes.forEach((box, index) => box.depth === 0 && prose.fill("", box.line - 1, lastLineOf(lines, box, boxes, index)));
  // A heading with nothing left below it said only what its boxes were about.
  for (let at = prose.length - 1, below = 1; at >= 0; at--) {
    if (prose[at].trim() === "") continue;
    if (rankOf(at) > 1 && below > 0 && below <= rankOf(at)) prose[at] = "";
    else below = rankOf(at);
  }
  return {
    prose: prose.join("\n").replace(/\n{3,}/g, "\n\n").trim(),
    textOf: (box) => lines.slice(box.line - 1, lastLineOf(lines, box, boxes)).join("\n"),
    headingsOf({ line }) {
      const headings: string[] = [];
      for (let at = line - 2, within = 7; at >= 0; at--) {
        if (rankOf(at) === 0 || rankOf(at) >= within) continue;
        within = rankOf(at);
        headings.unshift(HEADING.exec(lines[at])![2].trim());
      }
      return headings;
    },
  };
}

/** `boxes` were parsed from this very text. */
export function taskText(name: string, text: string, boxes: readonly Box[]): TaskText {
  const format = dataFormatOf(name);
  if (!format) return markdownText(text, boxes);
  const plan = new DataPlan(text, format);
  return { prose: plan.description, textOf: (box) => plan.textOf(box), headingsOf: () => [] };
}
