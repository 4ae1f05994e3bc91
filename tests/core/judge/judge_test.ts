// The judge's rules, with a runner that starts no process.
import assert from "node:assert/strict";
import "../../support/parser.ts";
import type { FileChange } from "../../../lib/core/checks/file_change.ts";
import { withCheck } from "../../../lib/core/judge/broken_check.ts";
import type { Candidate, CandidateBox, Review, Runner, Trial } from "../../../lib/core/judge/candidate.ts";
import { judge } from "../../../lib/core/judge/judge.ts";
import { REFUSES_MARKS } from "../../../lib/core/judge/trials.ts";

const box = (key: string, status = "completed") => ({ key, line: 1, depth: 0, status, description: `Build ${key}` });
const ticked = (key: string, more: Partial<CandidateBox> = {}) => ({
  box: box(key),
  parts: [],
  ownCheckFailedBefore: false,
  hasOtherWork: false,
  ...more,
});
const part = (key: string, status = "completed", wasUnchanged = false) => ({ box: box(key, status), wasUnchanged });

const OLD_TEST = 'test("adds", () => assert.equal(sum(1, 2), 3));\n';
const SUM = "export const sum = (a, b) => a + b;\n";
const CODE = { path: "sum.js", before: SUM.replace("+", "-"), after: SUM };
const NEW_CODE = { path: "sum.js", after: SUM };
const NEW_TEST = { path: "sum.test.js", after: OLD_TEST };
const EDITED_TEST = { path: "sum.test.js", before: OLD_TEST, after: OLD_TEST.replace("3", "4") };
const DELETED_TEST = { path: "old.test.js", before: OLD_TEST };
const changing = (...files: FileChange[]) => ({ change: { files, conflicts: [] } });

const resultOf = (passed: boolean, more = {}) => ({
  command: "test",
  passed,
  exitCode: passed ? 0 : 1,
  output: "",
  ms: 1,
  ...more,
});

/** What each thing that the judge may run comes to. A string is a trial that gave no result. */
interface World {
  check?: boolean | "not run";
  ownCheck?: boolean;
  /** A list has the results of one trial after another. */
  withoutSome?: boolean | string | boolean[];
  emptied?: boolean | "unbuilt" | "hangs";
  runsNewCode?: boolean;
  /** The tests fail once the others are gone, or with the lines that leave marks. */
  needsOtherTests?: boolean;
  refusesMarks?: boolean;
  ms?: number;
  withAll?: boolean;
  review?: Review;
  whyNoTrials?: string;
  isFlaky?: boolean;
}

