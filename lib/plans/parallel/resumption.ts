import { join } from "node:path";
import * as z from "zod/mini";
import type { RunSpec } from "../../engine/run/run.ts";
import { type Project, shortHash } from "../../store/project.ts";
import { StateFile } from "../../store/state_file.ts";
import { listFolder } from "../../system/files.ts";

/** `base` is where the target stood when the run began. */
const schema = z.object({ name: z.string(), base: z.string() });

export type Resumption = z.infer<typeof schema>;

/** The little that git cannot tell of an unfinished run. It is there for as long as the same command would resume it. */
export function resumptionFile(spec: RunSpec, startedOn: string | undefined): StateFile<Resumption> {
  const { project, title, config: { settings: { branch, pr } } } = spec;
  const key = shortHash(JSON.stringify([title, startedOn, branch ?? pr]));
  return new StateFile(join(project.privateDir, `parallel-${key}.json`), schema);
}

/** Whether a run with jobs on this machine has yet to be finished. `ralph job` leaves no such trace. */
export const hasResumption = ({ privateDir }: Project): boolean =>
  listFolder(privateDir).some((name) => /^parallel-\w+\.json$/.test(name));

/** The branch that jobs land on. */
export function targetName({ config: { settings } }: RunSpec, startedOn: string | undefined, runName: string): string {
  const mode = settings.worktree ? "worktree" : "parallel";
  return settings.branch ?? (settings.pr ? `ralph/${mode}-${runName}` : startedOn!);
}
