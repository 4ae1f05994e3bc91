// The judge's rules, with a runner that starts no process.
import assert from "node:assert/strict";
import type { FileChange } from "../../../lib/core/checks/file_change.ts";
import { withCheck } from "../../../lib/core/judge/broken_check.ts";
import type { Candidate, CandidateBox, Review, Runner } from "../../../lib/core/judge/candidate.ts";
import { judge } from "../../../lib/core/judge/judge.ts";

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
const CODE = { path: "sum.js", after: "export const sum = (a, b) => a + b;\n" };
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
  withoutSome?: boolean | string;
  withAll?: boolean;
  review?: Review;
  whyNoTrials?: string;
  isFlaky?: boolean;
}

function frozen<Value>(value: Value): Value {
  if (value instanceof Object) Object.values(Object.freeze(value)).forEach(frozen);
  return value;
}

async function verdictOn(facts: Partial<Candidate>, world: World = {}) {
  const { check = true, ownCheck = true, withoutSome = false, withAll = true, review, whyNoTrials } = world;
  const ran: string[] = [];
  const note = <Result>(what: string, result: Result) => {
    if (!ran.includes(what)) ran.push(what);
    return Promise.resolve(result);
  };
  const runner: Runner = {
    check: () => check === "not run" ? Promise.resolve(undefined) : note("check", resultOf(check)),
    ownCheck: (command) => note(command, resultOf(ownCheck, { command })),
    trial(paths) {
      const outcome = paths.length > 0 ? withoutSome : withAll;
      return note(`without ${paths.join() || "nothing"}`, typeof outcome === "string" ? outcome : resultOf(outcome));
    },
    whyNoTrials,
    isFlaky: () => world.isFlaky === true,
    review: review && (() => note("review", review)),
  };
  const plain = { prefix: "", needsReason: true, wasGreen: true, weaknesses: [], disputedTests: [] };
  const candidate = frozen(structuredClone({ boxes: [ticked("a")], ...changing(CODE), ...plain, ...facts }));
  return { verdict: await judge(candidate, runner), ran };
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
const LOSS = { text: "old.test.js was deleted.", lostFile: "old.test.js" };

const GROUNDS: [string, Partial<Candidate>, World, object][] = [
  ["red, then green", TESTED, {}, { checked: true, proved: BY_TESTS }],
  ["the copy alone can prove", TESTED, { check: "not run" }, { proved: BY_TESTS }],
  ["no test", {}, {}, notProved(NO_TEST)],
  ["tests that need no code", TESTED, { withoutSome: true }, notProved("its tests pass without its code")],
  ["a copy that fails anyhow", TESTED, { withAll: false }, notProved("the check fails in a copy of the project")],
  ["a trial with no result", TESTED, { withoutSome: "there is no room" }, notProved("there is no room")],
  ["a flaky check", TESTED, { isFlaky: true }, notProved("the check is flaky")],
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
    assert.deepEqual(verdict.is === "stands" && verdict.grounds.get("a"), expected);
  });
}

const RUNS: [string, Partial<Candidate>, World, string[]][] = [
  ["a tick with no change costs nothing", changing(), { review: REJECTED }, []],
  ["a failing own check spares the rest", OWN, { ownCheck: false, review: REJECTED }, ["own"]],
  ["a held tick is neither tried nor reviewed", TESTED, { check: false, review: REJECTED }, ["check"]],
  ["a proof takes two trials", TESTED, {}, ["check", "without sum.js", "without nothing"]],
  ["an own check's proof takes none", { ...TESTED, ...OWN }, {}, ["own", "check"]],
];

for (const [name, facts, world, expected] of RUNS) {
  Deno.test(`runs: ${name}`, async () => assert.deepEqual((await verdictOn(facts, world)).ran, expected));
}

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
