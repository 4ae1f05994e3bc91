import type { Buffer } from "node:buffer";
import { extractText, getDocumentProxy } from "unpdf";
import { listSome } from "../../core/text/format.ts";
import { UserError } from "../../core/user_error.ts";
import type { DocumentText } from "./document.ts";

async function textOfPages(pdf: Buffer): Promise<string[]> {
  try {
    return (await extractText(await getDocumentProxy(new Uint8Array(pdf), { verbosity: 0 }))).text;
  } catch (error) {
    throw new UserError(
      error instanceof Error && error.name === "PasswordException"
        ? "it is protected by a password. Save a copy without one."
        : "it is damaged, or is not a PDF. Export it again.",
    );
  }
}

export async function readPdf(pdf: Buffer): Promise<DocumentText> {
  const pages = await textOfPages(pdf);
  const blank = pages.flatMap((text, index) => text.trim() ? [] : `page ${index + 1}`);
  if (blank.length === pages.length) {
    throw new UserError("it has no text, so it is probably a scan. Run OCR on it first.");
  }
  const warning = blank.length > 0 ? `There is no text on ${listSome(blank)}. Scanned pages are left out.` : undefined;
  return { text: `${pages.join("\n\n")}\n`, extension: ".txt", warning };
}
