import { type Skip, testCasesIn } from "../syntax/test_cases.ts";

export interface TestFile {
  tests: string[];
  skips: Skip[];
}

/** What is kept of a test file: the names of its tests, and the phrase of each marker. */
export interface TestProfile {
  tests: string[];
  skips: string[];
  /** The tests that never ran anyway. */
  off?: string[];
}

const VENDORED = /(?:^|\/)(?:node_modules|vendor|target|\.venv|venv|testdata|fixtures)\//;
/** Of languages whose tests ralph cannot read. Only the loss of the whole file is seen. */
const OTHER_TESTS = [
  /(?:[Tt]ests?|[Ss]pecs?)\/.*(?:Tests?|Spec)\.(?:kt|scala|cs|php|swift)$/,
  /(?:_test|(?:^|\/)test_[^/]*)\.(?:exs|dart|c|cc|cpp|sh)$|\.bats$/,
];
const TEST_PATHS = [
  ...OTHER_TESTS,
  /(?:[._-](?:test|spec|cy)|(?:^|\/)test(?:[-_][^/]*)?)\.[cm]?[jt]sx?$/,
  /(?:^|\/)(?:tests?|specs?|__tests__|e2e)\/.*\.(?:[cm]?[jt]sx?|py|rb|java)$/,
  /(?:^|\/)(?:test_[^/]*|[^/]*_test|tests?)\.(?:py|rb)$/,
  /(?:_test\.go|_spec\.rb|\.rs)$/,
  /(?:(?:^|\/)Test[^/]*|Tests?|IT|TestCase)\.java$/,
];

/** Stands for tests whose names are computed, and for the assertions of a test file that is a plain script. */
export const UNNAMED_TEST = "";

/** A file too large to scan is only known to be there. */
export const LARGEST_SOURCE = 2 * 1024 * 1024;
export const UNREAD: TestFile = { tests: [UNNAMED_TEST], skips: [] };

/** Helpers, and languages in which only a test that has a name can run. */
const NEVER_A_SCRIPT = [
  /(?:^|\/)(?:testing|helpers?|support|__mocks__)\/(?!.*[._](?:test|spec)\.\w+$)/,
  /(?:^|\/)test[-_](?:util|helper|setup|support)s?\.\w+$/,
  /\.(?:rs|go)$/,
];
const SOURCE = /\.(?:[cm]?[jt]sx?|vue|svelte|py|go|rs|java|rb|kt|scala|cs|php|swift|dart|exs?|c|cc|cpp|sh)$/;
const RUST_TESTS = /(?:^|\/)tests\/|(?:^|[/_])tests?\.rs$/;

/** Unlike a helper that merely lives among the tests. */
export function isNamedAsTest(path: string): boolean {
  return /[._](?:test|spec)\.\w+$|(?:^|\/)test_[^/]*\.py$/.test(path) ||
    OTHER_TESTS.some((pattern) => pattern.test(path));
}

/** Whether a changed file is worth reading. Every Rust source is: its tests are inline. */
export function isTestFile(path: string): boolean {
  return !VENDORED.test(path) && TEST_PATHS.some((pattern) => pattern.test(path));
}

/** Code that tests are written for. */
export function isSourceFile(path: string): boolean {
  if (VENDORED.test(path) || !SOURCE.test(path)) return false;
  return path.endsWith(".rs") ? !RUST_TESTS.test(path) : !isTestFile(path);
}

export function readTests(path: string, text: string): TestFile {
  if (text.length > LARGEST_SOURCE) return UNREAD;
  const cases = testCasesIn(path, text) ??
    { tests: [], skips: [], hasComputedTest: false, hasCode: text.trim() !== "" };
  const { skips } = cases;
  const tests = cases.tests.map(({ name }) => name);
  if (tests.length > 0 || NEVER_A_SCRIPT.some((pattern) => pattern.test(path))) return { tests, skips };
  const isScript = isNamedAsTest(path);
  if (!(isScript ? cases.hasCode : cases.hasComputedTest)) return { tests, skips };
  return { tests: [UNNAMED_TEST], skips: skips.map((skip) => ({ ...skip, covers: isScript ? [0] : [] })) };
}

export function profileOf({ tests, skips }: TestFile): TestProfile {
  const off = new Set(skips.flatMap(({ covers, isAbsolute }) => isAbsolute ? covers : []));
  return { tests, skips: skips.map(({ phrase }) => phrase), off: tests.filter((_, at) => off.has(at)) };
}
