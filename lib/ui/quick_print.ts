import { Buffer } from "node:buffer";
import { writeSync } from "node:fs";

/** Prints without `process.stdout`, whose streams take as long to load as all the rest of `--status` or `--help`. */
export function quickPrint(text: string): void {
  const bytes = Buffer.from(text);
  for (let done = 0; done < bytes.length;) {
    try {
      done += writeSync(1, bytes, done);
    } catch (error) {
      // EAGAIN is a full pipe. Anything else means that nobody is reading.
      if ((error as NodeJS.ErrnoException).code !== "EAGAIN") return;
    }
  }
}
