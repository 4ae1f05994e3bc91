import { Buffer } from "node:buffer";
import { extname } from "node:path";
import { decodeText } from "../../core/text/text_file.ts";
import { UserError } from "../../core/user_error.ts";
import { readBytes, statOf } from "../../system/files.ts";
import type { DocumentText } from "./document.ts";

const LARGEST_DOCUMENT = 50 * 1024 * 1024;

export const SHORTEN = "Import a shorter document, or its text alone.";

/** Word wraps both its old format and an encrypted docx in this container. */
const OFFICE_CONTAINER = "\xd0\xcf\x11\xe0";
const SAMPLE_LENGTH = 8192;

function bytesOf(path: string): Buffer {
  const stat = statOf(path);
  if (!stat) throw new UserError("there is no such file. Check the path.");
  if (stat.size > LARGEST_DOCUMENT) throw new UserError(`it is larger than 50 MB. ${SHORTEN}`);
  const bytes = readBytes(path);
  if (!bytes) throw new UserError("it is not a file. Name one document.");
  return bytes;
}

function readPlainText(bytes: Buffer, extension: string): DocumentText {
  const text = decodeText(bytes);
  if (!text.trim()) throw new UserError("it is empty. Write the requirements in it first.");
  const sample = text.slice(0, SAMPLE_LENGTH);
  const unprintable = sample.match(/(?!\s)[\p{Cc}\ufffd]/gu)?.length ?? 0;
  if (text.includes("\0") || unprintable > sample.length / 20) {
    throw new UserError("it is not a docx, pdf or text file. Save it as one of those.");
  }
  return { text, extension: /^\.\w+$/.test(extension) ? extension : ".txt" };
}

/** Reads a document by what it holds, and failing that by its name. */
async function readByKind(path: string): Promise<DocumentText> {
  const bytes = bytesOf(path);
  const extension = extname(path).toLowerCase();
  const start = bytes.toString("latin1", 0, 8);
  if (start.startsWith(OFFICE_CONTAINER)) {
    throw new UserError("it is protected by a password, or is in Word's old format. Save a copy as a plain docx.");
  }
  const isZip = start.startsWith("PK\x03\x04");
  if (start.startsWith("%PDF-") || (extension === ".pdf" && !isZip)) {
    return await (await import("./pdf.ts")).readPdf(bytes);
  }
  if (isZip || extension === ".docx") return await (await import("./docx.ts")).readDocx(bytes);
  return readPlainText(bytes, extension);
}

/** An error's message goes on from "Cannot import it:". */
export async function extract(path: string): Promise<DocumentText> {
  const document = await readByKind(path);
  if (Buffer.byteLength(document.text) <= LARGEST_DOCUMENT) return document;
  throw new UserError(`its text is larger than 50 MB. ${SHORTEN}`);
}
