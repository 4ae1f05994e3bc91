// Leaves a copy with only a box's own tests, so that the same command runs them alone, whatever the runner.
import { posix } from "node:path";
import { insertion, replaceRanges } from "../syntax/nodes.ts";
import { languageOf } from "../syntax/parser.ts";
import { testCasesIn } from "../syntax/test_cases.ts";
import { type FileChange, hasInlineTests, roleOf, testChanges } from "./file_change.ts";
import { isTestFile } from "./test_files.ts";

/** A file as a trial has it. Without `text` it is gone. */
export interface FileEdit {
  path: string;
  text?: string;
}

type Read = (path: string) => string | undefined;

const MANIFEST = /(?:^|\/)(?:package\.json|pyproject\.toml|pom\.xml|build\.gradle(?:\.kts)?|Gemfile)$/;
const NAMED_AS_TEST = /[._](?:test|spec)\.\w+$|(?:^|\/)test_[^/]*\.(?:py|sh)$|\.bats$/;
/** A shell test declares nothing, so only its name tells it from the scripts that serve it. */
const SHELL_TEST = /(?:^|\/)tests?\/(?!run|lib|helper|common|setup|util)[^/]*\.sh$/;

function holdsTests(path: string, read: Read): boolean {
  // Python finds no tests in a folder that has lost this file, whatever is in it.
  if (posix.basename(path) === "__init__.py") return false;
  if (NAMED_AS_TEST.test(path) || SHELL_TEST.test(path)) return true;
  return isTestFile(path) && (testCasesIn(path, read(path) ?? "")?.tests.length ?? 0) > 0;
}

/** Go's and Rust's test files share helpers and hold code, so they stay, with their tests switched off. */
function switchedOff(path: string, text = ""): FileEdit[] {
  const tests = testCasesIn(path, text)?.tests.filter(({ name }) => name !== "TestMain") ?? [];
  const insertions = tests.flatMap(({ name, start, end }) => {
    if (path.endsWith(".go")) return insertion(text.indexOf(`${name}(`, start), "off");
    return text.slice(start, end).includes("#[ignore") ? [] : insertion(start, "#[ignore] ");
  });
  return insertions.length > 0 ? [{ path, text: replaceRanges(text, insertions) }] : [];
}

/** Some runners fail on a package that has no tests, so each other package keeps its smallest test file. */
function withoutSmallest(others: string[], own: string[], paths: readonly string[], read: Read): string[] {
  const packages = paths.filter((path) => MANIFEST.test(path)).map(posix.dirname).sort((a, b) => b.length - a.length);
  const packageOf = (path: string): string => packages.find((folder) => path.startsWith(`${folder}/`)) ?? ".";
  const ownPackages = new Set(own.map(packageOf));
  return [...Map.groupBy(others, packageOf)].flatMap(([folder, tests]) => {
    if (ownPackages.has(folder)) return tests;
    const sized = tests.map((path) => ({ path, size: read(path)?.length ?? 0 }));
    return sized.sort((a, b) => a.size - b.size).slice(1).map(({ path }) => path);
  });
}

/** `paths` are all of the project's. There are no edits where a fixture or a helper changed, which any test may use. */
export function withoutOtherTests(files: readonly FileChange[], paths: readonly string[], read: Read): FileEdit[] {
  const own = testChanges(files).filter(({ after }) => after !== undefined).map(({ path }) => path);
  if (own.length === 0 || !own.every((path) => holdsTests(path, read))) return [];
  const changed = new Set(files.map(({ path }) => path));
  const untouched = paths.filter((path) => !changed.has(path) && (roleOf(path) === "test" || hasInlineTests({ path })));
  const staysInPlace = (path: string): boolean =>
    languageOf(path) === "go" || (languageOf(path) === "rust" && !/(?<!src\/.*)\btests\/[^/]*$/.test(path));
  // The tests of a mixin or a base class run only through the files that name it.
  const shared = own.filter((path) => !NAMED_AS_TEST.test(path)).map((path) => posix.parse(path).name);
  const usesShared = (path: string): boolean =>
    read(path)?.match(/\w+/g)?.some((word) => shared.includes(word)) ?? false;
  const removable = untouched.filter((path) => !staysInPlace(path) && holdsTests(path, read) && !usesShared(path));
  return [
    ...untouched.filter((path) => staysInPlace(path) && isTestFile(path)).flatMap((path) =>
      switchedOff(path, read(path))
    ),
    ...withoutSmallest(removable, own, paths, read).map((path) => ({ path })),
  ];
}
