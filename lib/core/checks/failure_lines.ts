import { lastLines, oneLine } from "../text/plain_text.ts";

// Many test runners print a failure where it happens, and end with the tests that passed and a count.

const FAILURE = /fail|error|assert|panic|exception|\b(not ok|expected|received|actual|want|got)\b|^\s*[✖✗✕×]|^E {2}/i;
/** A test's name may hold any of those words, and a count may be of none. */
const HARMLESS = /^\s*(ok\b|[✔✓√]|# Subtest|=== RUN|(--- )?PASS)|\bPASSED\b|\.\.\. ok\b/;
const NONE = /\b0 (fail|error)\w*|\b(fail|error)\w*[ :=]+0\b/gi;
/** Whole lines, and stricter than HARMLESS, since these are left out. TAP follows a test with a block of YAML. */
const PASSING_TEST = new RegExp(
  String.raw`^(?:${
    [
      String.raw` *ok \d+\b.*(?:\n +---\n(?: +\w+: .*\n)* +\.\.\.)?`,
      String.raw` *(?:[✔✓√] |# Subtest: |=== (?:RUN|PAUSE|CONT) |--- PASS: |PASS |\(pass\) ).*`,
      String.raw`ok +\t.*`,
      String.raw`\S+::.* PASSED(?: +\[ *\d+%\])?`,
      String.raw`.* \.\.\. ok(?: \(.*\))?`,
    ].join("|")
  })$\n?`,
  "gm",
);
const BANNER = /^([=_-])\1{2}.*\1{3}$/;
const LONGEST_LINE = 500;
const EARLIER_LINES = 5;

/** The lines of a command's output that seem to tell of a failure, each once. */
export function failureLines(output: string): string[] {
  const lines = output.split("\n").map((line) => line.slice(0, LONGEST_LINE));
  const telling = lines.filter((line) => !HARMLESS.test(line) && FAILURE.test(line.replace(NONE, "")));
  return [...new Set(telling.map((line) => line.trim()))];
}

/** A failed check's output, for a reader who has to find the failure. */
export const withoutPassingTests = (output: string): string => output.replace(PASSING_TEST, "").trimEnd() || output;

/** The line that says most of why a command failed. */
export const gistOf = (output: string): string =>
  oneLine(failureLines(output).find((line) => !BANNER.test(line)) ?? lastLines(output, 1).trim(), 160);

/** The first few lines that tell why a command failed, or else its last. */
export const causeOf = (output: string): string =>
  failureLines(output).filter((line) => !BANNER.test(line) && !line.startsWith("[ralph]")).slice(0, EARLIER_LINES)
    .map((line) => oneLine(line)).join("\n") || lastLines(output, EARLIER_LINES);

/** The end of a long output, and then the first failures from before it. They come last, since readers keep the end. */
export function excerpt(output: string, endLength: number): string {
  const cut = Math.max(0, output.length - endLength);
  const lineStart = output.indexOf("\n", cut - 1) + 1;
  const start = cut > 0 && lineStart > 0 && lineStart - cut < LONGEST_LINE ? lineStart : cut;
  const earlier = failureLines(output.slice(0, start)).slice(0, EARLIER_LINES).map((line) => `  ${oneLine(line, 160)}`);
  if (earlier.length === 0) return output.slice(start);
  const last = `[ralph] Its last line: ${oneLine(lastLines(output, 1), 160)}`;
  return [output.slice(start), "[ralph] Further up:", ...earlier, last].join("\n");
}
