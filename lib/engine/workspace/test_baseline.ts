import * as z from "zod/mini";

const testProfile = z.object({ tests: z.array(z.string()), skips: z.array(z.string()) });

/** Test files and the check's definition as they were before any agent. It is part of the task's state. */
export const baselineSchema = z.object({
  tests: z.record(z.string(), z.nullable(testProfile)),
  definition: z.record(z.string(), z.string()),
});

export type Baseline = z.infer<typeof baselineSchema>;

export const emptyBaseline = (): Baseline => ({ tests: {}, definition: {} });
