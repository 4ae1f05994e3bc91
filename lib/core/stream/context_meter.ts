const BYTES_PER_TOKEN = 4;

export interface Thresholds {
  warnThreshold: number;
  rotateThreshold: number;
}

export type ByteSource = "read" | "write" | "assist" | "shell";

export interface ContextReading {
  tokens: number;
  /** Counted from bytes, because the agent has reported no size. */
  estimated: boolean;
  warnAt: number;
  rotateAt: number;
  bytes: Record<ByteSource, number>;
}

/** How full one agent's context is. */
export class ContextMeter {
  readonly reading: ContextReading;
  /** How far the thresholds stand above their settings. */
  shift = 0;
  private totalBytes: number;

  /** A resumed session passes the shift that it had when it was fresh. */
  constructor(private readonly thresholds: Thresholds, promptBytes: number, private readonly resumedShift?: number) {
    this.totalBytes = promptBytes;
    const bytes = { read: 0, write: 0, assist: 0, shell: 0 };
    this.reading = { tokens: 0, estimated: true, warnAt: 0, rotateAt: 0, bytes };
    this.startAt(Math.round(promptBytes / BYTES_PER_TOKEN));
  }

  count(source: ByteSource, bytes: number): void {
    this.reading.bytes[source] += bytes;
    this.totalBytes += bytes;
    if (this.reading.estimated) this.reading.tokens = Math.round(this.totalBytes / BYTES_PER_TOKEN);
  }

  report(tokens: number): void {
    if (this.reading.estimated) this.startAt(tokens);
    this.reading.estimated = false;
    this.reading.tokens = tokens;
  }

  /** A large system prompt would otherwise rotate every fresh agent before it had done anything. */
  private startAt(tokens: number): void {
    const { warnThreshold, rotateThreshold } = this.thresholds;
    this.shift = this.resumedShift ?? Math.max(0, Math.round(tokens - rotateThreshold / 2));
    this.reading.warnAt = warnThreshold + this.shift;
    this.reading.rotateAt = rotateThreshold + this.shift;
    this.reading.tokens = tokens;
  }
}

export function healthMark({ tokens, rotateAt }: Pick<ContextReading, "tokens" | "rotateAt">): string {
  if (tokens < rotateAt * 0.6) return "🟢";
  return tokens <= rotateAt * 0.8 ? "🟡" : "🔴";
}
