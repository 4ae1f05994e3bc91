import { join, resolve } from "node:path";
import * as z from "zod/mini";
import { isFile } from "../system/files.ts";
import type { Project } from "./project.ts";
import { StateFile } from "./state_file.ts";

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

/** The task file that the last run worked on. This outlasts a `git clean`, which the status does not. */
export function lastTaskFile(project: Project): string | undefined {
  const { taskFile } = lastRunFile(project).read()?.flags ?? {};
  const path = typeof taskFile === "string" ? resolve(project.dir, taskFile) : undefined;
  return path && isFile(path) ? path : undefined;
}
