// Whether a change is one that red-green could prove, and what else in it is worth a look.
import { addedLines, changesCode, type FileChange, isComment, isImport, linesBeyond, withRole } from "./file_change.ts";
import { scannerFor } from "./test_scanners.ts";

const ASSERTION =
  /assert|\bexpect|\.should\b|\brequire\.\w+\(|\bt\.(?:error|fatal|fail|is|ok|true|throws|\w*equal)|\.raises\b|\b\w*equals?\(|\b(?:check|require)\(|\bthrow new|\bexit[ (]1/i;
const SHELL_ASSERTION = /^(?:! )?(?:\[\[? |test |grep |diff |cmp )/;
const STRING = /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'/g;
const ASSERTION_WORD =
  /^(?:\w*assert\w*|expect\w*|to[A-Z]\w*|to|be|not|is|ok|t|self|should|strict|\w*equals?|true|false|null|none|undefined|await|it|test|function|async|throw|new|error|exit|process)$/i;
const ONLY_EXISTS =
  /\btypeof\b|toBeDefined|is not None|!==? undefined|\b(?:callable|hasattr)\(|instanceof Function|assert(?:\.ok|True)?[( ][\w.]+\)?[;\s})]*$/;
const WITH_ITSELF = /\((.+), \1\)|\((.+)\)\.to\w+\(\2\)|assert (.+) == \3$/;

const STUB =
  /not[ _-]?(?:yet[ _-])?implemented|\bunimplemented\b|\btodo!\(|\b(?:throw|raise|panic)\b.*\b(?:todo|stub)\b|\b(?:todo|fixme)\W+implement/i;
const TODO = /\b(?:TODO|FIXME|XXX)\b/;
const ASKS_FOR_TESTS = /\b(?:with|and|plus|add|write|has|have)\s+(?:[\w-]+\s+){0,2}tests?\b(?!\s+pass)/i;

/** An assertion on literals, or one that a name exists, holds for any code that can be imported. */
function assertsSomething(path: string, statement: string): boolean {
  const isShell = /\.(?:sh|bash|bats)$/.test(path);
  const code = isShell ? statement : statement.replace(STRING, '""');
  if (!ASSERTION.test(code) && !(isShell && SHELL_ASSERTION.test(code))) return false;
  if (ONLY_EXISTS.test(code) || WITH_ITSELF.test(statement)) return false;
  return (code.match(/\b[a-z_]\w*/gi) ?? []).some((word) => !ASSERTION_WORD.test(word));
}

export function assertionsIn(path: string, lines: string[]): string[] {
  const code = lines.filter((line) => !isComment(line) && !isImport(line));
  return code.map((line, at) => line.endsWith("(") ? line + code.slice(at + 1, at + 3).join(" ") : line)
    .filter((statement) => assertsSomething(path, statement));
}

/** Without the lines that are all comment or string. */
function live(path: string, text = ""): string {
  const code = scannerFor(path)?.(text).code.split("\n");
  return text.split("\n").filter((_line, at) => !code || /\w/.test(code[at] ?? "x")).join("\n");
}

const adding = (files: FileChange[], pattern: RegExp): string | undefined =>
  withRole(files, "code").find((file) => addedLines(file).some((line) => pattern.test(line)))?.path;

/** Why a check that turns from red to green with this change would prove little. */
export function whyItProvesLittle(files: FileChange[]): string | undefined {
  const stub = adding(files, STUB);
  if (stub) return `it adds a stub to ${stub}`;
  const tests = withRole(files, "test");
  const asserts = tests.some((file) =>
    assertionsIn(file.path, linesBeyond(live(file.path, file.after), live(file.path, file.before))).length > 0
  );
  return tests.length > 0 && !asserts ? "its tests add no assertion on what the code does" : undefined;
}

/** Why red-green cannot prove this change, as far as can be told without running anything. */
export function whyNotProvable(files: FileChange[]): string | undefined {
  const reason = whyItProvesLittle(files);
  if (reason) return reason;
  if (withRole(files, "test").length === 0) return "it changed no test file";
  return changesCode(files) ? undefined : "it changed no code";
}

/** What the user should look at, in the change of a box that is worded so. */
export function remarksOn(wording: string, files: FileChange[]): string[] {
  const todo = adding(files, STUB) ?? adding(files, TODO);
  const hasTests = withRole(files, "test").length > 0 || adding(files, /^#\[(?:\w+::)?test\]/);
  return [
    ...ASKS_FOR_TESTS.test(wording) && !hasTests ? ["it asks for tests, and changed none"] : [],
    ...todo ? [`it added a TODO or a stub to ${todo}`] : [],
  ];
}
