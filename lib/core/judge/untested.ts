// Which of the functions that some changes added or changed no test ever runs.
import { reworkedFunctions } from "../checks/changed_functions.ts";
import { codeChanges, type FileChange, withRole } from "../checks/file_change.ts";
import { isSourceFile } from "../checks/test_files.ts";
import type { Coverage } from "../loop/proof.ts";
import { functionsIn } from "../syntax/functions.ts";
import { contains } from "../syntax/nodes.ts";
import { type Language, languageOf } from "../syntax/parser.ts";
import { listSome } from "../text/format.ts";
import type { TrialRunner } from "./candidate.ts";
import { FAILS_IN_COPY, type Located, marking, REFUSES_MARKS, whyNoTrial } from "./trials.ts";

/** Nobody expects tests to run these. */
const NOT_FOR_TESTS = /^scripts\/|(?:^|\/)(?:_?examples?|bench(?:es|marks?)?|fuzz(?:er)?|docs?|vendor)\//;

const sourcesOf = (files: readonly FileChange[]): FileChange[] =>
  withRole(files, "code").filter(({ path }) => !NOT_FOR_TESTS.test(path));

/** Finds a change's functions in the files as they are now, by name. Of namesakes, the one that the change wrote. */
function locator(run: TrialRunner): (files: readonly FileChange[]) => Located[] {
  const known = new Map<string, Located[]>();
  const inFile = (path: string): Located[] => {
    const all = known.get(path) ?? functionsIn(path, run.read(path) ?? "").map((source) => ({ path, source }));
    known.set(path, all);
    return all;
  };
  return (files) => {
    const found = reworkedFunctions(sourcesOf(files)).flatMap(({ path, now }) => {
      const distance = ({ source }: Located): number =>
        Math.abs(source.line - now.line) +
        (source.tokens.length === now.tokens.length ? 0 : Number.MAX_SAFE_INTEGER / 2);
      const namesakes = inFile(path).filter(({ source }) => source.name === now.name);
      return namesakes.sort((a, b) => distance(a) - distance(b)).slice(0, 1);
    });
    return [...new Set(found)].filter(({ source }) => source.does !== "nothing");
  };
}

/** The functions that ran, or why that is not known. */
async function watch(functions: Located[], run: TrialRunner): Promise<Set<Located> | string> {
  if (functions.length === 0) return new Set();
  const reason = await whyNoTrial(run);
  if (reason) return reason;
  const files = marking(functions, (path) => run.read(path) ?? "", "ran");
  const result = await run.trial({ what: "all the tests, to see what they run", files });
  if (typeof result === "string") return result;
  if (result.passed) return new Set(functions.filter((_, at) => result.marks.has(`ran${at}`)));
  if (result.timedOut) return "the tests did not finish in time";
  const unmarked = await run.trial({ what: "all the tests, without ralph's lines" });
  return typeof unmarked !== "string" && unmarked.passed ? REFUSES_MARKS : FAILS_IN_COPY;
}

/** A function that cannot write its mark, as in a browser or a container, goes on without it in these languages. */
const MAY_RUN_UNSEEN: (Language | undefined)[] = ["javascript", "go", "java", "ruby"];

/** Of the functions that left no mark, those that the tests may have run all the same, since they fail without them. */
async function runUnseen(unmarked: Located[], run: TrialRunner): Promise<Set<Located>> {
  const doubtful = unmarked.filter(({ path, source }) =>
    MAY_RUN_UNSEEN.includes(languageOf(path)) && source.entry?.emptyValue !== undefined
  );
  if (doubtful.length === 0) return new Set();
  const files = marking(doubtful, (path) => run.read(path) ?? "", "unseen", true);
  const result = await run.trial({ what: "all the tests, with what they did not run emptied", files });
  return new Set(typeof result === "string" || result.passed ? [] : doubtful);
}

/** One run of all the tests serves all the changes. The results are in their order. */
export async function findUntested(changes: readonly FileChange[][], run: TrialRunner): Promise<Coverage[]> {
  const functions = changes.map(locator(run));
  const watched = [...new Set(functions.flat())].filter(({ source }) => source.entry);
  const ran = await watch(watched, run);
  const unmarked = new Set(typeof ran === "string" ? [] : watched.filter((one) => !ran.has(one)));
  const unseen = await runUnseen([...unmarked], run);
  return functions.map((own, at) => {
    if (typeof ran === "string" && own.length > 0) return { functions: own.length, untested: [], unknown: ran };
    const missed = own.filter((one) => unmarked.has(one) && !unseen.has(one));
    const outermost = missed.filter((inner) =>
      !missed.some((outer) => outer !== inner && outer.path === inner.path && contains(outer.source, inner.source))
    );
    const unwatched = [
      ...codeChanges(sourcesOf(changes[at])).map(({ path }) => path).filter((it) =>
        isSourceFile(it) && !languageOf(it)
      ),
      ...own.filter((one) => !one.source.entry || unseen.has(one)).map(({ source }) => source.name),
    ];
    return {
      functions: own.length,
      untested: outermost.map(({ path, source }) => ({ file: path, line: source.line, name: source.name })),
      ...unwatched.length > 0 && { unknown: `ralph cannot watch ${listSome(unwatched)}` },
    };
  });
}
