import { changedOldTests, gainsTests, wereWeakened } from "../../../core/checks/old_tests.ts";
import { isOpen } from "../../../core/tasks/box.ts";
import { listSome } from "../../../core/text/format.ts";
import { fromProject } from "../../../system/git_snapshot.ts";
import { differingFrom, entriesAs, type Versions } from "../../checkpoint/take_back.ts";
import type { FailingTests } from "../../workspace/task_state.ts";
import { isOfTests } from "./red_green.ts";
import type { TickRule, Ticks } from "./ticks.ts";

/** Nothing where the copy cannot tell. */
async function passWhenPutBack({ trials }: Ticks, tests: Versions[]): Promise<boolean | undefined> {
  const old = await trials.without(tests, "the tests as they were");
  if (typeof old === "string") return undefined;
  if (old.passed) return true;
  const now = await trials.withAll();
  return typeof now !== "string" && now.passed ? false : undefined;
}

/** Old tests that failed are no longer held against the work once they are back, or would pass. */
export const retriesOldTests: TickRule = async (ticks, { workspace, emit }) => {
  const { files, tampering: { failingTests = [] } } = workspace;
  if (failingTests.length === 0 || !files) return;
  const tree = await files.checkpoint();
  const left: FailingTests[] = [];
  for (const failing of failingTests) {
    const tests = await differingFrom(files.place, tree, failing.entries);
    if (tests.length === 0) continue;
    const isDue = failing.triedOn !== tree && !await ticks.whyNoTrial();
    if (!isDue || !await passWhenPutBack(ticks, tests)) left.push(isDue ? { ...failing, triedOn: tree } : failing);
  }
  workspace.testGuard.setFailingTests(left, emit);
};

/** Where a change has touched the tests that were there, runs those. Work that is for no box is judged when none is open. */
export const passesOldTests: TickRule = async (ticks, { run, workspace, emit, boxes }) => {
  const isLoose = ticks.boxes.length === 0;
  if (isLoose && (workspace.spec.job || boxes().some(isOpen) || workspace.work.spansOf([]).length === 0)) return;
  const change = await ticks.change();
  const changed = changedOldTests(change?.texts ?? []).map((path) =>
    fromProject(workspace.spec.project.repo!.prefix, path)
  );
  if (change && changed.length > 0) {
    if (await ticks.whyNoTrial()) return;
    const { failingTests = [] } = workspace.tampering;
    // To put back what an earlier box took away is no new change to them.
    const tests = change.files.filter((file) =>
      isOfTests(file) && !failingTests.some(({ entries }) => file.path in entries)
    );
    const passed = tests.length === 0 ? undefined : await passWhenPutBack(ticks, tests);
    if (passed && gainsTests(change.texts)) {
      const moved = workspace.testGuard.clearMoved(changed, emit);
      if (moved.length > 0) ticks.note({ moved, remarks: [`it moved or merged the tests of ${listSome(moved)}`] });
    } else if (passed === false && wereWeakened(ticks.wording, change.texts)) {
      const text = `The check passes only because of the change to ${listSome(changed)}: the tests as they were fail.`;
      const entries = Object.fromEntries(
        entriesAs(
          tests.filter(({ path }) => changed.includes(fromProject(workspace.spec.project.repo!.prefix, path))),
          "without",
        ),
      );
      workspace.testGuard.setFailingTests([...failingTests, { text, entries, triedOn: change.tree }], emit);
    } else if (passed === false) ticks.note({ remarks: [`existing tests were changed to fit: ${listSome(changed)}`] });
  }
  if (isLoose && !run.signal.aborted && workspace.lastCheck?.passed) workspace.work.close([], "stands");
};
