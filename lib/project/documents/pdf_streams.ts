import { Buffer } from "node:buffer";
import { UnpackMeter } from "./limits.ts";

const STREAM_START = /(?<!end)stream[ \t]*(\r\n|\r|\n)/g;
const LONGEST_DICTIONARY = 2000;
const ZLIB_HEADER_LENGTH = 2;

const isZlib = ([method, flags]: Uint8Array): boolean => method % 16 === 8 && (method * 256 + flags) % 31 === 0;

/** Five characters from "!" to "u" stand for four bytes, and "z" for four zeros. */
function fromAscii85(text: string): Buffer {
  const digits = text.replace(/[^!-uz]/g, "").replaceAll("z", "!!!!!");
  const bytes = Buffer.alloc(Math.ceil(digits.length / 5) * 4);
  for (let group = 0; group * 5 < digits.length; group++) {
    let value = 0;
    for (const digit of digits.slice(group * 5, group * 5 + 5).padEnd(5, "u")) {
      value = value * 85 + digit.charCodeAt(0) - "!".charCodeAt(0);
    }
    bytes.writeUInt32BE(value >>> 0, group * 4);
  }
  return bytes;
}

/** Some writers wrap compressed data in printable characters. `rest` runs from the stream's start to the file's end. */
function unwrap(dictionary: string, rest: Buffer): Buffer {
  const upTo = (end: string): string => rest.toString("latin1", 0, Math.max(0, rest.indexOf(end)));
  if (/\/(ASCII85Decode|A85)\b/.test(dictionary)) return fromAscii85(upTo("~"));
  if (/\/(ASCIIHexDecode|AHx)\b/.test(dictionary)) return Buffer.from(upTo(">").replace(/\s/g, ""), "hex");
  return rest;
}

/** Throws if the PDF's deflated streams unpack to more than the limit. */
export function measureStreams(pdf: Buffer): void {
  const meter = new UnpackMeter();
  const source = pdf.toString("latin1");
  for (const { 0: keyword, index } of source.matchAll(STREAM_START)) {
    const dictionary = source.slice(Math.max(0, index - LONGEST_DICTIONARY), index).split("obj").at(-1)!;
    // Pictures are never unpacked, and a few screenshots would be over the limit.
    if (/\/Subtype\s*\/Image\b/.test(dictionary)) continue;
    let data: Uint8Array | undefined = unwrap(dictionary, pdf.subarray(index + keyword.length));
    // A stream may be compressed several times over.
    while (data && isZlib(data)) data = meter.inflate(data.subarray(ZLIB_HEADER_LENGTH));
  }
}
