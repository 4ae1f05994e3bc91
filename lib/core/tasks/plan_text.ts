// The text of the task files that ralph writes.
import { stringify } from "yaml";
import { oneLine, plainText } from "../text/plain_text.ts";
import { readFrontMatter } from "./front_matter.ts";

/** Below it, the planner tells later agents about the repository. */
export const REPOSITORY_HEADING = "## The repository, for agents";

/** The prose of a plan, for people who know the repository. */
export const withoutRepositoryBrief = (prose: string): string =>
  prose.split(/^(?=##? )/m).filter((section) => !section.startsWith(REPOSITORY_HEADING)).join("").trim();

/** Words for a box's own line, from which no comment or code can be made. */
export const asWording = (text: string): string => oneLine(text, 300).replaceAll("<", "‹").replaceAll("`", "'");

/** Outside text below a box. In a fence and behind a bar, no line of it can be a box, a setting or the fence's end. */
export const asContext = (text: string): string =>
  ["~~~", ...plainText(text).trim().split("\n").map((line) => `| ${line}`.trimEnd()), "~~~"].map((line) => `  ${line}`)
    .join("\n");

export const withFrontMatter = (values: Record<string, unknown>, body: string): string =>
  `---\n${stringify(values, { lineWidth: 0 })}---\n\n${body.trim()}\n`;

/** The commands under this heading would be the plan's check, as they are in a plan of ralphex. */
export const withoutOwnCheck = (body: string): string =>
  body.replace(/^## Validation Commands/gim, "## Useful commands");

export function bodyOf(text: string): string {
  const lines = text.split("\n");
  return lines.slice(readFrontMatter(lines).lineCount).join("\n");
}

/** A span of code, or a comment in every spelling that a box's reader takes: wrapped, in a quote, or never closed. */
const CODE_OR_COMMENT = /`[^`\n]*`| ?<!--(?:(?:.|\n(?!\s*\n|.*<!--))*?-->|.*)/g;
/** These only put boxes in order, or keep one from agents. */
const HARMLESS = /^ ?<!--\s*(?:(?:id|needs)\s*:|human\b)[^<>`]*-->$/i;

/** Leaves no comment that chooses what is run, or what is permitted. Taking one out may join its neighbours into another. */
export function withHarmlessComments(body: string): string {
  const rest = plainText(body).replace(CODE_OR_COMMENT, (found) => {
    if (found.startsWith("`")) return found.replaceAll("<!--", "‹!--");
    return HARMLESS.test(found) ? found : "";
  });
  return rest === body ? body : withHarmlessComments(rest);
}
