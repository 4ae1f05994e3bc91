import { Buffer } from "node:buffer";

const BOM = "\ufeff";

/** Every way that a text file is saved. Windows-1252 is right for Latin-1 and the euro sign. */
export const ENCODINGS: Record<string, (text: string) => Uint8Array> = {
  "UTF-8": (text) => Buffer.from(text),
  "UTF-8 with BOM": (text) => Buffer.from(BOM + text),
  "UTF-16 LE": (text) => Buffer.from(text, "utf16le"),
  "UTF-16 LE with BOM": (text) => Buffer.from(BOM + text, "utf16le"),
  "UTF-16 BE": (text) => Buffer.from(text, "utf16le").swap16(),
  "UTF-16 BE with BOM": (text) => Buffer.from(BOM + text, "utf16le").swap16(),
  "Windows-1252": (text) => Buffer.from(text.replaceAll("€", "\x80"), "latin1"),
};

export const LINE_ENDS = ["\n", "\r\n", "\r"];
