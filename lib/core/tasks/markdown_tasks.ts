import type { Problem } from "../text/problem.ts";
import type { TextEdit } from "../text/text_file.ts";
import { type Box, isOpen } from "./box.ts";
import { readBoxComments } from "./box_comments.ts";
import { detailsBeneath } from "./box_details.ts";
import { asksSomething, type BoxLine, indentOf, readBoxLine, withoutComments } from "./box_line.ts";
import { misplacedSetting, readFrontMatter } from "./front_matter.ts";
import { outline, type Place } from "./markdown_outline.ts";
import type { TaskFile } from "./parsed_tasks.ts";

/** Looks like an open box, but stands where Markdown has none. */
interface Stray {
  line: number;
  place: Place;
}

const OPEN_CELL = /(?:^|\|)\s*(?:[-*+]\s*)?\[\s\](?![(\[])/;

const STRAY_ADVICE: Record<Place["kind"], string> = {
  item: "has no text, so it does not count. Say what is to be done",
  text: "does not start a list item, so it does not count. Put a blank line before it, and start it with `- [ ]`",
  table: "is in a table, so it does not count. Write it as a list item, `- [ ] ...`",
  html: "is in an HTML block, so it does not count. Put a blank line after the tag",
  code: "is in a code block, so it does not count. Remove the fence or the indentation",
  comment: "is in a comment that is never closed, so it does not count. Add -->",
};

const MISPLACED_COMMENT = "this comment counts only in a box's first paragraph. Move it to the box's line";

export function parseMarkdownTasks(text: string): TaskFile {
  const allLines = text.split("\n");
  const frontMatter = readFrontMatter(allLines);
  const lines = allLines.fill("", 0, frontMatter.lineCount);
  const places = outline(lines);

  const boxes: Box[] = [];
  const strays: Stray[] = [];
  const warnings: Problem[] = [];
  const enclosingLevels: number[] = [];
  let refusal = frontMatter.refusal;
  /** The last line of the latest box's first paragraph. */
  let paragraphEnd = 0;

  for (const [index, place] of places.entries()) {
    const line = index + 1;
    const written = readBoxLine(lines[index]);
    if (written?.description === "" && place.kind === "item") {
      written.description = withoutComments([written.rest, ...place.wrapped].join("\n")).split("\n")[0].trim();
    }
    while (place.kind === "item" && (enclosingLevels.at(-1) ?? -1) >= place.level) enclosingLevels.pop();

    if (place.kind === "item" && written?.description) {
      const paragraph = [written.rest, ...place.wrapped].join("\n");
      const reading = readBoxComments(paragraph);
      const box: Box = { ...toBox(written, line, enclosingLevels.length, place.optional), ...reading.comments };
      if (box.human && asksSomething(paragraph)) box.isQuestion = true;
      if (box.final && (box.depth > 0 || box.human)) {
        delete box.final;
        warnings.push({ line, message: "<!-- final --> counts only on an agent's box that is nested in no other" });
      }
      const details = detailsBeneath(lines, index);
      boxes.push(details ? { ...box, details } : box);
      for (const message of reading.warnings) warnings.push({ line, message });
      if (reading.refusal) refusal ??= { line, message: reading.refusal };
      paragraphEnd = line + place.wrapped.length;
      enclosingLevels.push(place.level);
      if (written.unusual) warnings.push({ line, message: `[${written.mark}] counts as open. Write [ ], [x] or [-]` });
    } else if (written ? written.status === "pending" : looksLikeOpenCell(lines[index], place)) {
      if (place.kind !== "comment" || place.unclosedAt) strays.push({ line, place });
    } else if (place.kind === "text" || place.kind === "html") {
      refusal ??= misplacedSetting(lines[index], line, frontMatter.values);
    }

    const isBelowBox = boxes.length > 0 && line > paragraphEnd &&
      (line === paragraphEnd + 1 || (enclosingLevels.length > 0 && indentOf(lines[index]) > 0));
    if (isBelowBox && !written && hasBoxComment(lines[index], place)) {
      warnings.push({ line, message: MISPLACED_COMMENT });
    }
  }

  refusal ??= refusalForStrays(strays, boxes);
  const allWarnings = warnings.concat(strays.map(warningForStray)).sort((a, b) => a.line - b.line);
  return { boxes, frontMatter: frontMatter.values, warnings: allWarnings, ...(refusal && { refusal }) };
}

export function markdownMarkEdit(text: string, box: Box, done: boolean): TextEdit | undefined {
  const written = readBoxLine(text.split("\n")[box.line - 1] ?? "");
  if (!written) return undefined;
  const isAlreadySo = written.status === (done ? "completed" : "pending") && !written.unusual;
  if (isAlreadySo) return { line: box.line, column: 0, length: 0, text: "" };
  return { line: box.line, column: written.markColumn, length: written.mark.length, text: done ? "x" : " " };
}

function toBox({ status, description }: BoxLine, line: number, depth: number, optional: boolean): Box {
  const box: Box = { key: "", line, status, description, depth };
  if (optional) box.optional = true;
  return box;
}

function hasBoxComment(line: string, { kind }: Place): boolean {
  return kind !== "code" && kind !== "comment" && Object.keys(readBoxComments(line).comments).length > 0;
}

function looksLikeOpenCell(line: string, place: Place): boolean {
  if (place.kind === "table") return OPEN_CELL.test(line);
  return place.kind === "text" && /^\s*(?:#+\s*|[•–—]\s*)?\[\s\]\s/.test(line);
}

function warningForStray({ line, place }: Stray): Problem {
  return { line, message: `this box ${STRAY_ADVICE[place.kind]}` };
}

/** Refuses a file that would look finished, or free of boxes, only because its open boxes are out of sight. */
function refusalForStrays(strays: readonly Stray[], boxes: readonly Box[]): Problem | undefined {
  if (boxes.some(isOpen)) return undefined;
  for (const { place } of strays) {
    if (!("unclosedAt" in place) || !place.unclosedAt) continue;
    const what = place.kind === "code" ? "code fence" : "comment";
    return { line: place.unclosedAt, message: `this ${what} is never closed, and hides every open box. Close it` };
  }
  if (boxes.length > 0 || strays.length === 0) return undefined;
  const { line, message } = warningForStray(strays[0]);
  return { line, message: `there is no box to work on: ${message}` };
}
