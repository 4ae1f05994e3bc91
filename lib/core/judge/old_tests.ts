// Whether the check passes only because a change took something out of it. Structure says what to try, and a trial decides.
import {
  filesThatExpectOtherwise,
  filesWithLostTests,
  gainsAssertions,
  losesTestOfLiveCode,
  settingsThatChooseTests,
} from "../checks/changed_tests.ts";
import { codeChanges, type FileChange, roleOf, testChanges, withRole } from "../checks/file_change.ts";
import { listSome, quoteSome } from "../text/format.ts";
import { fromProject } from "../text/project_path.ts";
import type { Candidate, OldTests, Runner } from "./candidate.ts";
import { removedSteps } from "./removed_steps.ts";
import { isObstacle, type OwnTrials, passWhenPutBack, takingBack, whyNoTrial } from "./trials.ts";

const NOTHING_FOUND: OldTests = { moved: [], remarks: [] };

/** The files that hold tests or choose them. To put back what an earlier box took away is no new change to those. */
function testFilesOf({ change, disputedTests }: Candidate): FileChange[] {
  const files = change?.files ?? [];
  const tests = new Set(testChanges(files).map(({ path }) => path));
  return files.filter(({ path }) => (tests.has(path) || roleOf(path) === "runner") && !disputedTests.includes(path));
}

const namesOf = ({ prefix }: Candidate, paths: string[]): string[] => paths.map((path) => fromProject(prefix, path));

async function removesFailingStep(candidate: Candidate, run: Runner): Promise<OldTests["failing"]> {
  const { steps, paths, isReplaced } = removedSteps(candidate, run);
  if (steps.length === 0 || await passWhenPutBack(run, { takeBack: paths }, isReplaced) !== false) return undefined;
  return { text: `The check passes only because it no longer runs ${quoteSome(steps, 3)}.`, paths };
}

/** The files whose change may be all that makes the check pass. */
function suspects(files: readonly FileChange[]): string[] {
  const changesCode = codeChanges(files).length > 0 || withRole(files, "dependencies").length > 0;
  const lost = !changesCode || losesTestOfLiveCode(files) ? filesWithLostTests(files) : [];
  return [...lost, ...settingsThatChooseTests(files)];
}

/** Tests that follow a change to the code block nothing, so the box's own are enough to try. */
async function remarksOnFitting(candidate: Candidate, changed: string[], trials: OwnTrials): Promise<string[]> {
  if (changed.length === 0) return [];
  const old = await trials.attempt({ what: "the tests as they were", ...takingBack(testFilesOf(candidate), "tests") });
  return isObstacle(old) || old.passed ? [] : [changedToFit(candidate, changed)];
}

const changedToFit = (candidate: Candidate, paths: string[]): string =>
  `existing tests were changed to fit: ${listSome(namesOf(candidate, paths))}`;

/** Where a change has touched the tests that were there before it, runs those as they were. */
export async function tryOldTests(candidate: Candidate, trials: OwnTrials, run: Runner): Promise<OldTests> {
  const files = candidate.change?.files ?? [];
  const permitted = candidate.weaknesses.map(({ text }) => text);
  if (candidate.mayChangeTests) return { ...NOTHING_FOUND, permitted };
  if (files.length === 0 || await whyNoTrial(run)) return NOTHING_FOUND;
  const tests = testFilesOf(candidate);
  const isTried = (path: string): boolean => tests.some((file) => file.path === path);
  const failing = await removesFailingStep(candidate, run);
  if (failing) return { ...NOTHING_FOUND, failing };

  const suspected = suspects(files).filter(isTried);
  const lostFiles = namesOf(candidate, tests.map(({ path }) => path))
    .filter((name) => candidate.weaknesses.some(({ lostFile }) => lostFile === name));
  if (suspected.length + lostFiles.length === 0) {
    const changed = filesThatExpectOtherwise(files).filter(isTried);
    return { moved: [], remarks: await remarksOnFitting(candidate, changed, trials) };
  }
  const passed = await passWhenPutBack(run, takingBack(tests, "tests"));
  if (passed && lostFiles.length > 0 && gainsAssertions(files)) {
    return { moved: lostFiles, remarks: [`it moved or merged the tests of ${listSome(lostFiles)}`] };
  }
  if (passed !== false || suspected.length === 0) return NOTHING_FOUND;
  const names = listSome(namesOf(candidate, suspected));
  const text = `The check passes only because of the change to ${names}: the tests as they were fail.`;
  return { ...NOTHING_FOUND, failing: { text, paths: suspected } };
}

/** Whether the old tests that were found to fail pass by now. `files` go from those to the tests as they are. */
export async function passAgain(files: readonly FileChange[], run: Runner): Promise<boolean> {
  return await passWhenPutBack(run, takingBack(files, "tests")) === true;
}

export function weakensTests({ weaknesses }: Candidate, { moved, permitted, failing }: OldTests): boolean {
  if (permitted) return false;
  return failing !== undefined || weaknesses.some(({ lostFile }) => !lostFile || !moved.includes(lostFile));
}
