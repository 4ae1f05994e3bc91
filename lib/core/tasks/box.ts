import { createHash } from "node:crypto";
import * as z from "zod/mini";
import { shorten } from "../text/plain_text.ts";

/** One task-list item. */
export const boxSchema = z.object({
  /** Its identity, which outlasts moves and rewordings. Format 1 began without it. */
  key: z._default(z.string(), ""),
  /** Counted from 1. */
  line: z.number(),
  status: z.enum(["pending", "completed", "skipped"]),
  /** The item's first line, without its mark and comments. */
  description: z.string(),
  /** How many boxes it is nested in. */
  depth: z.number(),
  /** From `<!-- group: N -->`. */
  group: z.optional(z.number()),
  /** From `<!-- id: NAME -->`, `<!-- needs: NAME, NAME -->` and `<!-- human -->`. */
  id: z.optional(z.string()),
  needs: z.optional(z.array(z.string())),
  human: z.optional(z.boolean()),
  /** It is for a person, and a line of its first paragraph ends in a question mark. */
  isQuestion: z.optional(z.boolean()),
  /** From `<!-- final -->`, whoever wrote that: it is the last look at the whole change. */
  final: z.optional(z.boolean()),
  /** Its id is the number that its tool gave it, and no comment. */
  isNumbered: z.optional(z.boolean()),
  /** It waits for every box of the phases before. */
  phase: z.optional(z.number()),
  /** From `<!-- check: COMMAND -->`, as the file has it, whoever wrote that. */
  check: z.optional(z.string()),
  /** From `<!-- changes-tests -->`, whoever wrote that. */
  changesTests: z.optional(z.boolean()),
  /** How much is written beneath it: its own lines or criteria, and their words with those of the boxes nested in it. */
  details: z.optional(z.object({ lines: z.number(), words: z.number() })),
  /** From `<!-- model: NAME -->` or `<!-- model: AGENT:NAME -->`, whoever wrote that. */
  model: z.optional(z.string()),
  /** It stands under a heading such as "Optional" or "Nice to Have". */
  optional: z.optional(z.boolean()),
});

export type Box = z.infer<typeof boxSchema>;
export type BoxKey = Box["key"];
export type BoxStatus = Box["status"];

export interface Tally {
  done: number;
  open: number;
  total: number;
}

export const isOpen = (box: Box): boolean => box.status === "pending";

export const isTicked = (box: Box): boolean => box.status === "completed";

export const keysOf = (boxes: readonly Box[]): BoxKey[] => boxes.map(({ key }) => key);

export const boxId = (box: Box): string => box.id ?? `line_${box.line}`;

/** The id in the commands that ralph prints. Unlike `line_N`, it means the same box after an edit to the plan. */
export const stableId = ({ id, key, description }: Box): string =>
  id ?? (key.replace(/-0$/, "") || wordingHash(description));

/** A reworded box also goes by its new wording, which is all that a reader of the file alone knows of it. */
export const findBox = (boxes: readonly Box[], name: string): Box | undefined =>
  boxes.find(({ id, line }) => name === id || name === `line_${line}`) ??
    boxes.find((box) => stableId(box) === name) ??
    boxes.find(({ description }) => wordingHash(description) === name);

/** A box as a sentence names it. */
export const quoteTitle = ({ description }: Pick<Box, "description">): string => `"${shorten(description, 80)}"`;

/** For a box that the user may want to name in a command next. */
export const titleAndId = (box: Box): string => `${quoteTitle(box)} (${stableId(box)})`;

/** How an event names a box: for programs, and for people. */
export const namesOfBox = (box: Box): { id: string; title: string } => ({ id: boxId(box), title: box.description });

/** The boxes that an agent is held to. Only some kinds of work have optional sections. */
export const countedBoxes = (boxes: Box[], optionalSections = false): Box[] =>
  optionalSections ? boxes.filter(({ optional }) => !optional) : boxes;

/** Skipped boxes are left out: they are neither work to do nor work done. */
export function tally(boxes: readonly Box[]): Tally {
  const done = boxes.filter(isTicked).length;
  const open = boxes.filter(isOpen).length;
  return { done, open, total: done + open };
}

export const wordingHash = (description: string): string =>
  createHash("sha1").update(description).digest("hex").slice(0, 8);

/** Gives each box that has no key one that is made from its wording, and that is not `taken`. */
export function withKeys(boxes: readonly Box[], taken: readonly Box[] = []): Box[] {
  const keys = new Set([...boxes, ...taken].map(({ key }) => key));
  const namesakes = new Map<string, number>();
  return boxes.map((box) => {
    if (box.key) return box;
    const hash = wordingHash(box.description);
    let number = namesakes.get(hash) ?? 0;
    while (keys.has(`${hash}-${number}`)) number++;
    namesakes.set(hash, number + 1);
    return { ...box, key: `${hash}-${number}` };
  });
}
