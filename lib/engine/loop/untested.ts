// Once a night, at its end: which of the task's functions no test runs.
import type { FileChange } from "../../core/checks/file_change.ts";
import { findUntested } from "../../core/judge/untested.ts";
import { type BoxState, groundsOf } from "../../core/loop/box_state.ts";
import { notice } from "../../core/record/run_event.ts";
import { isTicked } from "../../core/tasks/box.ts";
import { messageOf } from "../../core/user_error.ts";
import { StoppedError } from "../../system/deadline.ts";
import { isAncestor, tryGit } from "../../system/git.ts";
import { changedBlobs } from "../../system/git_objects.ts";
import { maskAll } from "../../system/secrets.ts";
import type { Versions } from "../checkpoint/reversal.ts";
import type { Site } from "../checkpoint/site.ts";
import type { Run } from "../run/run.ts";
import { readVersions } from "../workspace/box_files.ts";
import { trialRunner } from "./runner.ts";

/** A box's files before its first iteration and after its last. Or else says why the checkout cannot tell of them. */
async function changeOf(run: Run, site: Site, { spans, files }: BoxState): Promise<FileChange[] | string> {
  const { root } = site.repo;
  const head = spans.at(-1)?.head;
  const isFromJob = run.workspace.boxesElsewhere !== undefined;
  if (isFromJob && head && !await isAncestor(root, head, "HEAD")) return "its work is on another branch";
  const versions = new Map<string, Versions>();
  for (const { from, to } of spans) {
    if (!(await tryGit(root, ["diff-tree", "--shortstat", from, to])).ok) return "its checkpoints are gone";
    for (const [path, was, now] of await changedBlobs(root, from, to)) {
      if (files.includes(path)) versions.set(path, { path, now, without: versions.get(path)?.without ?? was });
    }
  }
  return await readVersions(site, [...versions.values()]);
}

async function watchTests(run: Run): Promise<void> {
  const { workspace, workspace: { record, files }, emit, spec: { config } } = run;
  const boxes = workspace.boxesAsPlanned().filter((box) =>
    isTicked(box) && groundsOf(record.boxes, box)?.kind === "code"
  );
  if (!files || boxes.every((box) => groundsOf(record.boxes, box)?.coverage)) return;
  const changes: (FileChange[] | string)[] = [];
  for (const box of boxes) changes.push(await changeOf(run, files.site, record.of(box)));
  const runner = trialRunner(run, workspace, config.settings.checkEach, emit);
  const found = await findUntested(changes.map((change) => typeof change === "string" ? [] : change), runner);
  const coverages = changes.map((change, at) =>
    typeof change === "string" ? { ...found[at], unknown: change } : found[at]
  );
  emit({ type: "tests_watched", boxes: boxes.map(({ key }, at) => ({ key, coverage: maskAll(coverages[at]) })) });
}

/** This blocks nothing, so the run ends as it would have, whatever happens here. */
export async function nameUntestedCode(run: Run): Promise<void> {
  if (run.signal.aborted || run.workspace.hasLeftBranch) return;
  try {
    await watchTests(run);
  } catch (error) {
    if (error instanceof StoppedError) return;
    run.emit(notice("warn", "UNTESTED", `it is not known what no test runs: ${messageOf(error)}`));
  }
}
