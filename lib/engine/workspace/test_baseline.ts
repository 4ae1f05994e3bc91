import * as z from "zod/mini";

const names = z.array(z.string());
const profiles = z.record(z.string(), z.nullable(z.object({ tests: names, skips: names, off: z.optional(names) })));
const steps = z.array(z.object({ words: names, where: z.string(), maskedIn: z.optional(z.string()) }));

/** Test files and the check's definition as they were before any agent. It is part of the task's state. */
export const baselineSchema = z.object({
  tests: profiles,
  definition: z.record(z.string(), z.string()),
  /** The test files that were different when nothing last stood weakened. */
  laterTests: z.optional(profiles),
  /** The source files that agents deleted, each with the number of iterations that have ended well since. */
  removedSources: z.optional(z.record(z.string(), z.number())),
  /** The findings that a box with `<!-- changes-tests -->` answers for. */
  permitted: z.optional(names),
  /** What `check` came down to at first, and when nothing last stood weakened. */
  checkSteps: z.optional(z.object({ check: z.string(), start: steps, later: steps })),
});

export type Baseline = z.infer<typeof baselineSchema>;

/** It names every field, as it is assigned over a state that has them. */
export const emptyBaseline = (): Baseline => ({
  tests: {},
  definition: {},
  laterTests: undefined,
  removedSources: undefined,
  permitted: undefined,
  checkSteps: undefined,
});
