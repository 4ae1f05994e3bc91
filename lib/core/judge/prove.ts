// Tests that pass with a change, and fail twice without it, prove that the change does something.
import { posix } from "node:path";
import { type ChangedFunction, changedFunctions, lastName, removedFunctions } from "../checks/changed_functions.ts";
import { addedLines, codeChanges, type FileChange, hasInlineTests, testChanges } from "../checks/file_change.ts";
import { isSourceFile } from "../checks/test_files.ts";
import { type Grounds, NO_NEW_TEST } from "../loop/proof.ts";
import { functionsIn } from "../syntax/functions.ts";
import { contains, replaceRanges } from "../syntax/nodes.ts";
import { languageOf } from "../syntax/parser.ts";
import { listSome } from "../text/format.ts";
import type { CandidateChange, Trial, TrialResult, TrialRunner } from "./candidate.ts";
import { isObstacle, type Located, marking, type Obstacle, OwnTrials, takingBack, whyNoTrial } from "./trials.ts";

const MOST_EMPTIED = 3;
const FAIL_WITHOUT = "its tests fail without its code, and pass with it";

/** The change's new functions, by their places in their files as they are. */
function newFunctions(files: readonly FileChange[]): Located[] {
  const added = changedFunctions(files).filter(({ old }) => !old);
  return [...Map.groupBy(added, ({ path }) => path)].flatMap(([path, own]) => inWholeFile(files, path, own));
}

const textNow = (files: readonly FileChange[], path: string): string =>
  files.find((file) => file.path === path)?.after ?? "";

/** A Rust source was compared without its inline tests, which keeps its lines but not its offsets. */
function inWholeFile(files: readonly FileChange[], path: string, changed: ChangedFunction[]): Located[] {
  return functionsIn(path, textNow(files, path))
    .filter(({ name, line }) => changed.some(({ now }) => now.name === name && now.line === line))
    .map((source) => ({ path, source }));
}

export const trialsOf = (files: readonly FileChange[], run: TrialRunner): OwnTrials =>
  new OwnTrials(files, newFunctions(files), run);

/** A box's new tests may empty the database that its new settings name, so they must never run with the old ones. */
const NAMES_SERVERS = /(?:^|\/)(?:\.env[^/]*|[^/]*\.env|database\.ya?ml)$/;

const codeToTakeBack = (files: readonly FileChange[]): FileChange[] =>
  codeChanges(files).filter(({ path }) => !NAMES_SERVERS.test(path));

/** Manifests and lock files stay, so the tests have the same dependencies in every trial. */
function withoutCode(files: readonly FileChange[]): Trial {
  const paths = new Set(codeToTakeBack(files).map(({ path }) => path));
  const code = files.filter(({ path }) => paths.has(path));
  // A compiler leaves the old output of a source that is gone, but overwrites that of an empty one.
  // Beside a deleted file an empty one could take that file's place, as a.ts would for a/index.ts.
  const blanks = code.some(({ after }) => after === undefined)
    ? []
    : code.filter(({ path, before }) => before === undefined && /\.[cm]?[jt]sx?$/.test(path));
  const { takeBack, files: halves } = takingBack(code.filter((file) => !blanks.includes(file)), "code");
  const emptied = blanks.map(({ path }) => ({ path, text: /tsx?$/.test(path) ? "export {};\n" : "" }));
  return { what: "its tests without its code", takeBack, files: [...halves, ...emptied] };
}

/** The new functions stay, and the old ones are as they were. Returns undefined where that would lose a name. */
function withOldFunctions(files: readonly FileChange[]): Trial | undefined {
  const changed = changedFunctions(files);
  const holdsAnother = (outer: ChangedFunction): boolean =>
    changed.some((inner) => inner !== outer && inner.path === outer.path && contains(outer.now, inner.now));
  const restorable = changed.filter((one) => one.old && !holdsAnother(one));
  if (restorable.length === 0 || removedFunctions(files).length > 0) return undefined;
  const texts = new Map<string, string>();
  const restored: Located[] = [];
  for (const [path, own] of Map.groupBy(restorable, ({ path }) => path)) {
    const before = codeChanges(files).find((file) => file.path === path)?.before ?? "";
    const replacements = inWholeFile(files, path, own).map(({ source: { start, end } }, at) => (
      { start, end, text: before.slice(own[at].old?.start, own[at].old?.end) }
    ));
    const text = replaceRanges(textNow(files, path), replacements);
    texts.set(path, text);
    const sources = functionsIn(path, text).filter(({ name }) => own.some(({ now }) => now.name === name));
    restored.push(...sources.map((source) => ({ path, source })));
  }
  const marked = marking(restored, (path) => texts.get(path) ?? "", "old");
  return { what: "its tests with only its new functions", files: marked };
}

/** Those that the tests name come first, since they are the likeliest to be missed. */
function worthEmptying(files: readonly FileChange[], ran: Located[]): Located[] {
  const words = new Set(testChanges(files).flatMap(addedLines).join("\n").match(/[\w$]+/g));
  const isNamed = ({ source }: Located): number => Number(words.has(lastName(source)));
  return ran.filter(({ source }) => source.does === "work" && source.entry?.emptyValue !== undefined)
    .filter(({ path, source }) =>
      !ran.some((it) => it.path === path && it.source !== source && contains(source, it.source))
    )
    .sort((a, b) => isNamed(b) - isNamed(a)).slice(0, MOST_EMPTIED);
}

