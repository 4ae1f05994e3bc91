import MarkdownIt, { type Token } from "markdown-it";
import { indentOf, readBoxLine, tidyListLine } from "./box_line.ts";

/** The block that a line belongs to. */
export type Place =
  | {
    kind: "item";
    level: number;
    optional: boolean;
    /** The other lines of the item's first paragraph, without their indentation. */
    wrapped: string[];
  }
  | { kind: "text" | "table" | "html" }
  | { kind: "code" | "comment"; unclosedAt?: number };

const OPTIONAL_HEADING = /^(?:optional|future|future enhancements?|nice to haves?)$/;

const markdown = new MarkdownIt({ html: true }).disable("reference");

/** The place of each line, as GitHub would render it. Inline markup is never parsed. */
export function outline(lines: readonly string[]): Place[] {
  const tokens: Token[] = [];
  const tidyLines = lines.map(tidyListLine);
  markdown.block.parse(tidyLines.join("\n") + "\n", markdown, {}, tokens);

  const places = new Array<Place>(lines.length).fill({ kind: "text" });
  let optionalRank = Infinity;
  let level = 0;
  for (const [index, token] of tokens.entries()) {
    if (token.type === "list_item_close") level--;
    if (!token.map) continue;
    const [start, end] = token.map;

    if (token.type === "list_item_open") {
      const wrapped = wrappedLines(tidyLines, start, firstParagraphEnd(tidyLines, start, tokens, index));
      places[start] = { kind: "item", level: level++, optional: optionalRank < Infinity, wrapped };
    } else if (token.type === "heading_open" && level === 0) {
      const rank = Number(token.tag.slice(1));
      if (rank <= optionalRank) optionalRank = isOptionalHeading(tokens[index + 1].content) ? rank : Infinity;
    } else if (token.type === "inline" || token.type === "html_block") {
      if (token.type === "html_block") places.fill({ kind: "html" }, start, end);
      markComments(token, start, places);
    } else if (token.type === "table_open") {
      places.fill({ kind: "table" }, start, end);
    } else if (token.type === "fence" || token.type === "code_block") {
      const hasClosingLine = end - start - countLines(token.content) === 2;
      const unclosedAt = token.type === "fence" && !hasClosingLine ? start + 1 : undefined;
      places.fill({ kind: "code", unclosedAt }, start, end);
    }
  }
  return places;
}

/**
 * The index of the line after the first paragraph of the item that `tokens[itemIndex]` opens on the line `itemStart`.
 * To Markdown a comment that starts a line ends the paragraph. To the writer it does not, if the line is indented.
 */
function firstParagraphEnd(lines: readonly string[], itemStart: number, tokens: Token[], itemIndex: number): number {
  let end = itemStart + 1;
  for (let index = itemIndex + 1; index < tokens.length; index++) {
    const { type, map, content } = tokens[index];
    if (!map || type === "inline") continue;
    const [blockStart, blockEnd] = map;
    const isProse = type === "paragraph_open" || (type === "html_block" && content.trimStart().startsWith("<!--"));
    const goesOn = blockStart === end && indentOf(lines[blockStart]) > indentOf(lines[itemStart]);
    if (!isProse || (blockStart !== itemStart && !goesOn)) break;
    end = blockEnd;
  }
  return end;
}

/** A box that is commented out, or indented too far, is part of the paragraph. Its comments are not the item's. */
function wrappedLines(lines: readonly string[], itemStart: number, end: number): string[] {
  const wrapped: string[] = [];
  for (const line of lines.slice(itemStart + 1, end)) {
    if (readBoxLine(line)) break;
    wrapped.push(line.replace(/^[\s>]*/, ""));
  }
  return wrapped;
}

/** Marks the lines that begin inside an HTML comment. */
function markComments(token: Token, firstLine: number, places: Place[]): void {
  if (!token.content.includes("<!--")) return;
  let opened: number | undefined;
  const lines = token.content.split("\n");
  for (const [offset, text] of lines.entries()) {
    const line = firstLine + offset;
    if (opened !== undefined && text.includes("-->")) {
      places.fill({ kind: "comment" }, opened + 1, line + 1);
      opened = undefined;
    }
    if (text.lastIndexOf("<!--") > text.lastIndexOf("-->")) opened ??= line;
  }
  if (opened !== undefined && token.type === "html_block") {
    places.fill({ kind: "comment", unclosedAt: opened + 1 }, opened, firstLine + countLines(token.content));
  }
}

function isOptionalHeading(heading: string): boolean {
  const words = heading.toLowerCase().replace(/\([^()]*\)/g, "").match(/\p{L}+/gu) ?? [];
  return OPTIONAL_HEADING.test(words.join(" "));
}

function countLines(content: string): number {
  return content.split("\n").length - 1;
}
