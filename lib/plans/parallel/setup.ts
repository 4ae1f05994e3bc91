import { join } from "node:path";
import * as z from "zod/mini";
import type { CheckResult } from "../../core/loop/outcome.ts";
import { checkVerdict } from "../../core/record/log_line.ts";
import { notice } from "../../core/record/run_event.ts";
import { UserError } from "../../core/user_error.ts";
import type { Run } from "../../engine/run/run.ts";
import { runCheck } from "../../engine/run/run_check.ts";
import type { Project } from "../../store/project.ts";
import { StateFile } from "../../store/state_file.ts";
import { takeSnapshot } from "../../system/git_snapshot.ts";

/** The files that were uncommitted before the first try, and those that were new once a try went well. */
const schema = z.object({ before: z.array(z.string()), made: z.optional(z.record(z.string(), z.string())) });

const recordOf = ({ privateDir }: Project): StateFile<z.infer<typeof schema>> =>
  new StateFile(join(privateDir, "setup.json"), schema);

/** Fingerprints of the uncommitted files that --setup made in a job's worktree. */
export const setupFilesOf = (project: Project): Record<string, string> => recordOf(project).read()?.made ?? {};

/** The paths of the `dirty` files that are not as --setup `made` them. */
export const withoutSetupFiles = (dirty: ReadonlyMap<string, string>, made: Record<string, string>): string[] =>
  [...dirty].filter(([path, print]) => made[path] !== print).map(([path]) => path);

/** Runs --setup in a worktree, with the check's timeout and clean-up. Returns the result only if it failed. */
export async function setupFailure(run: Run, cwd: string, jobId?: string): Promise<CheckResult | undefined> {
  const { setup } = run.spec.config.settings;
  if (setup === undefined) return undefined;
  // It may well fetch something from the checkout.
  const result = await runCheck(run, setup, { cwd, label: jobId, isAsWritten: true }, () => {});
  if (result.passed) return undefined;
  run.events.emitter(jobId)(notice("error", "SETUP", `${checkVerdict(result)}: ${result.output.slice(-400)}`));
  return result;
}

/** Prepares a job's worktree, unless that was done. Returns its `setupFilesOf`. */
export async function setUpJob(run: Run, project: Project, jobId: string): Promise<Record<string, string>> {
  const { setup } = run.spec.config.settings;
  const record = recordOf(project);
  const earlier = record.read();
  if (earlier?.made || setup === undefined) return earlier?.made ?? {};

  const uncommitted = async (): Promise<ReadonlyMap<string, string>> =>
    (await takeSnapshot(project.dir, project.repo!.prefix)).dirty;
  const before = earlier?.before ?? [...(await uncommitted()).keys()];
  record.write({ before });
  if (await setupFailure(run, project.dir, jobId)) throw new UserError(`--setup \`${setup}\` failed.`);
  const made = Object.fromEntries([...await uncommitted()].filter(([path]) => !before.includes(path)));
  record.write({ before, made });
  return made;
}
