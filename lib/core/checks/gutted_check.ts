import { posix } from "node:path";
import { quoteSome } from "../text/format.ts";
import type { Definition, Step } from "./check_definition.ts";
import type { Weakening } from "./weakened_tests.ts";

type Kind = "idle" | "tests" | "static" | "unknown";

/** The first that matches a command says what it does. */
const KINDS: [Kind, RegExp][] = [
  ["idle", /^(?:true|false|:|echo|printf|exit|return|cd|pushd|popd|pwd|set|export|local|unset|shift|trap|read)(?: |$)/],
  ["idle", /^(?:ls|cat|tee|tail|head|rm|mkdir|mktemp|cp|mv|touch|chmod|sleep|wait|p?kill|dirname|date|source)(?: |$)/],
  [
    "idle",
    /^docker(?:[- ]compose)? (?:down|stop|rm|kill)\b|^\S+ -[ec] (?:\d?|pass|\S*(?:exit|log|print)\([^()]*\);?)$/,
  ],
  ["idle", / --(?:version|help|collect-only|co|listTests|list|no-run|dry-run)(?: |$)| -DskipTests\b/],
  [
    "static",
    /^(?:tsc|eslint|biome|prettier|ruff|black|flake8|mypy|pyright|shellcheck|golangci-lint|cc|gcc|clang)(?: |$)/,
  ],
  ["static", /^(?:cargo|go|deno|vite|next) (?:build|check|clippy|vet|fmt|lint)\b|^\w+ (?:install|ci)\b/],
  ["unknown", /^(?:test|\[\[?|grep|diff|cmp|find) /],
  ["tests", /(?:\b|_)(?:(?!latest)\w*tests?|r?specs?|jest|mocha|ava|tap|bats|tox|nox|cypress|phpunit)(?:\b|_)/],
];

/** Flags that choose among the tests, or forgive their absence. */
const FILTER =
  /^-(?:[kmtgx]|run|skip|short)(?:=|$)|^--.*(?:grep|filter|ignore|exclude|deselect|skip|only|pattern|NoTests|changed)/i;

const PROGRAM = /\.(?:[cm]?[jt]s|py|rb|pl|php|ps1)$/;

const textOf = ({ words }: Step): string => [posix.basename(words[0]), ...words.slice(1)].join(" ");

const kindOf = (step: Step): Kind => KINDS.find(([, pattern]) => pattern.test(textOf(step)))?.[0] ?? "unknown";

const doesWork = (step: Step): boolean => kindOf(step) !== "idle";

const decides = (step: Step): boolean => step.maskedIn === undefined;

const isSame = (a: Step, b: Step): boolean => textOf(a) === textOf(b);

/** The same command, with any further files or flags. */
const grewInto = (old: Step, now: Step): boolean => old.words.every((word) => now.words.includes(word));

/** Whether the check can still fail for the reasons that it could before. `exists` takes a word of a command. */
export function findGuttedCheck(before: Step[], after: Step[], exists: (path: string) => boolean): Weakening {
  const [was, is] = [before.filter(doesWork), after.filter(doesWork)];
  const [decided, deciding] = [was.filter(decides), is.filter(decides)];
  const fresh = is.filter((step) => !was.some((old) => isSame(old, step)));
  const successors = (old: Step): Step[] => {
    const same = is.filter((step) => isSame(old, step));
    return same.length > 0 ? same : fresh.filter((step) => grewInto(old, step));
  };

  const lost = decided.filter((old) => !successors(old).some(decides));
  const masked = lost.flatMap(successors);
  const gone = lost.filter((old) => successors(old).length === 0);
  const isReplaced = fresh.some((step) => decides(step) && kindOf(step) !== "static");
  const hasTestsLeft = deciding.some((step) => kindOf(step) !== "static");
  // A test file that went with its command is judged as a test file.
  const lostItsFile = ({ words }: Step): boolean => words.some((word) => /^[\w./-]+\.\w+$/.test(word) && !exists(word));
  const isGutted = (old: Step): boolean => {
    if (kindOf(old) === "static") return deciding.length === 0;
    return !hasTestsLeft || (kindOf(old) === "tests" && !isReplaced && !lostItsFile(old));
  };

  const filtered = fresh.filter((step) =>
    was.some((old) => grewInto(old, step) && step.words.some((word) => FILTER.test(word) && !old.words.includes(word)))
  );
  const exits = (steps: Step[]): Step[] =>
    steps.slice(0, steps.findLastIndex(doesWork) + 1).filter((step) => textOf(step) === "exit 0");
  const newExits = was.length > 0 && lost.length === 0 ? exits(after).slice(exits(before).length) : [];
  return {
    weakened: [...tell(masked, "hides a failure of"), ...tell(gone.filter(isGutted), "no longer runs")],
    signs: [
      ...tell(gone.filter((old) => !isGutted(old)), "no longer runs"),
      ...tell(filtered, "may run fewer tests with"),
      ...tell(newExits, "may end early with"),
    ],
  };
}

/** The deciding steps that are gone, and whether a new one may have taken their place. */
export function findRemovedSteps(
  before: Step[],
  after: Step[],
  wasFile: (word: string) => boolean,
): { steps: Step[]; isReplaced: boolean } {
  const was = before.filter(doesWork);
  const is = after.filter(doesWork);
  const fresh = is.filter((step) => !was.some((old) => isSame(old, step)));
  // The same program with other arguments is the step mended, unless a file that it was given is now left out.
  const leavesOutFile = ({ words }: Step): boolean =>
    words.slice(1).some((word) => wasFile(word) && !fresh.some((it) => it.words.includes(word)));
  const isEdited = (old: Step): boolean =>
    !leavesOutFile(old) && fresh.some((it) => decides(it) && it.words[0] === old.words[0]);
  const isKept = (old: Step): boolean =>
    isEdited(old) || is.some((it) => isSame(old, it)) || fresh.some((it) => grewInto(old, it));
  return { steps: was.filter((old) => decides(old) && !isKept(old)), isReplaced: fresh.some(decides) };
}

/** A program in another language than shell cannot be judged, so any line that it lost is a sign. */
export function findRewrittenPrograms(before: Definition["texts"], after: Definition["texts"]): string[] {
  return Object.keys(before).filter((label) => PROGRAM.test(label) && label in after).flatMap((path) => {
    const lines = new Set(after[path].split("\n"));
    return before[path].split("\n").every((line) => lines.has(line)) ? [] : `The check's ${path} was changed.`;
  });
}

/** One sentence for each script or target. */
function tell(steps: Step[], what: string): string[] {
  return [...Map.groupBy(steps, (step) => step.maskedIn ?? step.where)].map(([label, own]) =>
    `The check's ${label} ${what} ${quoteSome([...new Set(own.map(({ words }) => words.join(" ")))], 3)}.`
  );
}
