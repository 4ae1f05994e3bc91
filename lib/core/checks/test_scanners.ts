/** A marker that was found, which keeps tests from running. */
export interface Skip {
  phrase: string;
  /** The tests that it bears on, by their place in the file's list. */
  covers: number[];
  /** It has no condition, and is no `only`. */
  isAbsolute: boolean;
}

export interface Scan {
  tests: string[];
  skips: Skip[];
  /** The text with its comments and the contents of its strings blanked. */
  code: string;
}

/** A marker, and where to find the test that it belongs to. */
interface Marker {
  pattern: RegExp;
  subject: "next" | "enclosing" | "file";
}

/** Patterns run on code whose comments and string contents are blanked. The group `name` is read from the source. */
interface Language {
  extension: RegExp;
  commentsAndStrings: RegExp;
  test: RegExp;
  /** Further things that a marker can belong to, such as suites. */
  container?: RegExp;
  /** Where the test or container ends whose name is at `offset`. */
  endOf: (code: string, offset: number) => number;
  markers: Marker[];
}

const SLASH_COMMENTS = String.raw`//.*|/\*[^]*?(?:\*/|$(?![^]))`;
const DOUBLE_QUOTED = String.raw`"(?:[^"\\\n]|\\[^])*"`;
const QUOTED = String.raw`${DOUBLE_QUOTED}|'(?:[^'\\\n]|\\.)*'`;
const TRIPLE_QUOTED = String.raw`"""[^]*?"""|'''[^]*?'''`;
const NAME = String.raw`["'\x60](?<name>[^"'\x60]*)`;
const JS_REGEXP = String.raw`/(?<=[=(,:] ?/)(?:[^/\\\n]|\\.)+/`;
const ARGUMENTS = String.raw`\([^()]*(?:\([^()]*(?:\([^()]*\)[^()]*)*\)[^()]*)*\)`;
const JS_CALL = String.raw`(?:\.\w+(?:${ARGUMENTS})?){0,3}\s*\(\s*(?:\{[^{}]{0,200}?\bname:\s*)?${NAME}`;
const JS_START = String.raw`(?<![\w.$])(?:Deno\.)?`;

const FOCUS = /only|focus|\bf(?:it|describe|specify|scenario|context)\b/;
const CONDITIONAL = /if|unless|cfg_attr|Disabled\w/i;

const pattern = (source: string): RegExp => new RegExp(source, "dgm");
const next = (source: string): Marker => ({ pattern: pattern(source), subject: "next" });
const enclosing = (source: string): Marker => ({ pattern: pattern(source), subject: "enclosing" });
const file = (source: string): Marker => ({ pattern: pattern(source), subject: "file" });

