export interface BackoffLimits {
  backoffBase: number;
  backoffMax: number;
}

/** The wait after the nth failure in a row. `jitter`, from 0 to 1, keeps many loops from retrying in step. */
export function backoff(failures: number, jitter: number, { backoffBase, backoffMax }: BackoffLimits): number {
  const doubled = backoffBase * 2 ** Math.min(failures - 1, 40);
  return Math.round(Math.min(doubled, backoffMax) * (1 + jitter / 4));
}
