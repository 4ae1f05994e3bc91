import assert from "node:assert/strict";
import { judgeFailure } from "../../../lib/core/loop/failures.ts";
import type { Failure } from "../../../lib/core/stream/agent_event.ts";

const WHEN = [
  { didSomething: false, hasWorked: false },
  { didSomething: false, hasWorked: true },
  { didSomething: true, hasWorked: false },
];

// Its kind on a first launch that did nothing, on a later one that did nothing, and in the middle of work.
const CASES: [string, Omit<Failure, "message">, string][] = [
  ["a bad login", { kind: "fatal", fix: "Log in." }, "fatal transient transient"],
  ["an unknown failure", { kind: "other" }, "other transient other"],
  ["a program that cannot start", { kind: "other", fix: "Install it." }, "fatal transient other"],
  ["a sandbox that cannot start", { kind: "fatal", lasting: true }, "fatal fatal fatal"],
  ["a usage limit", { kind: "usage_limit" }, "usage_limit usage_limit usage_limit"],
];

for (const [name, failure, kinds] of CASES) {
  Deno.test(`${name} is: ${kinds}`, () => {
    assert.equal(
      WHEN.map((when) => judgeFailure({ ...failure, message: "" }, { ...when, brokenOff: 0 }).kind).join(" "),
      kinds,
    );
  });
}