function frozen<Value>(value: Value): Value {
  if (value instanceof Object) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

function trialResult({ takeBack = [], files = [] }: Trial, world: World) {
  const { withoutSome = false, withAll = true, emptied = false, runsNewCode = true, ms = 1 } = world;
  const probes = files.flatMap((file) => file.probes ?? []);
  const marks = new Set(runsNewCode ? probes.map(({ mark }) => mark) : []);
  if (probes.some(({ empties }) => empties)) {
    if (emptied === "hangs") return resultOf(false, { marks, exitCode: null, timedOut: true });
    return resultOf(emptied === true, { marks: emptied === "unbuilt" ? new Set() : marks, ms });
  }
  if (takeBack.length > 0 || files.some(({ text, probes }) => text !== undefined && !probes)) {
    const outcome = Array.isArray(withoutSome) ? withoutSome.shift() : withoutSome;
    return typeof outcome === "string" ? outcome : resultOf(outcome, { marks, ms });
  }
  const isRefused = (world.needsOtherTests && files.some(({ text }) => !text)) ||
    (world.refusesMarks && marks.size > 0);
  return resultOf(withAll && !isRefused, { marks, ms });
}

async function verdictOn(facts: Partial<Candidate>, world: World = {}) {
  const { check = true, ownCheck = true, review, whyNoTrials } = world;
  const ran: string[] = [];
  const trials: Trial[] = [];
  const note = <Result>(what: string, result: Result) => {
    if (!ran.includes(what)) ran.push(what);
    return Promise.resolve(result);
  };
  const runner: Runner = {
    check: () =>
      check === "not run"
        ? Promise.resolve(undefined)
        : note("check", resultOf(check, { flaky: world.isFlaky, ms: world.ms ?? 1 })),
    ownCheck: (command) => note(command, resultOf(ownCheck, { command })),
    trial(trial) {
      ran.push(trial.what);
      trials.push(trial);
      return Promise.resolve(trialResult(trial, world));
    },
    paths: () => Promise.resolve(["other.test.js"]),
    read: () => undefined,
    whyNoTrials,
    review: review && (() => note("review", review)),
  };
  const plain = {
    prefix: "",
    needsReason: true,
    wasGreen: true,
    weaknesses: [],
    disputedTests: [],
    mayChangeTests: false,
  };
  const candidate = frozen(structuredClone({ boxes: [ticked("a")], ...changing(CODE), ...plain, ...facts }));
  return { verdict: await judge(candidate, runner), ran, trials };
}

const REJECTED = { approved: false, reason: "it is a stub" };
const OWN = { boxes: [ticked("a", { ownCheck: "own", ownCheckFailedBefore: true })] };
const TESTED = changing(CODE, NEW_TEST);

/** The verdict, with the keys of the boxes that it refuses. */
const VERDICTS: [string, Partial<Candidate>, World, string][] = [
  ["a change on a green check stands", {}, {}, "stands"],
  ["no change is reopened", changing(), {}, "reopen a"],
  ["no change stands on a reason", { ...changing(), already: "it is in v2" }, {}, "stands"],
  ["no change stands where no reason was asked for", { ...changing(), needsReason: false }, {}, "stands"],
  ["no change stands on its own check", { ...changing(), ...OWN }, {}, "stands"],
  ["no change stands on other work", { ...changing(), boxes: [ticked("a", { hasOtherWork: true })] }, {}, "stands"],
  ["a parent stands on its parts", { ...changing(), boxes: [ticked("a", { parts: [part("b")] })] }, {}, "stands"],
  [
    "a parent does not stand on an open part",
    { ...changing(), boxes: [ticked("a", { parts: [part("b"), part("c", "pending")] })] },
    {},
    "reopen a",
  ],
  [
    "a parent falls with its part",
    { ...changing(), boxes: [ticked("a", { parts: [part("b")] }), ticked("b")] },
    {},
    "reopen a b",
  ],
  ["without git, no change can be missed", { change: undefined }, {}, "stands"],
  [
    "a failing own check reopens that box alone",
    { boxes: [ticked("a"), ticked("b", { ownCheck: "own" })] },
    { ownCheck: false },
    "reopen b",
  ],
  ["green to red holds every tick", { boxes: [ticked("a"), ticked("b")] }, { check: false }, "hold a b"],
  ["red to red holds none", { wasGreen: false }, { check: false }, "stands"],
  ["tests alone may turn it red", changing(NEW_TEST), { check: false }, "stands"],
  ["tests with code may not", TESTED, { check: false }, "hold a"],
  ["a reason does not excuse a red check", { ...changing(), already: "done" }, { check: false }, "hold a"],
  ["a check that is not run holds none", {}, { check: "not run" }, "stands"],
  ["work for no box is not held", { boxes: [] }, { check: false }, "stands"],
  ["a rejection reopens", {}, { review: REJECTED }, "reopen a"],
  ["a review with no verdict lets it stand", {}, { review: "none" }, "stands"],
  ["a review that must wait decides nothing", {}, { review: "later" }, "undecided"],
];

for (const [name, facts, world, expected] of VERDICTS) {
  Deno.test(`judge: ${name}`, async () => {
    const { verdict } = await verdictOn(facts, world);
    const refused = "boxes" in verdict ? verdict.boxes.map(({ key }) => key) : [];
    assert.equal([verdict.is, ...refused].join(" "), expected);
  });
}

const BY_TESTS = "its tests fail without its code, and pass with it";
const NO_TEST = "it changed no test file";
const notProved = (why: string) => ({ checked: true, notProved: why });
const ADDED = changing(NEW_CODE, NEW_TEST);
const LOSS = { text: "old.test.js was deleted.", lostFile: "old.test.js" };

const GROUNDS: [string, Partial<Candidate>, World, object][] = [
  ["red, then green", TESTED, {}, { checked: true, proved: BY_TESTS }],
  ["the copy alone can prove", TESTED, { check: "not run" }, { proved: BY_TESTS }],
  ["no test", {}, {}, notProved(NO_TEST)],
  ["tests that need no code", TESTED, { withoutSome: true }, notProved("its tests pass without its code")],
  ["a copy that fails anyhow", TESTED, { withAll: false }, notProved("the check fails in a copy of the project")],
  ["a trial with no result", TESTED, { withoutSome: "there is no room" }, notProved("there is no room")],
  [
    "a flaky check",
    TESTED,
    { isFlaky: true },
    notProved("the check is flaky: it failed with this work, and then passed"),
  ],
  [
    "a failure that does not come twice",
    TESTED,
    { withoutSome: [false, true] },
    notProved("its tests are flaky: without its code they failed, and then passed"),
  ],
  ["tests that need the other tests", TESTED, { needsOtherTests: true }, { checked: true, proved: BY_TESTS }],
  ["a new function that the tests miss when it is emptied", ADDED, {}, {
    checked: true,
    proved: "its tests fail without its code, and with sum emptied",
  }],
  ["a new function that may as well be empty", ADDED, { emptied: true }, notProved("its tests pass with sum emptied")],
  [
    "a new function that is only imported",
    ADDED,
    { runsNewCode: false },
    notProved("its tests were not seen to run any of its new functions: sum"),
  ],
  [
    "an emptied function that does not build",
    ADDED,
    { emptied: "unbuilt" },
    notProved("its tests cannot start with sum emptied"),
  ],
  [
    "a trial that hangs",
    ADDED,
    { emptied: "hangs" },
    notProved("the trial of its tests with sum emptied did not finish in time"),
  ],
  ["a check that refuses the marks", ADDED, { refusesMarks: true }, notProved(REFUSES_MARKS)],
  [
    "trials that outlast four checks",
    ADDED,
    { needsOtherTests: true, ms: 60_000 },
    notProved("its trials have used up their time"),
  ],
  ["a language that ralph cannot parse", changing({ path: "sum.c", after: "int sum();" }, NEW_TEST), {}, {
    checked: true,
    proved: `${BY_TESTS}; ralph cannot empty a function in .c files, so a missing name may be all that they show`,
  }],
  [
    "old tests that the box may change",
    { ...changing(EDITED_TEST), mayChangeTests: true },
    {},
    notProved("it changed no code"),
  ],
  ["a red check", { ...TESTED, wasGreen: false }, { check: false }, { notProved: "the check fails" }],
  ["no check", TESTED, { check: "not run", whyNoTrials: "there is no check" }, { notProved: "there is no check" }],
  [
    "mixed work",
    { change: { files: [CODE, NEW_TEST], conflicts: ["sum.js"] } },
    {},
    notProved("other work in sum.js cannot be told from its own"),
  ],
  ["an own check that turned green", OWN, {}, { checked: true, proved: "`own` failed before, and passes now" }],
  ["an own check that always passed", { boxes: [ticked("a", { ownCheck: "own" })] }, {}, notProved(NO_TEST)],
  [
    "weakening outranks any proof",
    { ...OWN, weaknesses: [{ text: "a skip" }] },
    {},
    notProved("it weakened the tests"),
  ],
  ["a reason", { ...changing(), already: "it is in v2" }, {}, { checked: true, unchanged: "it is in v2" }],
  [
    "parts that needed no change",
    { ...changing(), boxes: [ticked("a", { parts: [part("b", "completed", true)] })] },
    {},
    { checked: true, unchanged: "its parts needed none" },
  ],
  ["an approval", {}, { review: { approved: true, reason: "" } }, { ...notProved(NO_TEST), approved: true }],
  ["no verdict", {}, { review: "none" }, {
    ...notProved(NO_TEST),
    approved: false,
    remarks: ["its review gave no verdict"],
  }],
  ["tests that only moved", { ...changing(DELETED_TEST, NEW_TEST), weaknesses: [LOSS] }, { withoutSome: true }, {
    ...notProved("it changed no code"),
    moved: ["old.test.js"],
    remarks: ["it moved or merged the tests of old.test.js"],
  }],
  ["old tests that were changed with the code", changing(CODE, EDITED_TEST), {}, {
    checked: true,
    proved: BY_TESTS,
    remarks: ["existing tests were changed to fit: sum.test.js"],
  }],
  ["old tests that were changed alone", changing(EDITED_TEST), {}, notProved("it weakened the tests")],
  [
    "old tests that are put back",
    { ...changing(EDITED_TEST), disputedTests: ["sum.test.js"] },
    {},
    notProved("it changed no code"),
  ],
];

for (const [name, facts, world, expected] of GROUNDS) {
  Deno.test(`grounds: ${name}`, async () => {
    const { verdict } = await verdictOn(facts, world);
    const { kind: _kind, linesChanged: _lines, ...grounds } = verdict.is === "stands" && verdict.grounds.get("a") || {};
    assert.deepEqual(grounds, expected);
  });
}

const GREEN = "its own tests, with its code";
const RED = "its tests without its code";
const EMPTIED = "its tests with sum emptied";

const RUNS: [string, Partial<Candidate>, World, string[]][] = [
  ["a tick with no change costs nothing", changing(), { review: REJECTED }, []],
  ["a failing own check spares the rest", OWN, { ownCheck: false, review: REJECTED }, ["own"]],
  ["a held tick is neither tried nor reviewed", TESTED, { check: false, review: REJECTED }, ["check"]],
  ["a proof fails twice", TESTED, {}, ["check", GREEN, RED, RED]],
  ["a new function is emptied twice", ADDED, {}, ["check", GREEN, RED, EMPTIED, EMPTIED]],
  ["all the tests stand in for the box's own", TESTED, { needsOtherTests: true }, [
    "check",
    GREEN,
    "all the tests, with its code",
    RED,
    RED,
  ]],
  ["an own check's proof takes no trial", { ...TESTED, ...OWN }, {}, ["own", "check"]],
];

for (const [name, facts, world, expected] of RUNS) {
  Deno.test(`runs: ${name}`, async () => assert.deepEqual((await verdictOn(facts, world)).ran, expected));
}

Deno.test("a trial gets three times the green one's time", async () => {
  const { trials } = await verdictOn(TESTED, { ms: 5000 });
  assert.equal(trials[1].timeLimit, 15_000);
});

Deno.test("a lock file stays with its manifest", async () => {
  const manifests = ["package.json", "package-lock.json", "Cargo.toml", "Cargo.lock", "go.mod", "go.sum"];
  const { trials } = await verdictOn(changing(CODE, NEW_TEST, ...manifests.map((path) => ({ path, after: "new" }))));
  assert.deepEqual(trials[1].takeBack, ["sum.js"]);
});

Deno.test("old tests that fail are told of, also when the review rejects the work", async () => {
  const { verdict } = await verdictOn(changing(EDITED_TEST), { review: REJECTED });
  assert.deepEqual(verdict.oldTests?.failing?.paths, ["sum.test.js"]);
});

Deno.test("a job's grounds gain what the check of its merge has shown", () => {
  const inCopy = { notProved: "the check fails in a copy of the project" };
  assert.deepEqual(withCheck({}, resultOf(true)), { checked: true });
  assert.deepEqual(withCheck(inCopy, resultOf(false)), { notProved: "the check fails" });
  assert.deepEqual(withCheck(inCopy, undefined), inCopy);
});
