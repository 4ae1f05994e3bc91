import { quoteSome } from "../text/format.ts";
import { scannerFor, type TestProfile } from "./test_scanners.ts";

/** By path; null where the file does not exist. */
type Profiles = Record<string, TestProfile | null>;

const VENDORED = /(?:^|\/)(?:node_modules|vendor|target|\.venv|venv)\//;
/** Of languages that have no scanner. Only the loss of the whole file is seen. */
const OTHER_TESTS = [
  /(?:[Tt]ests?|[Ss]pecs?)\/.*(?:Tests?|Spec)\.(?:kt|scala|cs|php|swift)$/,
  /(?:_test|(?:^|\/)test_[^/]*)\.(?:exs|dart|c|cc|cpp|sh)$|\.bats$/,
];
/** Python's runners find tests by the file's name. */
const NEVER_RUN = /(?:^|\/)(?!test|[^/]*_test\.py$)[^/]*\.py$/;
const TEST_PATHS = [
  ...OTHER_TESTS,
  /(?:[._-](?:test|spec|cy)|(?:^|\/)test(?:[-_][^/]*)?)\.[cm]?[jt]sx?$/,
  /(?:^|\/)(?:tests?|specs?|__tests__|e2e)\/.*\.(?:[cm]?[jt]sx?|py|rb|java)$/,
  /(?:^|\/)(?:test_[^/]*|[^/]*_test|tests?)\.(?:py|rb)$/,
  /(?:_test\.go|_spec\.rb|\.rs)$/,
  /(?:(?:^|\/)Test[^/]*|Tests?|IT|TestCase)\.java$/,
];

/** A test whose name is not written out, as in a table of cases. */
const COMPUTED_TEST = /(?<![\w.])(?:it|test)(?:\.each\b|\()/;

/** Stands for such tests, and for the assertions of a test file that is a plain script. */
const UNNAMED_TEST = "";

/** Unlike a helper that merely lives among the tests. */
export function isNamedAsTest(path: string): boolean {
  return /[._](?:test|spec)\.\w+$|(?:^|\/)test_[^/]*\.py$/.test(path) ||
    OTHER_TESTS.some((pattern) => pattern.test(path));
}

/** Whether a changed file is worth reading. Every Rust source is: its tests are inline. */
export function isTestFile(path: string): boolean {
  return !VENDORED.test(path) && TEST_PATHS.some((pattern) => pattern.test(path));
}

export function profileTests(path: string, text: string): TestProfile {
  const { tests, skips, code } = scannerFor(path)?.(text) ?? { tests: [], skips: [], code: text };
  const hasUnnamed = tests.length === 0 && (isNamedAsTest(path) ? code.trim() !== "" : COMPUTED_TEST.test(code));
  return { tests: hasUnnamed ? [UNNAMED_TEST] : tests, skips };
}

/** One sentence for each deleted or emptied test file and each added marker. Tests that only moved are not reported. */
export function findWeakenedTests(before: Profiles, after: Profiles): string[] {
  const paths = Object.keys(before).sort();
  const arrivals = (path: string): string[] => surplus(after[path]?.tests, before[path]?.tests);
  const arrivedTests = new Set(paths.filter((path) => !NEVER_RUN.test(path)).flatMap(arrivals));
  const arrivedAnywhere = new Set(paths.flatMap(arrivals));
  const departedSkips = paths.flatMap((path) => surplus(before[path]?.skips, after[path]?.skips));

  const findings: string[] = [];
  for (const path of paths) {
    const [old, now] = [before[path], after[path]];
    if (old && !now?.tests.length) {
      const lost = old.tests.filter((name) => !(NEVER_RUN.test(path) ? arrivedAnywhere : arrivedTests).has(name));
      // A move often comes with a renamed test or two.
      if (lost.length > old.tests.length / 2) {
        findings.push(`${path} was ${now ? "emptied" : "deleted"}${withTests(lost)}.`);
      }
    }
    for (const skip of surplus(now?.skips, old?.skips)) {
      const moved = departedSkips.indexOf(skip);
      if (moved >= 0) departedSkips.splice(moved, 1);
      else findings.push(`${path}: ${skip}.`);
    }
  }
  return findings;
}

/** What `items` has beyond `others`, counting repeats. */
function surplus(items: readonly string[] = [], others: readonly string[] = []): string[] {
  const unmatched = Map.groupBy(others, (item) => item);
  return items.filter((item) => unmatched.get(item)?.pop() === undefined);
}

function withTests(names: readonly string[]): string {
  if (names[0] === UNNAMED_TEST) return "";
  return `, with ${names.length === 1 ? "the test" : "the tests"} ${quoteSome(names, 3)}`;
}
