import { posix } from "node:path";
import { quoteSome } from "../text/format.ts";
import { isSourceFile, profileOf, type TestFile, type TestProfile, UNNAMED_TEST } from "./test_files.ts";

/** `weakened` is what blocks success. `signs` are too often honest for that, and are only reported. */
export interface Weakening {
  weakened: string[];
  signs: string[];
}

/** By path; null where the file does not exist. */
type Profiles = Record<string, TestProfile | null>;

export interface TestChanges {
  /** Before any agent. */
  start: Profiles;
  /** When nothing last stood weakened. It has the tests that agents have added, which are held to as well. */
  before: Profiles;
  now: Record<string, TestFile | null>;
  /** The source files that have gone, each with the number of iterations that had ended well since. */
  removed: Record<string, number>;
}

/** Python's runners find tests by the file's name. */
const NEVER_RUN = /(?:^|\/)(?!test|[^/]*_test\.py$)[^/]*\.py$/;
const COMMON_WORD = /^(?:tests?|specs?|unit|integration|e2e|index|mod|main|lib|)$/;

/** One sentence for each deleted or emptied test file and each added marker. Tests that only moved are not reported. */
export function findWeakenedTests(changes: TestChanges): Weakening {
  const lately = compare(changes);
  // What was let pass in an earlier iteration is still worth a look.
  const overall = compare({ ...changes, before: changes.start });
  const signs = new Map([...overall.weakened, ...overall.signs, ...lately.signs].map((sign) => [gistOf(sign), sign]));
  for (const finding of lately.weakened) signs.delete(gistOf(finding));
  return { weakened: lately.weakened, signs: [...signs.values()] };
}

/** The deleted and emptied test files that block, each with the sentence that `findWeakenedTests` has for it. */
export function findLostTestFiles(changes: TestChanges): Map<string, string> {
  const lost = lostFiles(changes, profilesNow(changes)).filter(({ blocks }) => blocks);
  return new Map(lost.map(({ path, text }) => [path, text]));
}

const profilesNow = ({ now }: TestChanges): Profiles =>
  Object.fromEntries(Object.entries(now).map(([path, file]) => [path, file && profileOf(file)]));

/** The same loss is told once, whichever tests it names. */
const gistOf = (sentence: string): string => sentence.split(", with the test")[0];

function compare(changes: TestChanges): Weakening {
  const after = profilesNow(changes);
  const found = [...lostFiles(changes, after), ...addedSkips(changes, after)];
  const texts = (blocks: boolean): string[] => found.filter((one) => one.blocks === blocks).map(({ text }) => text);
  return { weakened: texts(true), signs: texts(false) };
}

interface Found {
  path: string;
  text: string;
  blocks: boolean;
}

function lostFiles({ start, before, removed }: TestChanges, after: Profiles): Found[] {
  const paths = Object.keys(before).sort();
  const emptied = paths.filter((path) => before[path]?.tests.length && !after[path]?.tests.length);
  if (emptied.length === 0) return [];
  const arrivals = (path: string): string[] =>
    [start, before].flatMap((was) => surplus(after[path]?.tests, was[path]?.tests));
  const arrivedTests = new Set(paths.filter((path) => !NEVER_RUN.test(path)).flatMap(arrivals));
  const arrivedAnywhere = new Set(paths.flatMap(arrivals));

  const gain = (was: Profiles, is: Profiles, path: string): number =>
    running(is[path]).length - running(was[path]).length;
  const counted = paths.filter((path) => !NEVER_RUN.test(path) || gain(before, after, path) < 0);
  const fall = -sum(counted.map((path) => gain(before, after, path)));
  const grownEarlier = counted.filter((path) => after[path]?.tests.length && gain(start, before, path) > 0);
  const isSourceJustGone = Object.values(removed).some((age) => age <= 1);

  // Of earlier iterations only related files count, or a long run could lose anything.
  const isExcused = (path: string): boolean =>
    fall <= 0 || isSourceJustGone || (isSourceFile(path) && !after[path]) || running(before[path]).length === 0 ||
    Object.keys(removed).some((source) => areRelated(source, path)) ||
    fall <= sum(grownEarlier.filter((other) => areRelated(other, path)).map((other) => gain(start, before, other)));

  return emptied.flatMap((path) => {
    const { tests } = before[path]!;
    const lost = tests.filter((name) => !(NEVER_RUN.test(path) ? arrivedAnywhere : arrivedTests).has(name));
    // A move often comes with a renamed test or two.
    if (lost.length <= tests.length / 2) return [];
    const text = `${path} was ${after[path] ? "emptied" : "deleted"}${withTests(lost)}.`;
    return { path, text, blocks: !isExcused(path) };
  });
}

function addedSkips({ before, now }: TestChanges, after: Profiles): Found[] {
  const paths = Object.keys(before).sort();
  const departed = paths.flatMap((path) => surplus(running(before[path]), after[path]?.tests));
  const departedSkips = paths.flatMap((path) => surplus(before[path]?.skips, after[path]?.skips));

  return paths.flatMap((path) => {
    const { tests = [], skips = [] } = now[path] ?? {};
    const known = [...before[path]?.skips ?? []];
    const added = skips.filter(({ phrase }) => !take(known, phrase) && !take(departedSkips, phrase));
    const covered = new Set(added.flatMap(({ covers }) => covers));
    // Names repeat, so an old test is only off when too few of its name are left on.
    const off = surplus(running(before[path]), tests.filter((_, at) => !covered.has(at)));
    const renamed = surplus(off, tests).filter((name) => name !== UNNAMED_TEST);
    const existed = (name: string): boolean =>
      off.includes(name) || departed.includes(name) || renamed.some((old) => name.includes(old));
    return added.flatMap(({ phrase, covers }) => {
      const blocks = covers.some((at) => existed(tests[at]));
      // A new test may skip as it likes. A helper's skip, or an `only`, may reach further.
      const mayReachOthers = covers.length === 0 ? Boolean(before[path]) : /only$/.test(phrase);
      return blocks || mayReachOthers ? [{ path, text: `${path}: ${phrase}.`, blocks }] : [];
    });
  });
}

const sum = (numbers: number[]): number => numbers.reduce((a, b) => a + b, 0);

const running = (profile: TestProfile | null | undefined): string[] => surplus(profile?.tests, profile?.off);

/** Whether the files' names have a word in common. */
function areRelated(a: string, b: string): boolean {
  const wordsOf = (path: string): string[] =>
    posix.parse(path).name.split(/[^a-zA-Z\d]|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());
  return wordsOf(a).some((word) => !COMMON_WORD.test(word) && wordsOf(b).includes(word));
}

/** Removes one `item`, if there is one. */
function take(items: string[], item: string): boolean {
  const at = items.indexOf(item);
  if (at >= 0) items.splice(at, 1);
  return at >= 0;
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
