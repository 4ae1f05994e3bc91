import { Buffer, isUtf8 } from "node:buffer";

const NEWLINE = 10;
const LONGEST_LINE = 64 * 1024 * 1024;
const TOO_LONG = "a line that is too long";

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
    if (last > first) this.emit(chunk.subarray(first + 1, last));
    this.hold(chunk.subarray(last + 1));
  }

  /** Gives out the line in hand, which at the end of the stream has no newline. */
  end(): void {
    const { parts, partBytes } = this;
    this.parts = [];
    this.partBytes = 0;
    if (partBytes > this.longestLine) this.sink.skipped(TOO_LONG);
    else if (partBytes > 0) this.emit(parts.length === 1 ? parts[0] : Buffer.concat(parts));
  }

  private hold(part: Buffer): void {
    this.partBytes += part.length;
    if (this.partBytes > this.longestLine) this.parts = [];
    else if (part.length > 0) this.parts.push(part);
  }

  /** Whole lines are decoded together, which is much faster, unless one of them may have to be skipped. */
  private emit(lines: Buffer): void {
    if (lines.length <= this.longestLine && isUtf8(lines)) {
      for (const line of lines.toString().split("\n")) this.sink.line(line);
    } else if (lines.includes(NEWLINE)) {
      for (const line of lines.toString("latin1").split("\n")) this.emit(Buffer.from(line, "latin1"));
    } else this.sink.skipped(lines.length > this.longestLine ? TOO_LONG : "a line that is not UTF-8");
  }
}
