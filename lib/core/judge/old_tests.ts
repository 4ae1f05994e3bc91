import { changedOldTests, gainsTests, wereWeakened } from "../checks/old_tests.ts";
import { listSome } from "../text/format.ts";
import { fromProject } from "../text/project_path.ts";
import { type Candidate, type OldTests, type Runner, wordingOf } from "./candidate.ts";
import { isOfTests, passWhenPutBack, whyNoTrial } from "./trials.ts";

const NOTHING_FOUND: OldTests = { moved: [], remarks: [] };

/** Where a change has touched the tests that were there before it, runs those as they were. */
export async function tryOldTests(candidate: Candidate, run: Runner): Promise<OldTests> {
  const { prefix, disputedTests, weaknesses } = candidate;
  const files = candidate.change?.files ?? [];
  const changed = changedOldTests(files);
  // To put back what an earlier box took away is no new change to the tests.
  const tests = files.map(({ path }) => path).filter((path) => isOfTests(path) && !disputedTests.includes(path));
  if (changed.length === 0 || tests.length === 0 || await whyNoTrial(run)) return NOTHING_FOUND;

  const names = changed.map((path) => fromProject(prefix, path));
  const passed = await passWhenPutBack(run, tests);
  if (passed === undefined) return NOTHING_FOUND;
  if (passed) {
    const moved = names.filter((name) => weaknesses.some(({ lostFile }) => lostFile === name));
    if (moved.length === 0 || !gainsTests(files)) return NOTHING_FOUND;
    return { moved, remarks: [`it moved or merged the tests of ${listSome(moved)}`] };
  }
  if (!wereWeakened(wordingOf(candidate), files)) {
    return { moved: [], remarks: [`existing tests were changed to fit: ${listSome(names)}`] };
  }
  const text = `The check passes only because of the change to ${listSome(names)}: the tests as they were fail.`;
  return { ...NOTHING_FOUND, failing: { text, paths: tests.filter((path) => changed.includes(path)) } };
}
