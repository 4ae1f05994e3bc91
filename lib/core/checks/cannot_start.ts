import { oneLine } from "../text/plain_text.ts";

/** What shells and the usual runners say when there is no such command, script or target. */
const MISSING = [
  /^(?:\S*sh|env): .*(?:command not found|: not found|No such file or directory|cannot open|Permission denied)/,
  /^npm (?:error|ERR!) (?:[Mm]issing script|enoent Could not read package\.json)|^Error: no test specified/,
  /ERR_PNPM_NO_(?:SCRIPT|IMPORTER)|^error:? (?:Command|Script) (?:".*" )?not found|^Task not found/,
  /^make: \*\*\* No (?:rule to make target [`'][^']*'\.|targets specified)/,
  /^error: (?:could not find `Cargo\.toml`|no test target named)|^go: .*(?:go\.mod file not found|cannot find main module)/,
  /^\S*python[\d.]*: (?:No module named|can't open file)|^ERROR: file or directory not found|^Could not find '/,
];
const NO_SUCH_NODE_SCRIPT = /^(Error: Cannot find module '\/.*')$[^]*requireStack: \[\]/m;

/** One that got as far as running tests prints more than this. */
const MOST_LINES = 25;

/** The line which says that a command could not even start, if it could not. */
export function whyCannotStart(exitCode: number | null, output: string): string | undefined {
  const lines = output.trim().split("\n");
  if (!exitCode || lines.length > MOST_LINES) return undefined;
  // A test script may go on past a missing command, and then fail as tests do.
  const [shell, ...runners] = MISSING;
  const patterns = [2, 126, 127].includes(exitCode) ? [shell, ...runners] : runners;
  const line = lines.find((line) => patterns.some((pattern) => pattern.test(line))) ??
    NO_SUCH_NODE_SCRIPT.exec(output)?.[1];
  return line && oneLine(line, 200);
}
