import { join } from "node:path";
import type { Project } from "./project.ts";
import { StateFile } from "./state_file.ts";
import * as z from "zod/mini";

const schema = z.object({
  command: z.string(),
  args: z.array(z.string()),
  /** Settings, and the command's own options. */
  flags: z.record(z.string(), z.unknown()),
  options: z.optional(z.record(z.string(), z.unknown())),
});

/** A command line that carries a run on. */
export type RunCommand = z.infer<typeof schema>;

export const lastRunFile = ({ privateDir }: Project): StateFile<RunCommand> =>
  new StateFile(join(privateDir, "last-run.json"), schema);