const LANGUAGES: Language[] = [
  {
    extension: /\.[cm]?[jt]sx?$/,
    commentsAndStrings: pattern(String.raw`${SLASH_COMMENTS}|${JS_REGEXP}|${QUOTED}|\x60(?:[^\x60\\]|\\[^])*\x60`),
    test: pattern(String.raw`${JS_START}[xf]?(?:it|test|specify)(?!\.describe|\.step)${JS_CALL}`),
    container: pattern(String.raw`${JS_START}(?:test\.)?[xf]?(?:describe|suite|context)${JS_CALL}`),
    endOf: endOfCall,
    markers: [
      next(
        String.raw`${JS_START}(?:it|test|specify|describe|suite|context)(?:\.\w+){0,2}` +
          String.raw`\.(?:(?:skip|only|ignore|fixme|failing|fails)\b(?=\.|\s*\(\s*["'\x60{])|skipIf\b)`,
      ),
      next(String.raw`${JS_START}(?:xit|xtest|xdescribe|xcontext|fit|fdescribe)(?=\.each|\s*\(\s*["'\x60])`),
      enclosing(String.raw`${JS_START}(?:this|t|ctx|context|test)\.(?:skip|fixme)(?=\((?!\s*["'\x60{]))|\bt\.skip\b`),
      enclosing(
        String.raw`(?<=${JS_START}(?:it|test|describe|suite)\(\s*(?:["'\x60] *["'\x60],\s*)?\{[^{}]{0,200})` +
          String.raw`\b(?:skip|only|ignore|todo):(?!\s*false)`,
      ),
    ],
  },
  {
    extension: /\.py$/,
    commentsAndStrings: pattern(`#.*|${TRIPLE_QUOTED}|${QUOTED}`),
    test: pattern(String.raw`\bdef (?<!@[\w.]*fixture\b.*\s+(?:async )?def )(?<name>test\w*)`),
    container: pattern(String.raw`\b(?:class |def (?!test|set[uU]p))(?<name>\w+)`),
    endOf: endOfIndented,
    markers: [
      next(String.raw`@(?:\w+\.){0,2}(?:skip|skipif|skipIf|skipUnless|xfail|expectedFailure)\b`),
      file(String.raw`pytest\.mark\.(?:skip|skipif|xfail)\b(?<=^pytestmark\s*=.*)|^pytest\.skip\b`),
      next(String.raw`(?<=marks\s?=\s?)pytest\.mark\.(?:skip|skipif|xfail)\b`),
      enclosing(String.raw`(?<=[ \t])(?:pytest\.(?:skip|xfail)|self\.skipTest|raise (?:unittest\.)?SkipTest)\b`),
    ],
  },
  {
    extension: /\.go$/,
    commentsAndStrings: pattern(String.raw`(?!//go:build)(?:${SLASH_COMMENTS})|${QUOTED}|\x60[^\x60]*\x60`),
    test: pattern(String.raw`^func (?:\([^()]*\) )?(?<name>(?:Test|Fuzz|Example)\w*)`),
    endOf: endOfBraces,
    markers: [enclosing(String.raw`(?:\b(?:t|tt|tb|b|f)|\bT\(\))\.Skip(?:f|Now)?\b`), file("^//go:build ignore")],
  },
  {
    extension: /\.rs$/,
    commentsAndStrings: pattern(String.raw`${SLASH_COMMENTS}|r#"[^]*?"#|'\\?.'|"(?:[^"\\]|\\[^])*"`),
    test: pattern(String.raw`#\[(?:\w+::)?(?:test|rstest|test_case)\b[^{;]{0,500}?\bfn (?<name>\w+)`),
    endOf: endOfBraces,
    markers: [next(String.raw`#\[(?:cfg_attr\(.{0,200}?,\s*)?ignore\b[)\]]{0,2}`)],
  },
  {
    extension: /\.java$/,
    commentsAndStrings: pattern(`${SLASH_COMMENTS}|${TRIPLE_QUOTED}|${QUOTED}`),
    test: pattern(String.raw`(?:@(?:Parameterized|Repeated)?Test\b[^;]{0,500}?\bvoid |\bvoid (?=test))(?<name>\w+)`),
    container: pattern(String.raw`(?<!\.)\bclass (?<name>\w+)`),
    endOf: endOfBraces,
    markers: [
      next(String.raw`@(?:\w+\.)*(?:Disabled\w*|Ignore)\b|(?<=@Test\([^()]{0,200})enabled\s*=\s*false`),
      enclosing(String.raw`\bassume(?:True\(false\)|False\(true\))`),
    ],
  },
  {
    extension: /\.rb$/,
    commentsAndStrings: pattern(`#.*|^=begin[^]*?^=end|${QUOTED}`),
    test: pattern(String.raw`\b(?:def (?=test_)|[xf]?(?:it|specify|scenario|test)[ (]["'])(?<name>[^"'\n(;]*)`),
    container: pattern(String.raw`\b[xf]?(?:describe|context|feature)[ (]["']?(?<name>[^"'\n,]*?)(?:["',]| do\b)`),
    endOf: endOfIndented,
    markers: [
      next(String.raw`(?<=^[ \t]*(?:RSpec\.)?)[xf](?:it|specify|scenario|describe|context)(?=[ (])`),
      enclosing(String.raw`\b(?:skip|pending|omit)(?<=^[ \t]*\w+)(?=[ \t]*$|[ (]["']| if | unless )`),
      enclosing(
        String.raw`(?::(?:skip|focus|pending)\b|\b(?:skip|focus|pending):(?! false))` +
          String.raw`(?<=\b(?:it|specify|scenario|describe|context)[ (].{0,200}, \S+)(?=.* do\b)`,
      ),
    ],
  },
];

