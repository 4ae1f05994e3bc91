import { Buffer, isUtf8 } from "node:buffer";

const NEWLINE = 10;
const LONGEST_LINE = 64 * 1024 * 1024;

export interface LineSink {
  line(text: string): void;
  skipped(what: string): void;
}

/** Cuts a byte stream into lines, in time linear in its size and however it is chunked. */
export class LineSplitter {
  private parts: Buffer[] = [];
  private partBytes = 0;

  constructor(private readonly sink: LineSink, private readonly longestLine = LONGEST_LINE) {}

  push(chunk: Buffer): void {
    const first = chunk.indexOf(NEWLINE);
    if (first < 0) return this.hold(chunk);
    this.hold(chunk.subarray(0, first));
    if (this.partBytes === 0) this.sink.line("");
    this.end();
    const last = chunk.lastIndexOf(NEWLINE);
    let start = first + 1;
    const allValid = isUtf8(chunk.subarray(start, last));
    while (start <= last) {
      const end = chunk.indexOf(NEWLINE, start);
      this.emit(chunk, start, end, allValid);
      start = end + 1;
    }
    this.hold(chunk.subarray(start));
  }

  /** Gives out the line in hand, which at the end of the stream has no newline. */
  end(): void {
    const { parts, partBytes } = this;
    this.parts = [];
    this.partBytes = 0;
    if (partBytes > this.longestLine) this.sink.skipped("a line that is too long");
    else if (partBytes > 0) this.emit(parts.length === 1 ? parts[0] : Buffer.concat(parts), 0, partBytes, false);
  }

  private hold(part: Buffer): void {
    this.partBytes += part.length;
    if (this.partBytes > this.longestLine) this.parts = [];
    else if (part.length > 0) this.parts.push(part);
  }

  private emit(bytes: Buffer, start: number, end: number, knownValid: boolean): void {
    if (end - start > this.longestLine) this.sink.skipped("a line that is too long");
    else if (knownValid || isUtf8(bytes.subarray(start, end))) this.sink.line(bytes.toString("utf8", start, end));
    else this.sink.skipped("a line that is not UTF-8");
  }
}
