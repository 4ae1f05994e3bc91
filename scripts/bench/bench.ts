import type { Row } from "./rows.ts";

/** What every measure is given. */
export interface Bench {
  /** A temporary folder for all that the benchmark writes. */
  root: string;
  /** The whole environment of everything that is measured. */
  env: Record<string, string>;
  ralph: string;
  /** ralphy's own executable, without the Node script through which npm starts it. */
  peer?: { binary: string };
  runs: number;
}

/** Throws unless every run that it measured did all of its work. */
export type Measure = (bench: Bench) => Promise<Row[]>;

export const MEGABYTE = 1e6;
