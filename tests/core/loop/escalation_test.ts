import assert from "node:assert/strict";
import { freshCounters } from "../../../lib/core/loop/counters.ts";
import { decide } from "../../../lib/core/loop/decide.ts";
import type { Outcome, Tenure } from "../../../lib/core/loop/outcome.ts";
import type { Policy } from "../../../lib/core/loop/policy.ts";
import type { Box } from "../../../lib/core/tasks/box.ts";
import { POLICY, WORKING } from "../../support/outcomes.ts";

type Facts = Partial<Omit<Outcome, "tenure">> & { tenure?: Partial<Tenure> };

const box: Box = { key: "a", line: 1, depth: 0, status: "pending", description: "Build a" };
const TENURE = { box, hasFailedTick: false, failedTicks: 0, iterationsWithoutTick: 1, hasNextAgent: true };

const idle = { progress: false };
const gutter = { markers: { gutter: true } };
const claim = { markers: { claim: true } };
const job = { focus: undefined };
const alone = { tenure: { hasNextAgent: false } };

/** What becomes of the box after each iteration. */
function play(outcomes: Facts[], policy: Partial<Policy> = {}) {
  let counters = freshCounters();
  return outcomes.map((facts) => {
    const outcome = { ...WORKING, focus: box, hasFallback: true, ...facts, tenure: { ...TENURE, ...facts.tenure } };
    const [next, decision] = decide(counters, outcome, { ...POLICY, ...policy });
    counters = next;
    return decision.effects.filter((effect) => effect !== "commit" && effect !== "push").join("+") || decision.next;
  }).join(" ");
}

const CASES: [string, Facts[], string, Partial<Policy>?][] = [
  ["no progress", [idle, idle, idle], "continue continue escalate"],
  ["the next agent starts with nothing against it", [idle, idle, idle, idle], "continue continue escalate continue"],
  ["the gutter", [gutter], "escalate"],
  ["empty claims", [claim, claim], "continue escalate"],
  ["one failed tick is not enough", [{ tenure: { failedTicks: 1 } }], "continue"],
  ["two are", [{ tenure: { failedTicks: 2 } }], "escalate"],
  ["a long turn", [{ tenure: { iterationsWithoutTick: 8 } }], "escalate"],
  [
    "a long turn still lets the other boxes go first",
    [{
      tenure: { iterationsWithoutTick: 8 },
      turn: { iterationsWithoutTick: 8, isPostponed: false, hasOtherReady: true },
    }],
    "postpone+escalate",
  ],
  ["a job that is out of attempts", [job, job], "continue escalate", { attempts: 2 }],
  ["BLOCKED parks at once", [{ markers: { blocked: "no key" }, tenure: { failedTicks: 2 } }], "park"],
  ["the last agent parks", [{ ...gutter, ...alone }], "park"],
  ["the last agent may fail a third tick", [{ tenure: { hasNextAgent: false, failedTicks: 2 } }], "continue"],
  ["a stuck job costs no other job its agent", [{ ...gutter, ...alone, ...job }], "stop"],
  ["the last iteration has no one to hand to", [gutter], "park", { maxIterations: 1 }],
  ["a usage limit says nothing of the box", [{
    failure: { kind: "usage_limit", message: "" },
    tenure: { failedTicks: 2 },
  }], "retry"],
];

for (const [name, outcomes, expected, policy] of CASES) {
  Deno.test(`escalation: ${name}`, () => assert.equal(play(outcomes, policy), expected));
}