function emptying(files: readonly FileChange[], { path, source: { name, entry } }: Located): Trial {
  const probes = entry ? [{ entry, mark: "emptied", empties: true }] : [];
  return { what: `its tests with ${name} emptied`, files: [{ path, text: textNow(files, path), probes }] };
}

/** `unbuilt` is a failure in which none of the trial's marked functions ran, so it is no test's verdict. */
type Outcome = { is: "fails" | "passes" | "flaky" | "unbuilt"; output: string } | { is: "stopped"; obstacle: Obstacle };

async function outcomeOf(trials: OwnTrials, trial: Trial, times: 1 | 2): Promise<Outcome> {
  const isMarked = trial.files?.some(({ probes }) => probes) ?? false;
  const isVerdict = ({ marks, cannotStart }: TrialResult): boolean => isMarked ? marks.size > 0 : !cannotStart;
  let output = "";
  for (let turn = 1; turn <= times; turn++) {
    const result = await trials.attempt({ ...trial, isMeantToFail: true });
    if (isObstacle(result)) return { is: "stopped", obstacle: result };
    if (result.passed) return turn === 1 ? { is: "passes", output: result.output } : { is: "flaky", output };
    output = result.output;
    if (!isVerdict(result)) return { is: "unbuilt", output };
  }
  return { is: "fails", output };
}

function obstacleOf(outcome: Outcome, condition: string): Obstacle {
  if (outcome.is === "stopped") return outcome.obstacle;
  const reasons = {
    passes: `its tests pass ${condition}`,
    flaky: `its tests are flaky: ${condition} they failed, and then passed`,
    unbuilt: `its tests cannot start ${condition}`,
  };
  return { reason: outcome.is === "fails" ? "" : reasons[outcome.is], output: outcome.output };
}

const namesOf = (functions: Located[]): string => listSome(functions.map(({ source }) => source.name));

/** A missing name fails any test that uses it, so these trials keep the new names. */
async function proveWithNewNames(
  files: readonly FileChange[],
  ran: Located[],
  trials: OwnTrials,
): Promise<string | Obstacle> {
  const failures: { outcome: Outcome; emptied: Located }[] = [];
  for (const emptied of worthEmptying(files, ran)) {
    const outcome = await outcomeOf(trials, emptying(files, emptied), 2);
    if (outcome.is === "fails") return `its tests fail without its code, and with ${emptied.source.name} emptied`;
    failures.push({ outcome, emptied });
  }
  const oldFunctions = withOldFunctions(files);
  if (oldFunctions && (await outcomeOf(trials, oldFunctions, 2)).is === "fails") {
    return "its tests fail with only its new functions, and pass with all its code";
  }
  const unnoticed = failures.filter(({ outcome }) => outcome.is === "passes");
  const [told] = [...unnoticed, ...failures];
  const names = namesOf(unnoticed.length > 0 ? unnoticed.map(({ emptied }) => emptied) : told ? [told.emptied] : ran);
  if (told) return obstacleOf(told.outcome, `with ${names} emptied`);
  if (ran.length > 0) return { reason: `its tests ran only ${names} of its new functions, with nothing to empty` };
  return { reason: `its tests were not seen to run any of its new functions: ${namesOf(newFunctions(files))}` };
}

async function tryToProve(files: readonly FileChange[], trials: OwnTrials): Promise<string | Obstacle> {
  const green = await trials.green();
  if (isObstacle(green)) return green;
  const addsFunction = newFunctions(files).length > 0;
  // The tests inside a new Rust source go when its code does, so they cannot pass without it.
  const holdsItsTests = addsFunction &&
    testChanges(files.filter((file) => hasInlineTests(file) && file.before === undefined)).length > 0;
  if (!holdsItsTests) {
    const outcome = await outcomeOf(trials, withoutCode(files), addsFunction ? 1 : 2);
    const isFirstStep = addsFunction && outcome.is === "unbuilt";
    if (outcome.is !== "fails" && !isFirstStep) return obstacleOf(outcome, "without its code");
  }
  if (addsFunction) return await proveWithNewNames(files, green.ran, trials);
  const unread = codeChanges(files).find(({ path }) => isSourceFile(path) && !languageOf(path));
  if (!unread) return FAIL_WITHOUT;
  return `${FAIL_WITHOUT}; ralph cannot empty a function in ${
    posix.extname(unread.path)
  } files, so a missing name may be all that they show`;
}

async function whyNotTried({ files, conflicts }: CandidateChange, run: TrialRunner): Promise<string | undefined> {
  const tests = testChanges(files);
  if (tests.length === 0) return NO_NEW_TEST;
  if (codeToTakeBack(files).length === 0) return "it changed no code";
  if (tests.every(({ after }) => after === undefined)) return "it only removed tests";
  const reason = await whyNoTrial(run);
  if (reason) return reason;
  if (conflicts.length > 0) return `other work in ${listSome(conflicts)} cannot be told from its own`;
  return (await run.check())?.flaky ? "the check is flaky: it failed with this work, and then passed" : undefined;
}

export async function proveByTests(change: CandidateChange, trials: OwnTrials, run: TrialRunner): Promise<Grounds> {
  const notTried = await whyNotTried(change, run);
  if (notTried) return { notProved: notTried };
  const found = await tryToProve(change.files, trials);
  if (typeof found === "string") return { proved: found };
  return found.output ? { notProved: found.reason, trialOutput: found.output } : { notProved: found.reason };
}
