// An unclear file stays out of ralph's commits, unless the agent's work is not whole without it.
import { isLockOf } from "../../core/checks/lock_files.ts";
import { checkWithout, WHOLE_CHECK, whyNoTrial } from "../../core/judge/trials.ts";
import { changedBlobs } from "../../system/git_objects.ts";
import { committedPaths } from "../../system/git_snapshot.ts";
import type { Versions } from "../checkpoint/reversal.ts";
import type { Run } from "../run/run.ts";
import { runnerFor } from "./runner.ts";
import type { Work } from "./work.ts";

/** Each file costs one run of the check. */
const MOST_TRIED = 10;

async function neededByCheck(run: Run, work: Work, files: Versions[]): Promise<string[]> {
  const runner = runnerFor(run, work, files);
  const paths = files.map(({ path }) => path);
  const failsWithout = async (chosen: string[]): Promise<boolean> => {
    const result = await runner.trial(checkWithout(chosen));
    return typeof result !== "string" && !result.passed && !result.timedOut;
  };
  if (paths.length === 0 || await whyNoTrial(runner) || !await failsWithout(paths)) return [];
  const withAll = await runner.trial(WHOLE_CHECK);
  if (typeof withAll === "string" || !withAll.passed) return [];
  if (paths.length === 1) return paths;
  const needed: string[] = [];
  for (const path of paths.slice(0, MOST_TRIED)) if (await failsWithout([path])) needed.push(path);
  return needed;
}

/** Counts as the agent's a lock file whose manifest it changed, and each file that the check fails without. */
export async function adoptNeededFiles(run: Run, work: Work): Promise<void> {
  const { workspace, workspace: { files, unclear, record, snapshot: { head } } } = work;
  const untried = new Set(unclear.takeUntried());
  if (!files || !head || untried.size === 0) return;
  const { root } = files.site.repo;
  const last = record.state.spans.at(-1);
  const agents = last ? await committedPaths(root, "", last.from, last.to) : [];
  const locks = [...untried].filter((path) => agents.some((manifest) => isLockOf(path, manifest)));
  const others = (await changedBlobs(root, head, await files.checkpoint()))
    .filter(([path]) => untried.has(path) && !locks.includes(path))
    .map(([path, without, now]) => ({ path, now, without }));
  unclear.remove([...locks, ...await neededByCheck(run, work, others)]);
  workspace.save();
}
