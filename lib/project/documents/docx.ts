import type { Buffer } from "node:buffer";
import mammoth from "mammoth";
import { plural } from "../../core/text/format.ts";
import { UserError } from "../../core/user_error.ts";
import type { DocumentText } from "./document.ts";

const END_OF_BLOCK = /<\/(p|h\d|li|tr|ul|ol|table)>/g;

/** The text comes as plain HTML, which keeps headings, lists, tables and footnotes apart. */
export async function readDocx(buffer: Buffer): Promise<DocumentText> {
  let pictures = 0;
  const convertImage = mammoth.images.imgElement(() => Promise.resolve({ src: `picture-${++pictures}` }));
  const { value: html } = await mammoth.convertToHtml({ buffer }, { convertImage }).catch(() => {
    throw new UserError("it is damaged, or is not a Word document. Save it again as docx, pdf or text.");
  });
  if (!html.replace(/<[^>]*>/g, "").trim()) {
    throw new UserError("it has no text. If it holds scanned pages, run OCR on them first.");
  }
  const warning = pictures > 0 ? `${plural(pictures, "picture was", "pictures were")} left out.` : undefined;
  return { text: html.replace(END_OF_BLOCK, "$&\n"), extension: ".html", warning };
}
