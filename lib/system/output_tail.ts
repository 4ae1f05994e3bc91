import { Buffer } from "node:buffer";

/** The last bytes of a stream of any length. */
export class OutputTail {
  private chunks: Buffer[] = [];
  private size = 0;

  constructor(private readonly most = 8192) {}

  push(chunk: Buffer): void {
    this.chunks.push(chunk);
    this.size += chunk.length;
    if (this.size <= 2 * this.most) return;
    this.chunks = [this.bytes()];
    this.size = this.most;
  }

  toString(): string {
    return this.bytes().toString();
  }

  private bytes(): Buffer {
    return Buffer.concat(this.chunks).subarray(-this.most);
  }
}
