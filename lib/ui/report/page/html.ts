import { plainText } from "../../../core/text/plain_text.ts";

/** Markup that ralph has written. All else that goes into a page is text. */
export class Html {
  constructor(readonly markup: string) {}
}

type Part = Html | string | number | false | null | undefined | Part[];

function markupOf(part: Part): string {
  if (part instanceof Html) return part.markup;
  if (Array.isArray(part)) return part.map(markupOf).join("");
  return part || part === 0 ? plainText(String(part)).replace(/[&<>"']/g, (found) => `&#${found.charCodeAt(0)};`) : "";
}

/** Not named `html`, since the formatter would then add white space, which a diff cannot have. */
export const tag = (markup: TemplateStringsArray, ...parts: Part[]): Html =>
  new Html(markup.map((piece, index) => piece + markupOf(parts[index])).join(""));

/** Text in which `backticks` mark code. Nothing else in it is markup. */
export const prose = (text: string): Html =>
  tag`${text.split(/(?<!`)`([^`\n]+)`(?!`)/).map((part, at) => at % 2 === 1 ? tag`<code>${part}</code>` : part)}`;

/** One click selects all of it. */
export const command = (text: string): Html => tag`<code class="command">${text}</code>`;

/** A file's name, "git's" and "ralph" stay as they are. */
export const capitalised = (text: string): string =>
  text.replace(/^(?!ralph)\p{Ll}(?=\p{L}*(?:\s|$))/u, (letter) => letter.toUpperCase());
