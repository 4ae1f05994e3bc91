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