interface Named {
  name: string;
  offset: number;
}

export function scannerFor(path: string): ((text: string) => Scan) | undefined {
  const language = LANGUAGES.find(({ extension }) => extension.test(path));
  return language && ((text) => scan(text, language));
}

function scan(text: string, language: Language): Scan {
  const code = text.replace(language.commentsAndStrings, blank);
  const tests = findNames(language.test, code, text);
  const containers = language.container ? findNames(language.container, code, text) : [];
  const subjects = [...tests, ...containers].sort((a, b) => a.offset - b.offset);

  const skips = language.markers.flatMap(({ pattern, subject }) =>
    [...code.matchAll(pattern)].map(({ 0: marker, index }): Skip => {
      const owner = subject === "next"
        ? subjects.find(({ offset }) => offset > index)
        : subjects.findLast(({ offset }) =>
          subject === "enclosing" && offset < index && language.endOf(code, offset) > index
        ) ?? ownerOfOption(marker, index, subjects);
      const isFocus = FOCUS.test(marker);
      // Any other marker without an owner is in a helper, whose callers are not known.
      const isForAll = isFocus || subject === "file" || (!owner && code[index - 1] === "\n");
      const [start, end] = isForAll
        ? [0, Infinity]
        : owner
        ? [owner.offset, language.endOf(code, owner.offset)]
        : [0, 0];
      return {
        phrase: `${owner ? `"${owner.name}"` : "the file"} is now marked ${marker.replace(/:$/, "")}`,
        covers: tests.flatMap(({ offset }, at) => offset >= start && offset < end ? [at] : []),
        isAbsolute: subject !== "enclosing" && !isFocus && !CONDITIONAL.test(marker),
      };
    })
  );
  return { tests: tests.map(({ name }) => name), skips, code };
}

/** In `test({ ignore: true, name: "adds" })` the marker comes before the name. */
function ownerOfOption(marker: string, index: number, subjects: readonly Named[]): Named | undefined {
  return marker.endsWith(":") ? subjects.find(({ offset }) => offset > index) : undefined;
}

function endOfCall(code: string, offset: number): number {
  return closing(code, offset, "(", ")");
}

function endOfBraces(code: string, offset: number): number {
  return closing(code, code.indexOf("{", offset) + 1 || code.length, "{", "}");
}

/** Where the bracket closes that is open at `offset`. */
function closing(code: string, offset: number, open: string, close: string): number {
  for (let at = offset, depth = 1; at < code.length; at++) {
    if (code[at] === open) depth++;
    else if (code[at] === close && --depth === 0) return at;
  }
  return code.length;
}

function endOfIndented(code: string, offset: number): number {
  const indent = code.slice(code.lastIndexOf("\n", offset) + 1).search(/\S/);
  // A bracket or a quote there only ends the signature or a long string.
  const length = code.slice(offset).search(new RegExp(String.raw`\n[ \t]{0,${indent}}[^\s)"']`));
  return length < 0 ? code.length : offset + length;
}

function findNames(pattern: RegExp, code: string, source: string): Named[] {
  return [...code.matchAll(pattern)].map((match) => {
    const [start, end] = match.indices?.groups?.name ?? [0, 0];
    return { name: source.slice(start, end).trim(), offset: start };
  });
}

/** Keeps offsets, lines and a string's outer quotes. */
function blank(token: string): string {
  const spaces = token.replace(/[^\n]/g, " ");
  return /^["'`]/.test(token) ? token[0] + spaces.slice(1, -1) + token[0] : spaces;
}
