import { Buffer, isUtf8 } from "node:buffer";

type Encoding = "utf-8" | "utf-16le" | "utf-16be" | "windows-1252";

/** Replaces `length` characters of the decoded text, within one line, by ASCII text. */
export interface TextEdit {
  /** Counted from 1. */
  line: number;
  /** Counted from 0. */
  column: number;
  length: number;
  text: string;
}

interface Span {
  start: number;
  end: number;
}

const LF = 0x0a;
const CR = 0x0d;
const SNIFFED_BYTES = 4096;

const BYTE_ORDER_MARKS: [Encoding, number[]][] = [
  ["utf-8", [0xef, 0xbb, 0xbf]],
  ["utf-16le", [0xff, 0xfe]],
  ["utf-16be", [0xfe, 0xff]],
];

/** Reads text as editors save it. Line ends come back as `\n`. */
export function decodeText(bytes: Uint8Array): string {
  const { encoding, start } = detectEncoding(bytes);
  const body = bytes.subarray(start);
  if (encodingOfPart(body, encoding) === encoding) return decode(body, encoding).replace(/\r\n?/g, "\n");

  // Line by line, because agents append UTF-8 to files that were saved as Windows-1252.
  const lines = lineSpans(bytes, start, encoding).map((span) => bytes.subarray(span.start, span.end));
  return lines.map((line) => decode(line, encodingOfPart(line, encoding))).join("\n");
}

/** Applies an edit in the file's own encoding, leaving every other byte as it was. */
export function editText(bytes: Uint8Array, edit: TextEdit): Uint8Array {
  const file = detectEncoding(bytes);
  const span = lineSpans(bytes, file.start, file.encoding)[edit.line - 1];
  const lineBytes = bytes.subarray(span.start, span.end);
  const encoding = encodingOfPart(lineBytes, file.encoding);
  const line = decode(lineBytes, encoding);
  const offsetOf = (column: number): number => span.start + encode(line.slice(0, column), encoding).length;

  return new Uint8Array(Buffer.concat([
    bytes.subarray(0, offsetOf(edit.column)),
    encode(edit.text, encoding),
    bytes.subarray(offsetOf(edit.column + edit.length)),
  ]));
}

function detectEncoding(bytes: Uint8Array): { encoding: Encoding; start: number } {
  for (const [encoding, mark] of BYTE_ORDER_MARKS) {
    if (mark.every((byte, index) => bytes[index] === byte)) return { encoding, start: mark.length };
  }

  // In UTF-16, every ASCII character has a zero byte, always on the same side.
  const sample = bytes.subarray(0, SNIFFED_BYTES);
  const evenZeros = sample.filter((byte, index) => byte === 0 && index % 2 === 0).length;
  const oddZeros = sample.filter((byte, index) => byte === 0 && index % 2 === 1).length;
  if (Math.abs(evenZeros - oddZeros) <= Math.max(1, sample.length / 100)) return { encoding: "utf-8", start: 0 };
  return { encoding: oddZeros > evenZeros ? "utf-16le" : "utf-16be", start: 0 };
}

function encodingOfPart(part: Uint8Array, fileEncoding: Encoding): Encoding {
  return fileEncoding === "utf-8" && !isUtf8(part) ? "windows-1252" : fileEncoding;
}

function lineSpans(bytes: Uint8Array, from: number, encoding: Encoding): Span[] {
  const width = encoding.startsWith("utf-16") ? 2 : 1;
  const unitAt = (index: number): number => {
    if (width === 1) return bytes[index];
    return encoding === "utf-16le" ? bytes[index] + bytes[index + 1] * 256 : bytes[index] * 256 + bytes[index + 1];
  };

  const spans: Span[] = [];
  let start = from;
  for (let index = from; index < bytes.length; index += width) {
    const unit = unitAt(index);
    if (unit !== LF && unit !== CR) continue;
    spans.push({ start, end: index });
    if (unit === CR && unitAt(index + width) === LF) index += width;
    start = index + width;
  }
  spans.push({ start, end: bytes.length });
  return spans;
}

function decode(bytes: Uint8Array, encoding: Encoding): string {
  return new TextDecoder(encoding, { ignoreBOM: true }).decode(bytes);
}

/** For Windows-1252 the length is always right, the bytes only for ASCII: all that an edit needs. */
function encode(text: string, encoding: Encoding): Uint8Array {
  if (encoding === "utf-8") return Buffer.from(text, "utf8");
  if (encoding === "windows-1252") return Buffer.from(text, "latin1");
  const littleEndian = Buffer.from(text, "utf16le");
  return encoding === "utf-16le" ? littleEndian : littleEndian.swap16();
}
