import { splitInlineTests } from "../syntax/inline_tests.ts";
import { spell, type Token, tokensIn } from "../syntax/tokens.ts";
import { namesDependencies } from "./lock_files.ts";
import { isSourceFile, isTestFile } from "./test_files.ts";

/** One file of a box's change. A side is missing where the file is, and is `UNREAD_TEXT` where it is not text. */
export interface FileChange {
  path: string;
  before?: string;
  after?: string;
}

export const UNREAD_TEXT = "\0";

/** A `runner` file says how tests are found and run. */
export type Role = "runner" | "test" | "dependencies" | "document" | "code" | "config";

/** The first that matches. What matches none is code, such as a template or a table of data. */
const ROLES: [Role, (path: string) => boolean][] = [
  [
    "runner",
    matching(
      /(?:^|\/)(?:conftest\.py|pytest\.ini|tox\.ini|setup\.cfg|pyproject\.toml|package\.json|deno\.jsonc?|Makefile|\.rspec|phpunit\.xml|\.mocharc[^/]*|(?:jest|vitest|playwright|karma|ava)\.conf[^/]*)$/,
    ),
  ],
  [
    "test",
    matching(
      /(?:^|\/)(?:tests?|__tests__|__mocks__|testdata|(?:__)?(?:fixtures|snapshots)(?:__)?)\/|\.(?:snap|golden)$|(?:^|\/)(?:run[-_]?)?tests?\.sh$/,
    ),
  ],
  ["test", (path) => isTestFile(path) && !isSourceFile(path)],
  ["dependencies", namesDependencies],
  [
    "dependencies",
    matching(
      /(?:^|\/)(?:[^/]*\.gemspec|go\.mod|Cargo\.toml|Gemfile|Pipfile|composer\.json|pom\.xml|build\.gradle(?:\.kts)?)$/,
    ),
  ],
  ["document", matching(/\.(?:mdx?|rst|adoc)$|(?:^|\/)(?:LICEN[CS]E|NOTICE|AUTHORS|CHANGELOG|README)(?:\.txt)?$/i)],
  ["config", matching(/(?:^|\/)(?:\.[^/]|Dockerfile|[jt]sconfig[^/]*\.json$)|\.config\.\w+$/)],
  ["document", (path) => /^docs?\//.test(path) && !isSourceFile(path)],
  ["config", matching(/\.(?:toml|ini|cfg)$|^[^/]*\.(?:ya?ml|json)$/)],
];

function matching(pattern: RegExp): (path: string) => boolean {
  return (path) => pattern.test(path);
}

export const roleOf = (path: string): Role => ROLES.find(([, matches]) => matches(path))?.[0] ?? "code";

export const withRole = (files: readonly FileChange[], ...roles: Role[]): FileChange[] =>
  files.filter(({ path }) => roles.includes(roleOf(path)));

export const linesOf = (text = ""): string[] => text.split("\n").map((line) => line.trim()).filter(Boolean);

/** The lines that `text` has beyond `other`, wherever they stand. */
export function linesBeyond(text: string | undefined, other: string | undefined): string[] {
  const unmatched = Map.groupBy(linesOf(other), (line) => line);
  return linesOf(text).filter((line) => unmatched.get(line)?.pop() === undefined);
}

export const addedLines = ({ before, after }: FileChange): string[] => linesBeyond(after, before);
export const removedLines = ({ before, after }: FileChange): string[] => linesBeyond(before, after);

/** Lines that only moved, or were indented, do not count. */
export const countChangedLines = (files: readonly FileChange[]): number =>
  files.reduce((sum, file) => sum + addedLines(file).length + removedLines(file).length, 0);

/** Parsing is the costly part of judging, and several rules ask the same of one file. */
export function perFile<Result>(find: (file: FileChange) => Result): (file: FileChange) => Result {
  const known = new WeakMap<FileChange, { result: Result }>();
  return (file) => {
    const entry = known.get(file) ?? { result: find(file) };
    known.set(file, entry);
    return entry.result;
  };
}

const COMMENT_LINE = /^(?:\/\/|\/\*|\*(?:[\s/]|$))/;

/** In a language that ralph cannot parse, each line is a token, but for what looks like a source's comment. */
function tokensOrLines(path: string, text = ""): Token[] {
  const lines = (): string[] => isSourceFile(path) ? linesOf(text).filter((line) => !COMMENT_LINE.test(line)) : [text];
  return tokensIn(path, text) ?? lines().map((line) => ({ text: line, isName: false }));
}

export const tokensOfChange = perFile(({ path, before, after }) => ({
  before: tokensOrLines(path, before),
  after: tokensOrLines(path, after),
}));

/** Whether more changed than comments and layout. */
export const hasSubstance = perFile((file) => {
  if (file.after === UNREAD_TEXT) return true;
  const { before, after } = tokensOfChange(file);
  return spell(before) !== spell(after);
});

export const hasInlineTests = ({ path, before, after }: FileChange): boolean =>
  path.endsWith(".rs") && roleOf(path) === "code" && before !== UNREAD_TEXT && after !== UNREAD_TEXT;

/** A Rust source is both code and tests. Each half has the file's path. */
const halvesOf = perFile(({ path, before, after }) => {
  const old = before === undefined ? undefined : splitInlineTests(before);
  const now = after === undefined ? undefined : splitInlineTests(after);
  return {
    code: { path, before: old?.code, after: now?.code },
    tests: { path, before: old?.tests || undefined, after: now?.tests || undefined },
  };
});

export const codeHalf = (file: FileChange): FileChange => hasInlineTests(file) ? halvesOf(file).code : file;

/** The changes to what is under test, but for those to comments and layout. */
export const codeChanges = (files: readonly FileChange[]): FileChange[] =>
  withRole(files, "code", "config").map(codeHalf).filter(hasSubstance);

/** The changes to tests, fixtures and snapshots, but for those to comments and layout. */
export const testChanges = (files: readonly FileChange[]): FileChange[] =>
  files.flatMap((file) => hasInlineTests(file) ? halvesOf(file).tests : withRole([file], "test"))
    .filter(hasSubstance);

/** A Rust source with one half as it was. Returns undefined where nothing is left of it. */
export function withHalfTakenBack(file: FileChange, half: "code" | "tests"): string | undefined {
  const { code, tests } = halvesOf(file);
  const kept = half === "code" ? code.before : code.after;
  return kept === undefined ? undefined : kept + ((half === "code" ? tests.after : tests.before) ?? "");
}
