import type { Buffer } from "node:buffer";
import { extractText, getDocumentProxy } from "unpdf";
import { listSome } from "../../core/format.ts";
import { UserError } from "../../core/user_error.ts";
import type { DocumentText } from "./document.ts";
import { UnpackMeter } from "./limits.ts";

const STREAM_START = /(?<!end)stream[ \t]*(\r\n|\r|\n)/g;
const LONGEST_DICTIONARY = 2000;
const ZLIB_HEADER_LENGTH = 2;

const isZlib = ([method, flags]: Uint8Array): boolean => method % 16 === 8 && (method * 256 + flags) % 31 === 0;

function measureStreams(pdf: Buffer): void {
  const meter = new UnpackMeter();
  const source = pdf.toString("latin1");
  for (const { 0: keyword, index } of source.matchAll(STREAM_START)) {
    const dictionary = source.slice(Math.max(0, index - LONGEST_DICTIONARY), index).split("obj").at(-1)!;
    // Pictures are never unpacked, and a few screenshots would be over the limit.
    if (/\/Subtype\s*\/Image\b/.test(dictionary)) continue;
    let data: Uint8Array | undefined = pdf.subarray(index + keyword.length);
    // A stream may be compressed several times over.
    while (data && isZlib(data)) data = meter.inflate(data.subarray(ZLIB_HEADER_LENGTH));
  }
}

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
  measureStreams(pdf);
  const pages = await textOfPages(pdf);
  const blank = pages.flatMap((text, index) => text.trim() ? [] : `page ${index + 1}`);
  if (blank.length === pages.length) {
    throw new UserError("it has no text, so it is probably a scan. Run OCR on it first.");
  }
  const warning = blank.length > 0 ? `There is no text on ${listSome(blank)}. Scanned pages are left out.` : undefined;
  return { text: `${pages.join("\n\n")}\n`, extension: ".txt", warning };
}
