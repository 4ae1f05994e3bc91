import { Buffer } from "node:buffer";
import fs from "node:fs";
import { remove, statOf, writing } from "./files.ts";
import { keepToOwner, OWNER_ONLY } from "./private_files.ts";

/** A file that is only added to, and only its owner's to read. Past `limit` bytes it becomes `NAME.1`, replacing the one before. */
export class CappedLog {
  private fd?: number;
  private size = 0;

  constructor(readonly path: string, private readonly limit = Infinity) {}

  append(data: string | Uint8Array): void {
    const bytes = typeof data === "string" ? Buffer.from(data) : data;
    this.open();
    if (this.size > 0 && this.size + bytes.length > this.limit) this.rotate();
    const fd = this.open();
    writing(this.path, () => {
      for (let done = 0; done < bytes.length;) done += fs.writeSync(fd, bytes, done);
    });
    this.size += bytes.length;
  }

  /** Returns once all that was appended is on the disk. */
  sync(): void {
    fs.fsyncSync(this.open());
  }

  /** Puts the file back if it was deleted: what it held can still be read through the open descriptor. */
  restore(): void {
    if (this.fd === undefined || statOf(this.path)?.ino === fs.fstatSync(this.fd).ino) return;
    const held = Buffer.alloc(fs.existsSync(this.path) ? 0 : fs.fstatSync(this.fd).size);
    fs.readSync(this.fd, held, 0, held.length, 0);
    this.close();
    this.append(held);
  }

  close(): void {
    if (this.fd !== undefined) fs.closeSync(this.fd);
    this.fd = undefined;
  }

  private open(): number {
    if (this.fd === undefined) {
      this.fd = writing(this.path, () => fs.openSync(this.path, "a+", OWNER_ONLY));
      for (const path of [this.path, `${this.path}.1`]) keepToOwner(path);
      this.size = fs.fstatSync(this.fd).size;
    }
    return this.fd;
  }

  private rotate(): void {
    this.close();
    // Renaming over a file would make ext4 write all of this one to the disk first.
    remove(`${this.path}.1`);
    writing(this.path, () => fs.existsSync(this.path) && fs.renameSync(this.path, `${this.path}.1`));
  }
}
