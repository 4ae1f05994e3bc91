const BYTES_BETWEEN_COLLECTIONS = 1024 * 1024;
/** The others look only at what is new, and do not make the stream wait. */
const FULL_EVERY = 6;

/** Missing under Deno, which only tests the source. */
const runtime = (globalThis as { Bun?: { gc(isFull: boolean): void } }).Bun;

let bytes = 0;
let collections = 0;

/**
 * The runtime counts the parser's 32 MB of mostly untouched memory as in use, and so lets the garbage of a fast stream
 * pile up past 200 MB. This has it collected sooner.
 */
export function countGarbage(size: number): void {
  bytes += size;
  if (bytes < BYTES_BETWEEN_COLLECTIONS) return;
  bytes = 0;
  collections++;
  runtime?.gc(collections % FULL_EVERY === 0);
}
