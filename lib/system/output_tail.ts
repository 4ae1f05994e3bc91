import { Buffer } from "node:buffer";

/** The last bytes of a stream of any length. */
export class OutputTail {
  private bytes: Buffer = Buffer.alloc(0);

  constructor(private readonly most = 8192) {}

  push(chunk: Buffer): void {
    this.bytes = Buffer.concat([this.bytes, chunk.subarray(-this.most)]).subarray(-this.most);
  }

  toString(): string {
    return this.bytes.toString();
  }
}
