// Before a final box, and at the end of a run: which of the task's functions no test runs.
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
import { Workspace } from "../workspace/workspace.ts";
import { trialRunner } from "./runner.ts";

/** A box's files before its first iteration and after its last. Or else says why the `site` cannot tell of them. */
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

async function watchTests(run: Run, open: () => Workspace | Promise<Workspace>): Promise<void> {
  const { emit, workspace: { record }, spec: { config } } = run;
  const boxes = run.workspace.boxesAsPlanned().filter((box) =>
    isTicked(box) && groundsOf(record.boxes, box)?.kind === "code"
  );
  if (boxes.length === 0 || record.state.isCoverageCurrent) return;
  const workspace = await open();
  const { files } = workspace;
  if (!files) return;
  const changes: (FileChange[] | string)[] = [];
  for (const box of boxes) changes.push(await changeOf(run, files.site, record.of(box)));
  const runner = trialRunner(run, workspace, config.settings.checkEach, emit);
  const found = await findUntested(changes.map((change) => typeof change === "string" ? [] : change), runner);
  const coverages = changes.map((change, at) =>
    typeof change === "string" ? { ...found[at], unknown: change } : found[at]
  );
  emit({ type: "tests_watched", boxes: boxes.map(({ key }, at) => ({ key, coverage: maskAll(coverages[at]) })) });
}

/** This blocks nothing, so the run ends as it would have, whatever happens here. `open` gives the folder with the work. */
export async function nameUntestedCode(
  run: Run,
  open: () => Workspace | Promise<Workspace> = () => run.workspace,
): Promise<void> {
  if (run.signal.aborted || run.workspace.hasLeftBranch) return;
  try {
    await watchTests(run, open);
  } catch (error) {
    if (error instanceof StoppedError) return;
    run.emit(notice("warn", "UNTESTED", `it is not known what no test runs: ${messageOf(error)}`));
  }
}
