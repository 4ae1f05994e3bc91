// What checks that ran at the same time show about one another.

export interface Period {
  start: number;
  end: number;
}

/** Checks that only touch at their ends may never have wanted a port at the same moment. */
export function ranTogether(a: Period, b: Period): boolean {
  const shared = Math.min(a.end, b.end) - Math.max(a.start, b.start);
  return 2 * shared > Math.max(a.end - a.start, b.end - b.start);
}

const TAKEN =
  /addr(?:ess)?[ _]?in[ _]?use|\bin use\b|already (?:allocated|bound|running)|BindException|\blocked\b|deadlock/i;

/** A failure that speaks of something taken, or that never came to an end. This is only ever a reason for another run. */
export const looksLikeCollision = ({ output, exitCode }: { output: string; exitCode: number | null }): boolean =>
  exitCode === null || TAKEN.test(output);
