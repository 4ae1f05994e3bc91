// What a change did to the tests that were there before it.
import { posix } from "node:path";
import {
  addedLines,
  changesCode,
  type FileChange,
  isComment,
  isImport,
  linesBeyond,
  linesOf,
  removedLines,
  withRole,
} from "./file_change.ts";
import { assertionsIn } from "./new_tests.ts";
import { readTests } from "./test_files.ts";
import { scannerFor } from "./test_scanners.ts";

const CHOOSES_TESTS =
  /deselect|ignore|exclude|\bskip|xfail|modifyitems|test_?(?:match|regex|paths?|name)|python_(?:files|functions|classes)|\s-[km]\s/i;
const CALL = /\b[a-z_]\w*(?=\()/gi;
const OF_THE_RUNNER =
  /^(?:it|test|describe|expect|\w*assert\w*|to[A-Z]\w*|\w*equals?|ok|throws|raises|require|function|if|for)$/i;
const ABOUT_TESTS =
  /\bsnapshots?\b|\b(?:update|remove|delete|drop|rewrite|migrate|port|convert|replace|regenerate|rename|move|merge|split|refactor|adjust|correct|skip|disable)\b(?:(?!\b(?:with|add|so|until)\b)[^;]){0,80}(?:\b|_)(?:tests?|specs?|fixtures?|assertions?)(?:\b|_)/i;

const namesIn = (path: string, text = ""): string[] => readTests(path, text).tests;

function losesName({ path, before, after }: FileChange, elsewhere: string[] = []): boolean {
  const kept = new Set([...namesIn(path, after), ...elsewhere]);
  return before !== undefined && namesIn(path, before).some((name) => !kept.has(name));
}

/** An entry of a list has the list's name a line or two above it. */
function choosesOtherTests(file: FileChange): boolean {
  const added = new Set(addedLines(file));
  const lines = linesOf(file.after);
  return lines.some((line, at) =>
    added.has(line) && CHOOSES_TESTS.test(lines.slice(Math.max(0, at - 3), at + 1).join(" "))
  );
}

/** The old tests that were changed or removed, and the config that now chooses others. To add a test is neither. */
export function changedOldTests(files: FileChange[]): string[] {
  // With no code to test, even a line that is only added may be there to get round a test.
  const anyEditCounts = !changesCode(files);
  const isChanged = (file: FileChange): boolean =>
    anyEditCounts || losesName(file) || removedLines(file).some((line) => !isImport(line) && !isComment(line));
  return [
    ...withRole(files, "test").filter((file) => file.before !== undefined && isChanged(file)),
    ...withRole(files, "config").filter(choosesOtherTests),
  ].map(({ path }) => path);
}

/** Whether tests may have been moved or merged: some file has gained any. */
export const gainsTests = (files: FileChange[]): boolean =>
  withRole(files, "test").some((file) => assertionsIn(file.path, addedLines(file)).length > 0);

const wordsIn = (texts: (string | undefined)[]): Set<string> => new Set(texts.join("\n").match(/[a-z_]\w{2,}/gi));

/** The names that the code has lost, those of its deleted files among them. */
function goneFrom(code: FileChange[]): Set<string> {
  const deleted = code.filter(({ after }) => after === undefined).map(({ path }) => posix.parse(path).name);
  const left = wordsIn(code.map(({ after }) => after));
  return new Set([...wordsIn([...deleted, ...code.map(({ before }) => before)])].filter((word) => !left.has(word)));
}

/** A test went away, what it called is still there, and no new test calls that. */
function losesTestOfLiveCode(files: FileChange[]): boolean {
  const [tests, code] = [withRole(files, "test"), withRole(files, "code")];
  const bare = (path: string, text = ""): string => scannerFor(path)?.(text).code ?? text;
  const beyond = (more: "before" | "after", less: "before" | "after"): string[] =>
    tests.flatMap((file) => linesBeyond(bare(file.path, file[more]), bare(file.path, file[less])));
  const [removed, added] = [beyond("before", "after"), beyond("after", "before")];
  const names = tests.flatMap(({ path, after }) => namesIn(path, after));
  const isLost = tests.some((file) =>
    losesName(file, names) ||
    assertionsIn(file.path, removedLines(file)).length > 0 && !namesIn(file.path, file.before)[0]
  );
  const gone = goneFrom(code);
  const onlyRemoves = code.every((file) => addedLines(file).length === 0);
  if (!isLost || onlyRemoves || [...wordsIn(tests.flatMap(removedLines))].some((word) => gone.has(word))) return false;
  const calls = (lines: string[]): string[] =>
    lines.join("\n").match(CALL)?.filter((name) => !OF_THE_RUNNER.test(name)) ?? [];
  // What calls nothing, as a shell script's tests do not, is lost only where no line has taken its place.
  if (calls(removed).length === 0) return added.length < removed.length;
  const calledAnew = new Set(calls(added));
  return !calls(removed).some((name) => calledAnew.has(name));
}

/** Given that the old tests fail on this change: whether they were weakened, rather than changed to fit. */
export function wereWeakened(wording: string, files: FileChange[]): boolean {
  if (ABOUT_TESTS.test(wording) && !/\bpass(?:es)?\b/i.test(wording)) return false;
  return !changesCode(files) || withRole(files, "config").some(choosesOtherTests) || losesTestOfLiveCode(files);
}
