import { join } from "node:path";
import type { CheckResult } from "../../core/loop/outcome.ts";
import type { Stop } from "../../core/loop/stop.ts";
import type { Box } from "../../core/tasks/box.ts";
import { UserError } from "../../core/user_error.ts";
import type { Run } from "../../engine/run/run.ts";
import { acquireLock, releaseLock } from "../../system/lock.ts";
import { CheckoutWatch } from "./checkout_watch.ts";
import { CommittedTasks } from "./committed_tasks.ts";
import { IgnoredSource } from "./ignored_source.ts";
import { JobRecords } from "./job_records.ts";
import type { Target } from "./target.ts";

const LOCK = ".ralph/locks/parallel.lock";

/** What all the jobs of one run share. */
export interface ParallelRun {
  run: Run;
  /** The project's own folder. */
  dir: string;
  /** Names the run's worktrees and its folder. A resumed run keeps the name that it began with. */
  name: string;
  target: Target;
  tasks: CommittedTasks;
  records: JobRecords;
  checkout: CheckoutWatch;
  ignored: IgnoredSource;
  /** For --worktree: each job has the run to itself, from its start to its landing. */
  isAlone: boolean;
  /** The check on the target, before any job of this run. */
  baseline?: CheckResult;
  /** How the tests stand weakened, by this run's jobs and by earlier loops. */
  weakened: Set<string>;
}

export async function withParallelRun(
  run: Run,
  name: string,
  target: Target,
  body: (parallel: ParallelRun) => Promise<Stop>,
): Promise<Stop> {
  const { project, project: { dir }, taskFile, config: { settings } } = run.spec;
  const holder = await acquireLock(join(dir, LOCK));
  if (holder) throw new UserError(`A parallel run (pid ${holder.pid}) holds ${LOCK}. Wait for it to end.`);
  const { defaultGroup, worktree: isAlone } = settings;
  const asKnown = (boxes: Box[]): Box[] =>
    run.workspace.withOwnKeys(boxes).map((box) => run.workspace.withTrustedFinal(box));
  const sharesNotes = isAlone && !run.spec.ownNotes;
  const tasks = new CommittedTasks(project, taskFile!, target.name, defaultGroup, asKnown, sharesNotes);
  const records = new JobRecords(run, name);
  const checkout = new CheckoutWatch(run, project.repo!);
  const ignored = new IgnoredSource(run);
  try {
    await run.copies.worktrees.removeSpares();
    return await body({
      run,
      dir,
      name,
      target,
      tasks,
      records,
      checkout,
      ignored,
      isAlone,
      weakened: new Set(run.workspace.tampering.weakened),
    });
  } finally {
    records.close();
    await run.copies.worktrees.removeSpares().finally(() => releaseLock(join(dir, LOCK)));
  }
}
