import { Buffer, isUtf8 } from "node:buffer";

type Encoding = "utf-8" | "utf-16le" | "utf-16be" | "windows-1252";

/** Replaces `length` characters of the decoded text, within one line. */
export interface TextEdit {
  /** Counted from 1. */
  line: number;
  /** Counted from 0. */
  column: number;
  length: number;
  text: string;
}

/** A stretch of a file that has one encoding. Its text still has its line ends and any byte order mark. */
interface Part {
  text: string;
  encoding: Encoding;
}

const SNIFFED_BYTES = 4096;

/** Reads text as editors save it. Line ends come back as `\n`. */
export const decodeText = (bytes: Uint8Array): string =>
  textOf(partsOf(bytes)).replace(/^\ufeff/, "").replace(/\r\n?/g, "\n");

/** Applies an edit in the file's own encoding and line ends, leaving every other byte as it was. */
export function editText(bytes: Uint8Array, { line, column, length, text }: TextEdit): Uint8Array {
  const parts = partsOf(bytes);
  const lineStart = [...`\n${textOf(parts)}`.matchAll(/^\n\ufeff|\r\n?|\n/g)][line - 1];
  const start = lineStart.index + lineStart[0].length - 1 + column;
  return new Uint8Array(Buffer.concat([
    bytes.subarray(0, byteOffset(parts, start)),
    encode(text.replaceAll("\n", /\r\n?|\n/.exec(textOf(parts))?.[0] ?? "\n"), parts[0].encoding),
    bytes.subarray(byteOffset(parts, start + length)),
  ]));
}

const textOf = (parts: Part[]): string => parts.map(({ text }) => text).join("");

/**
 * Agents append UTF-8 to files that were saved as Windows-1252, so each line of such a file is judged alone. Any one
 * encoding for the whole, which is what a detection library gives, would reword some of its boxes and hide others.
 */
function partsOf(bytes: Uint8Array): Part[] {
  const wide = utf16Order(bytes);
  const pieces = wide || isUtf8(bytes)
    ? [bytes]
    : Buffer.from(bytes).toString("latin1").split(/(?<=[\r\n]|^\xef\xbb\xbf)/).map((line) =>
      Buffer.from(line, "latin1")
    );
  return pieces.map((piece) => {
    const encoding = wide ?? (isUtf8(piece) ? "utf-8" : "windows-1252");
    return { encoding, text: new TextDecoder(encoding, { ignoreBOM: true }).decode(piece) };
  });
}

/** Without a byte order mark, UTF-16 shows by its ASCII characters, whose zero bytes are all on one side. */
function utf16Order(bytes: Uint8Array): Encoding | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  const sample = bytes.subarray(0, SNIFFED_BYTES);
  const moreOdd = sample.reduce((sum, byte, index) => byte === 0 ? sum + (index % 2 === 1 ? 1 : -1) : sum, 0);
  if (Math.abs(moreOdd) <= Math.max(1, sample.length / 100)) return undefined;
  return moreOdd > 0 ? "utf-16le" : "utf-16be";
}

function byteOffset(parts: Part[], characters: number): number {
  let offset = 0;
  for (const { text, encoding } of parts) {
    if (characters <= 0) break;
    offset += encode(text.slice(0, characters), encoding).length;
    characters -= text.length;
  }
  return offset;
}

/** For Windows-1252 the length is always right, and the bytes are for Latin-1. */
function encode(text: string, encoding: Encoding): Uint8Array {
  if (encoding === "utf-16be") return Buffer.from(text, "utf16le").swap16();
  return Buffer.from(text, encoding === "windows-1252" ? "latin1" : encoding);
}
