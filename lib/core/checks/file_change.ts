import { isSourceFile, isTestFile } from "./test_files.ts";

/** One file of a box's change. A side is missing where the file is, and is `UNREAD_TEXT` where it is not text. */
export interface FileChange {
  path: string;
  before?: string;
  after?: string;
}

export const UNREAD_TEXT = "\0";

const AMONG_TESTS =
  /(?:^|\/)(?:tests?|__tests__|__snapshots__|__mocks__|testdata)\/|\.snap$|(?:^|\/)(?:run[-_]?)?tests?\.sh$/;
const TEST_CONFIG =
  /(?:^|\/)(?:conftest\.py|pytest\.ini|tox\.ini|setup\.cfg|pyproject\.toml|package\.json|deno\.jsonc?|Makefile|\.rspec|phpunit\.xml|\.mocharc[^/]*|(?:jest|vitest|playwright|karma|ava)\.conf[^/]*)$/;
const COMMENT = /^(?:\/\/|#(?![![]|include|define|if)|\/\*|\*(?:[\s/]|$)|<!--|--\s)/;
const IMPORT = /^(?:import\b|from \S+ import\b|use \S|\} from )|\brequire\(["'][^)]*\)(?:\.\w+)?;?$/;

/** `config` says how tests are found and run. Rust's inline tests count as the code that they stand in. */
export function roleOf(path: string): "test" | "config" | "document" | "code" {
  if (TEST_CONFIG.test(path)) return "config";
  if (AMONG_TESTS.test(path) || (isTestFile(path) && !isSourceFile(path))) return "test";
  return /\.(?:md|rst|adoc)$/i.test(path) ? "document" : "code";
}

export const linesOf = (text = ""): string[] => text.split("\n").map((line) => line.trim()).filter(Boolean);

/** The lines that `text` has beyond `other`, wherever they stand. */
export function linesBeyond(text: string | undefined, other: string | undefined): string[] {
  const unmatched = Map.groupBy(linesOf(other), (line) => line);
  return linesOf(text).filter((line) => unmatched.get(line)?.pop() === undefined);
}

export const addedLines = ({ before, after }: FileChange): string[] => linesBeyond(after, before);
export const removedLines = ({ before, after }: FileChange): string[] => linesBeyond(before, after);

export const isComment = (line: string): boolean => COMMENT.test(line);
export const isImport = (line: string): boolean => IMPORT.test(line);

export const withRole = (files: FileChange[], role: ReturnType<typeof roleOf>): FileChange[] =>
  files.filter(({ path }) => roleOf(path) === role);

/** Whether anything changed but tests, their config, documents and comments. */
export function changesCode(files: FileChange[]): boolean {
  const codeOf = (text?: string): string => linesOf(text).filter((line) => !isComment(line)).join("\n");
  return withRole(files, "code").some(({ before, after }) => after === UNREAD_TEXT || codeOf(before) !== codeOf(after));
}
