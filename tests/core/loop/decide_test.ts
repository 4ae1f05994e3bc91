import assert from "node:assert/strict";
import fc from "fast-check";
import { backoff } from "../../../lib/core/loop/backoff.ts";
import { CLOSED_CIRCUIT } from "../../../lib/core/loop/circuit.ts";
import { freshCounters } from "../../../lib/core/loop/counters.ts";
import { decide, decideAtStart } from "../../../lib/core/loop/decide.ts";
import type { Outcome } from "../../../lib/core/loop/outcome.ts";
import type { Policy } from "../../../lib/core/loop/policy.ts";
import { stop } from "../../../lib/core/loop/stop.ts";
import { POLICY, WORKING } from "../../support/outcomes.ts";

type Facts = Partial<Outcome>;

const check = (passed: boolean, output = ""): Facts => ({
  hasCheck: true,
  check: { command: "test", passed, exitCode: passed ? 0 : 1, output, ms: 1 },
  findings: passed ? [] : [{ source: "check", blocks: true, text: "`test` fails" }],
});
const failing = (kind: string, message = "oops") => ({ failure: { kind, message }, progress: false }) as Facts;
const found = (source: string, more = {}) => ({ source, blocks: true, text: "it is wrong", item: "A box", ...more });
const ticked = { boxes: { done: 2, open: 0, total: 2 } };
const noBoxes = { boxes: { done: 0, open: 0, total: 0 } };
const claim = { markers: { claim: true } };
const idle = { progress: false };
const gutter = { gutter: "going round" };

/** What each of a series of outcomes leads to: the stop's reason, or else the next move. */
function play(outcomes: Facts[], policy: Partial<Policy> = {}) {
  let counters = freshCounters(CLOSED_CIRCUIT);
  return outcomes.map((facts) => {
    const [next, decision] = decide(counters, { ...WORKING, ...facts }, { ...POLICY, ...policy });
    counters = next;
    return decision.next === "stop" ? decision.stop.reason : decision.next;
  });
}

const CASES: [string, Facts[], string, Partial<Policy>?][] = [
  ["no open box needs no claim", [ticked], "plan_complete"],
  ["a failing check goes on", [{ ...ticked, ...check(false) }], "continue"],
  ["done outranks a limit", [{ ...ticked, ...failing("usage_limit") }], "plan_complete"],
  ["done outranks budget, gutter and cap", [{ ...ticked, ...gutter, overBudget: stop("budget") }], "plan_complete", {
    once: true,
  }],
  ["any finding that blocks holds done back", [{ ...noBoxes, ...claim, findings: [found("new")] }], "continue"],
  ["one that does not block does not", [{ ...ticked, findings: [found("new", { blocks: false })] }], "plan_complete"],
  ["no boxes need a claim", [noBoxes, { ...noBoxes, ...claim }], "continue project_complete"],
  [
    "a tick between claims forgives them",
    [claim, { ...claim, ticked: 1 }, claim, claim],
    "continue continue continue completion_signals",
  ],
  ["a retry is no iteration", [failing("transient"), {}], "retry max_iterations", { maxIterations: 1 }],
  ["retries do not feed the breaker", Array(4).fill(failing("transient")), "retry retry retry retry"],
  ["retries end", [failing("transient"), { ...failing("transient"), now: 1000 }], "retry api_unavailable"],
  [
    "a success restarts their clock",
    [failing("transient"), {}, { ...failing("transient"), now: 1000 }],
    "retry continue retry",
  ],
  [
    "a fallback takes over when they end, with a clock of its own",
    [
      { ...failing("transient"), hasFallback: true },
      ...[1000, 1001, 2001].map((now) => ({ ...failing("transient"), now, hasFallback: now === 1000 })),
    ],
    "retry retry retry api_unavailable",
  ],
  ["a usage limit asks", [failing("usage_limit")], "ask"],
  ["a fallback spares the question", [{ ...failing("usage_limit"), hasFallback: true }], "retry"],
  ["a gutter with commits is forgiven", Array(3).fill({ ...gutter, committed: true }), "continue continue continue"],
  ["a second gutter with only edits is not", [gutter, gutter], "continue gutter"],
  [
    "a falling count of failures is progress",
    [9, 8, 7, 6, 5].map((n) => ({ ...ticked, ...check(false, `${n} failed`) })),
    "continue ".repeat(5).trim(),
  ],
  [
    "the same failing check five times is stuck",
    Array(5).fill(check(false, "same")),
    "continue ".repeat(4) + "stagnation_detected",
  ],
  ["a crash is no fall in output", [{}, { ...failing("other"), outputBytes: 0 }], "continue continue", {
    outputDeclineThreshold: 70,
  }],
  ["a rotation is no attempt", [{ contextFull: true }, idle, {}], "continue continue max_iterations", { attempts: 2 }],
  [
    "a drop on the last iteration is named",
    [{ findings: [found("dropped")] }],
    "criteria_dropped",
    { maxIterations: 1 },
  ],
  ["a continuous run goes on with nothing open", [ticked], "continue", { continuous: true }],
  ["generating stops for review", [{ step: "generate" }], "review"],
  ["so does generating that is rotated", [{ step: "generate", ending: "rotated" }], "review"],
  ["and generating that fails after a box", [{ step: "generate", ...failing("transient"), progress: true }], "review"],
  ["generating that fails before one is retried", [{ step: "generate", ...failing("transient") }], "retry"],
  ["a claim does not outrank BLOCKED", [{ ...noBoxes, markers: { claim: true, blocked: "why" } }], "needs_person"],
  ["a script's stuck agent has not finished", [{ ...noBoxes, markers: { gutter: true } }], "gutter", {
    claimsToFinish: 0,
  }],
  ["ticked boxes do outrank BLOCKED", [{ ...ticked, ticked: 1, markers: { blocked: "why" } }], "plan_complete"],
  ["generating nothing fails", [{ step: "generate", ...ticked }], "no_tasks", { continuous: true }],
  ["a script's failed work is not done", [{ ...ticked, ...failing("other") }], "continue", { checkFirst: false }],
];

