/** Something wrong in a file. The message names neither file nor line: the caller adds them. */
export interface Problem {
  /** Counted from 1. */
  line: number;
  message: string;
}

/** The line, counted from 1, that holds the character at `offset`. */
export function lineAt(text: string, offset: number): number {
  return text.slice(0, offset).split("\n").length;
}
