const BYTES_BETWEEN_COLLECTIONS = 2 * 1024 * 1024;

let bytes = 0;

/**
 * The runtime counts the parser's 32 MB of mostly untouched memory as in use, and so lets the garbage of a fast stream
 * pile up past 200 MB. This collects it sooner. `gc` exists because the binary is built with --expose-gc.
 */
export function countGarbage(size: number): void {
  bytes += size;
  if (bytes < BYTES_BETWEEN_COLLECTIONS) return;
  bytes = 0;
  (globalThis as { gc?: () => void }).gc?.();
}
