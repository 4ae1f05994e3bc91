import * as z from "zod/mini";
import { spanSchema } from "../../core/loop/proof.ts";

const keys = z.array(z.string());

/** What is known of work that has not been judged yet. It is part of the task's state. */
export const boxWorkSchema = z.object({
  /** The latest iteration. It has `from` for as long as its change is not among the spans. */
  latest: z.optional(z.object({
    iteration: z.number(),
    given: keys,
    wasGreen: z.boolean(),
    from: z.optional(z.string()),
    base: z.optional(z.string()),
    already: z.optional(z.string()),
  })),
  /**
   * Each with the boxes that it was for. One that is `spent` has gone to another box, and only shows that work was
   * done. One that is `hidden` has changes that no checkpoint holds.
   */
  spans: z.optional(z.array(
    z.extend(spanSchema, { boxes: keys, spent: z.optional(z.boolean()), hidden: z.optional(z.boolean()) }),
  )),
  /** The boxes that agents have ticked, until the ticks stand or are reopened. */
  unjudged: z.optional(keys),
  /** The box whose work turned the check from green to red, and the ticks that wait for it to be green again. */
  broken: z.optional(z.object({ by: z.string(), held: keys })),
  /** Agents have changed something for this task, or have had a red check to turn green. */
  hasWork: z.optional(z.boolean()),
});

export const noBoxWork = (): z.infer<typeof boxWorkSchema> => ({
  latest: undefined,
  spans: [],
  unjudged: [],
  broken: undefined,
  hasWork: false,
});
