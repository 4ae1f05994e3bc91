// How a queue stands, for people and programs to look at. No run goes by it: branches and pull requests decide.
import * as z from "zod/mini";
import type { Question } from "../loop/box_state.ts";
import { plural } from "../text/format.ts";

const maybeText = z.nullable(z.string());

const itemSchema = z.object({
  /** A plan's path, or an issue's number after a `#`. */
  name: z.string(),
  title: maybeText,
  state: z.enum(["waiting", "planning", "working", "following", "done", "needs_you", "stopped", "skipped"]),
  detail: z.string(),
  task_file: z.string(),
  branch: z.string(),
  issue_url: maybeText,
  pr_url: maybeText,
  /** The item's last run in this queue. */
  run_id: maybeText,
  questions: z.array(z.object({ id: z.string(), text: z.string() })),
  /** The boxes that only a person can do, and that no answer settles. */
  yours: z.array(z.object({ id: z.string(), text: z.string() })),
});

export const queueSchema = z.object({
  pid: z.number(),
  /** Tells the recorded process from a later one with the same pid. */
  process_start: z.string(),
  status: z.enum(["running", "ended", "crashed"]),
  /** Why the queue ended before its last item. */
  cause: maybeText,
  cost_usd: z.nullable(z.number()),
  cost_estimated: z.boolean(),
  cost_incomplete: z.optional(z.boolean()),
  items: z.array(itemSchema),
});

export type QueueItem = z.infer<typeof itemSchema>;
export type QueueStatus = z.infer<typeof queueSchema>;

export const newItem = (known: Pick<QueueItem, "name" | "task_file" | "branch"> & Partial<QueueItem>): QueueItem => ({
  title: null,
  state: "waiting",
  detail: "",
  issue_url: null,
  pr_url: null,
  run_id: null,
  questions: [],
  yours: [],
  ...known,
});

/** What an item wants of people. Its ids go into commands, so `stableIdOf` turns them into those that survive edits. */
export function asksOf(
  { questions = [], yours = [] }: { questions?: Question[]; yours?: Question[] },
  stableIdOf: (id: string) => string | undefined,
): Pick<QueueItem, "questions" | "yours"> {
  const withStableId = (ask: Question): Question => ({ ...ask, id: stableIdOf(ask.id) ?? ask.id });
  const isQuestion = (box: Question): boolean => questions.some(({ id, text }) => id === box.id && text === box.text);
  return { questions: questions.map(withStableId), yours: yours.filter((box) => !isQuestion(box)).map(withStableId) };
}

export const isUnderWay = ({ state }: QueueItem): boolean => ["planning", "working", "following"].includes(state);

/** Such as "1 of 3 done, 1 needs you, 1 skipped". */
export function countItems(items: readonly QueueItem[]): string {
  const count = (wanted: QueueItem["state"]): number => items.filter(({ state }) => state === wanted).length;
  return [
    `${count("done")} of ${items.length} done`,
    count("needs_you") > 0 && plural(count("needs_you"), "needs you", "need you"),
    count("stopped") > 0 && `${count("stopped")} stopped`,
    count("skipped") > 0 && `${count("skipped")} skipped`,
    count("waiting") > 0 && `${count("waiting")} waiting`,
  ].filter(Boolean).join(", ");
}
