import MarkdownIt, { type Token } from "markdown-it";
import { tidyListLine } from "./box_line.ts";

/** The block that a line belongs to. */
export type Place =
  | { kind: "item"; level: number; optional: boolean }
  | { kind: "text" | "table" | "html" }
  | { kind: "code" | "comment"; unclosedAt?: number };

const OPTIONAL_HEADING = /^(?:optional|future|future enhancements?|nice to haves?)$/;

const markdown = new MarkdownIt({ html: true }).disable("reference");

/** The place of each line, as GitHub would render it. Inline markup is never parsed. */
export function outline(lines: readonly string[]): Place[] {
  const tokens: Token[] = [];
  markdown.block.parse(lines.map(tidyListLine).join("\n") + "\n", markdown, {}, tokens);

  const places = new Array<Place>(lines.length).fill({ kind: "text" });
  let optionalRank = Infinity;
  let level = 0;
  for (const [index, token] of tokens.entries()) {
    if (token.type === "list_item_close") level--;
    if (!token.map) continue;
    const [start, end] = token.map;

    if (token.type === "list_item_open") {
      places[start] = { kind: "item", level: level++, optional: optionalRank < Infinity };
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