for (const [name, outcomes, expected, policy] of CASES) {
  Deno.test(`decide: ${name}`, () => assert.equal(play(outcomes, policy).join(" "), expected));
}

const EFFECTS: [string, Facts, string][] = [
  ["an iteration is committed, then pushed", {}, "commit push"],
  ["a retry that changed nothing is not pushed", failing("transient"), "commit"],
  ["a stuck agent is replaced last", { ...gutter, ...idle, hasFallback: true }, "commit push switchAgent"],
];

for (const [name, facts, expected] of EFFECTS) {
  Deno.test(`effects: ${name}`, () => {
    assert.equal(decide(freshCounters(), { ...WORKING, ...facts }, POLICY)[1].effects.join(" "), expected);
  });
}

Deno.test("the wait doubles up to its limit, plus at most a quarter", () => {
  assert.deepEqual([1, 2, 3, 4, 5, 5000].map((failures) => backoff(failures, 0, POLICY) / 1000), [
    15,
    30,
    60,
    120,
    120,
    120,
  ]);
  assert.equal(backoff(1, 1, POLICY), 18_750);
});

const maybe = <Value>(value: fc.Arbitrary<Value>) => fc.option(value, { nil: undefined, freq: 2 });
const flag = fc.boolean();

const anyOutcome = fc.record({
  step: fc.constantFrom("work", "work", "generate"),
  ending: fc.constantFrom("exited", "lingered", "rotated", "timeout", "idle", "budget"),
  failure: maybe(
    fc.record({
      kind: fc.constantFrom("transient", "usage_limit", "fatal", "overflow", "other"),
      message: fc.string(),
    }),
  ),
  markers: fc.record({ claim: flag, testOnly: flag, gutter: flag }, { requiredKeys: [] }),
  boxes: fc.tuple(fc.nat(1), fc.nat(1)).map(([done, open]) => ({ done, open, total: done + open })),
  findings: fc.array(
    fc.record({ source: fc.constantFrom("dropped", "weakened", "new"), blocks: flag, chanceUsed: flag })
      .map(({ source, ...more }) => found(source, more)),
    { maxLength: 2 },
  ),
  hasCheck: flag,
  passed: maybe(flag),
  ticked: fc.nat(1),
  progress: flag,
}).map(({ passed, ...facts }) => ({
  ...WORKING,
  ...facts,
  ...facts.hasCheck && passed !== undefined && { check: check(passed).check },
}));

const anyPolicy = fc.record({
  checkFirst: flag,
  continuous: flag,
  once: flag,
  strict: flag,
  claimsToFinish: fc.nat(2),
  maxTestLoops: fc.nat(2),
  maxIterations: fc.nat(3),
}).map((traits) => ({ ...POLICY, ...traits }));

Deno.test("decide never says done with an open box or a finding that blocks, or without a passing check", () => {
  let successes = 0;
  const holds = fc.property(fc.array(anyOutcome, { maxLength: 6 }), anyPolicy, (outcomes, policy) => {
    let counters = freshCounters(CLOSED_CIRCUIT);
    for (const outcome of outcomes) {
      const [next, decision] = decide(counters, outcome, policy);
      counters = next;
      const ends = [decision.next === "stop" && decision.stop, decideAtStart(outcome, freshCounters(), policy)];
      if (!ends.some((end) => end && end.status === "completed")) continue;
      successes++;
      assert.equal(outcome.boxes.open, 0);
      assert.ok(!outcome.hasCheck || outcome.check?.passed);
      assert.ok(outcome.findings.every(({ blocks }) => !blocks));
    }
  });
  fc.assert(holds, { seed: 5, numRuns: 1500 });
  assert.ok(successes > 50, "the property was hardly put to the test");
});
