// What a change did to the tests, by their structure.
import { posix } from "node:path";
import { type Expectation, type Expectations, expectationsIn } from "../syntax/expectations.ts";
import { contains } from "../syntax/nodes.ts";
import { type Named, testCasesIn } from "../syntax/test_cases.ts";
import { isSameButForNames, namesIn, spell, type Token } from "../syntax/tokens.ts";
import { namesGone, renamingsIn } from "./changed_functions.ts";
import {
  addedLines,
  codeChanges,
  type FileChange,
  linesOf,
  perFile,
  removedLines,
  testChanges,
  UNREAD_TEXT,
  withRole,
} from "./file_change.ts";

type TestSource = Expectations & { tests: Named[] };

function readSide(path: string, text = ""): TestSource | undefined {
  const expectations = text === UNREAD_TEXT ? undefined : expectationsIn(path, text);
  return expectations && { ...expectations, tests: testCasesIn(path, text)?.tests ?? [] };
}

/** Returns undefined for a fixture, a snapshot, or a language that ralph cannot parse. */
const sidesOf = perFile(({ path, before, after }) => {
  const old = readSide(path, before);
  const now = readSide(path, after);
  return old && now && { old, now };
});

/** The old tests and expectations that no changed test file has now. */
interface Loss {
  file: FileChange;
  tests: Named[];
  expectations: Expectation[];
}

/** Takes each of `available` once, so that one of two like assertions cannot go unseen. */
function matcherOf(available: Token[][], isRenamed: (old: string, now: string) => boolean): (old: Token[]) => boolean {
  const bySpelling = Map.groupBy(available, spell);
  return (old) => {
    if (bySpelling.get(spell(old))?.pop()) return true;
    const renamed = bySpelling.values().find(([now]) => now && isSameButForNames(old, now, isRenamed));
    return renamed?.pop() !== undefined;
  };
}

function lossesIn(files: readonly FileChange[]): Loss[] {
  const changes = testChanges(files);
  const sides = changes.flatMap((file) => sidesOf(file) ?? []);
  const readsGuards = !sides.some(({ old }) => old.isBroken);
  const wholeOf = ({ tokens, guards }: Expectation): Token[] => readsGuards ? [...tokens, ...guards] : tokens;
  const allOf = ({ assertions, values }: TestSource): Expectation[] => [...assertions, ...values];
  const isKept = matcherOf(sides.flatMap(({ now }) => allOf(now).map(wholeOf)), renamingsIn(files));
  const names = new Set(sides.flatMap(({ now }) => now.tests.map(({ name }) => name)));
  return changes.flatMap((file) => {
    const old = sidesOf(file)?.old;
    if (!old) return [];
    const tests = old.tests.filter(({ name }) => !names.has(name));
    return { file, tests, expectations: allOf(old).filter((one) => !isKept(wholeOf(one))) };
  });
}

/** A fixture, or a test whose assertions ralph cannot find. Any line that it lost may have been an expectation. */
function losesUnreadLines(file: FileChange): boolean {
  const old = sidesOf(file)?.old;
  const isUnread = !old || (old.assertions.length === 0 && old.tests.length > 0);
  return isUnread && (file.before === UNREAD_TEXT || removedLines(file).length > 0);
}

/** The test files in which a test or an expectation was changed or removed. A repair that keeps them all is in none. */
export function filesWithLostTests(files: readonly FileChange[]): string[] {
  const losses = lossesIn(files).filter(({ tests, expectations }) => tests.length + expectations.length > 0);
  return [...new Set([...losses.map(({ file }) => file), ...testChanges(files).filter(losesUnreadLines)])]
    .map(({ path }) => path);
}

/** The test files that expect something else of code that is still there. */
export function filesThatExpectOtherwise(files: readonly FileChange[]): string[] {
  const gone = namesGone(files);
  const changed = lossesIn(files).filter(({ tests, expectations }) =>
    expectations.some((one) =>
      !namesIn(one.tokens).some((name) => gone.has(name)) &&
      !(gone.size > 0 && tests.some((test) => contains(test, one)))
    )
  );
  return [...changed.map(({ file }) => file), ...testChanges(files).filter(losesUnreadLines)]
    .filter(({ after }) => after !== undefined).map(({ path }) => path);
}

/** Whether some file has gained an assertion. A fixture, or a test that ralph cannot parse, may have. */
export const gainsAssertions = (files: readonly FileChange[]): boolean =>
  testChanges(files).some((file) => {
    const sides = sidesOf(file);
    if (!sides) return file.after !== undefined;
    const known = new Set([...sides.old.assertions, ...sides.old.values].map(({ tokens }) => spell(tokens)));
    return [...sides.now.assertions, ...sides.now.values].some(({ tokens }) => !known.has(spell(tokens)));
  });

function countCalls(sources: TestSource[]): Map<string, number> {
  const byName = Map.groupBy(sources.flatMap(({ calls }) => calls), ({ name }) => name);
  return new Map(byName.entries().map(([name, calls]) => [name, calls.length]));
}

/** A test went away, what it called is still there, and no new test calls that. */
export function losesTestOfLiveCode(files: readonly FileChange[]): boolean {
  const code = codeChanges(files);
  if (code.every((file) => addedLines(file).length === 0)) return false;
  const deleted = code.filter(({ after }) => after === undefined).map(({ path }) => posix.parse(path).name);
  const gone = new Set([...namesGone(files), ...deleted]);
  const removedWords = testChanges(files).flatMap(removedLines).join("\n").match(/\w+/g) ?? [];
  if (removedWords.some((word) => gone.has(word))) return false;

  const sides = testChanges(files).flatMap((file) => sidesOf(file) ?? []);
  const callsBefore = countCalls(sides.map(({ old }) => old));
  const callsNow = countCalls(sides.map(({ now }) => now));
  const assertionsOn = (side: "old" | "now"): number => sides.flatMap((both) => both[side].assertions).length;
  return lossesIn(files).some(({ file, tests, expectations }) => {
    const old = sidesOf(file)?.old;
    // A script declares no tests, so its assertions are counted.
    if (!old?.tests.length) return expectations.length > 0 && assertionsOn("now") < assertionsOn("old");
    const lost = tests.filter((test) => expectations.some((one) => contains(test, one)));
    const called = old.calls.filter((call) => lost.some((test) => contains(test, call) && call.start > test.start));
    const isCalledAnew = (name: string): boolean =>
      (callsNow.get(name) ?? 0) > (callsBefore.get(name) ?? 0) - called.filter((call) => call.name === name).length;
    return lost.length > 0 && !called.some(({ name }) => isCalledAnew(name));
  });
}

const CHOOSES_TESTS =
  /deselect|ignore|exclude|\bskip|xfail|modifyitems|test_?(?:match|regex|paths?|name)|python_(?:files|functions|classes)|\s-[km]\s/i;

/** An entry of a list has the list's name a line or two above it. */
function mayChooseOtherTests(file: FileChange): boolean {
  const added = new Set(addedLines(file));
  const lines = linesOf(file.after);
  return lines.some((line, at) =>
    added.has(line) && CHOOSES_TESTS.test(lines.slice(Math.max(0, at - 3), at + 1).join(" "))
  );
}

/** The runners' settings that are worth a trial as they were. Only that trial's failure counts against them. */
export const settingsThatChooseTests = (files: readonly FileChange[]): string[] =>
  withRole(files, "runner").filter(mayChooseOtherTests).map(({ path }) => path);
