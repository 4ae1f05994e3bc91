export type BoxStatus = "pending" | "completed" | "skipped";

/** One task-list item. */
export interface Box {
  /** Counted from 1. */
  line: number;
  status: BoxStatus;
  /** The item's first line, without its mark and comments. */
  description: string;
  /** How many boxes it is nested in. */
  depth: number;
  /** From `<!-- group: N -->`. */
  group?: number;
  /** It stands under a heading such as "Optional" or "Nice to Have". */
  optional?: boolean;
}

export interface Tally {
  done: number;
  open: number;
  total: number;
}

export const isOpen = (box: Box): boolean => box.status === "pending";

export const isTicked = (box: Box): boolean => box.status === "completed";

export const boxId = (box: Box): string => `line_${box.line}`;

/** The boxes that an agent is held to. Only some kinds of work have optional sections. */
export const countedBoxes = (boxes: Box[], optionalSections = false): Box[] =>
  optionalSections ? boxes.filter(({ optional }) => !optional) : boxes;

/** Skipped boxes are left out: they are neither work to do nor work done. */
export function tally(boxes: readonly Box[]): Tally {
  const done = boxes.filter(isTicked).length;
  const open = boxes.filter(isOpen).length;
  return { done, open, total: done + open };
}
