import { constants as zlib, inflateRawSync } from "node:zlib";
import { UserError } from "../../core/user_error.ts";
import { errorCode } from "../../system/files.ts";

export const LARGEST_DOCUMENT = 50 * 1024 * 1024;

export const SHORTEN = "Import a shorter document, or its text alone.";

const unpacksTooFar = (): UserError => new UserError(`it unpacks to more than 50 MB. ${SHORTEN}`);

/** Measures compressed data by unpacking it, since the sizes that a file declares may be lies. */
export class UnpackMeter {
  private room = LARGEST_DOCUMENT;

  /** Unpacks the deflate stream that `bytes` begin with, if they do. Throws once the total is over the limit. */
  inflate(bytes: Uint8Array): Uint8Array | undefined {
    let unpacked: Uint8Array;
    try {
      unpacked = inflateRawSync(bytes, { maxOutputLength: this.room + 1, finishFlush: zlib.Z_SYNC_FLUSH });
    } catch (error) {
      if (errorCode(error) === "ERR_BUFFER_TOO_LARGE") throw unpacksTooFar();
      return undefined;
    }
    this.room -= unpacked.length;
    if (this.room < 0) throw unpacksTooFar();
    return unpacked;
  }
}
