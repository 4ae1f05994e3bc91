const BYTES_BETWEEN_COLLECTIONS = 4 * 1024 * 1024;

let bytes = 0;

/**
 * Left alone, the runtime lets spent chunks of a fast stream pile up past 100 MB. This collects them now and then.
 * The parser's memory makes the runtime wait longer still.
 * `gc` exists because the binary is built with --expose-gc.
 */
export function countGarbage(size: number): void {
  bytes += size;
  if (bytes < BYTES_BETWEEN_COLLECTIONS) return;
  bytes = 0;
  (globalThis as { gc?: () => void }).gc?.();
}
