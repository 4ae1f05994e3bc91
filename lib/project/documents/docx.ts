import type { Buffer } from "node:buffer";
import mammoth from "mammoth";
import { plural } from "../../core/text/format.ts";
import { UserError } from "../../core/user_error.ts";
import type { DocumentText } from "./document.ts";
import { UnpackMeter } from "./limits.ts";

const ZIP_ENTRY = "PK\x03\x04";
const ENTRY_HEADER = { length: 30, nameLengthAt: 26, extraLengthAt: 28 };
const END_OF_BLOCK = /<\/(p|h\d|li|tr|ul|ol|table)>/g;

function measureEntries(zip: Buffer): void {
  const meter = new UnpackMeter();
  const { length, nameLengthAt, extraLengthAt } = ENTRY_HEADER;
  for (let at = zip.indexOf(ZIP_ENTRY); at >= 0 && at + length < zip.length; at = zip.indexOf(ZIP_ENTRY, at + 1)) {
    meter.inflate(
      zip.subarray(at + length + zip.readUInt16LE(at + nameLengthAt) + zip.readUInt16LE(at + extraLengthAt)),
    );
  }
}

/** The text comes as plain HTML, which keeps headings, lists, tables and footnotes apart. */
export async function readDocx(buffer: Buffer): Promise<DocumentText> {
  measureEntries(buffer);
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
