// The text of the task files that ralph writes.
import { stringify } from "yaml";
import { oneLine, plainText } from "../text/plain_text.ts";
import { readFrontMatter } from "./front_matter.ts";

/** Words for a box's own line, from which no comment or code can be made. */
export const asWording = (text: string): string => oneLine(text, 300).replaceAll("<", "‹").replaceAll("`", "'");

/** Outside text below a box. In a fence and behind a bar, no line of it can be a box, a setting or the fence's end. */
export const asContext = (text: string): string =>
  ["~~~", ...plainText(text).trim().split("\n").map((line) => `| ${line}`.trimEnd()), "~~~"].map((line) => `  ${line}`)
    .join("\n");

export const withFrontMatter = (values: Record<string, unknown>, body: string): string =>
  `---\n${stringify(values, { lineWidth: 0 })}---\n\n${body.trim()}\n`;

export function bodyOf(text: string): string {
  const lines = text.split("\n");
  return lines.slice(readFrontMatter(lines).lineCount).join("\n");
}

/**
 * Finds those comments in every spelling that a box's reader takes: wrapped, also in a quote, or broken up by colour codes.
 * Taking one out may join the text round it into another.
 */
export function withoutChecksOrModels(body: string): string {
  const rest = plainText(body).replace(/ ?<!--[\s>]*(?:check|model)[\s>]*:(?:(?:.|\n(?!\s*\n|.*<!--))*?-->|.*)/giu, "");
  return rest === body ? body : withoutChecksOrModels(rest);
}
