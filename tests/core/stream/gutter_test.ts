import assert from "node:assert/strict";
import { errorSignature } from "../../../lib/core/checks/error_signature.ts";
import { GutterWatch } from "../../../lib/core/stream/gutter.ts";

for (
  const [one, other, same] of [
    ["failed in 12ms", "failed in 1.5 s", true],
    ["at a.ts:12:5", "at a.ts:14:9", true],
    ["2031-04-02T10:00:01Z boom", "2031-04-02T10:07:41Z boom", true],
    ["open /tmp/tmp.aB3/x", "open /tmp/tmp.Zz9/x", true],
    ["\x1b[31mboom at 0x7ffe", "boom  at 0x1234", true],
    ["/tmp/pytest-of-me/pytest-7/a", "/tmp/pytest-of-me/pytest-8/a", true],
    ["thread 'a' (1787) panicked", "thread 'a' (1802) panicked", true],
    ["9 failed", "3 failed", false],
    ["expected 1, got 2", "expected 1, got 3", false],
    ["at a.ts:1", "at b.ts:1", false],
  ] as const
) {
  Deno.test(`${JSON.stringify(one)} and "${other}" are ${same ? "the same error" : "different errors"}`, () => {
    assert.equal(errorSignature(one) === errorSignature(other), same);
  });
}

Deno.test("a command is in the gutter at its third like failure with no pass between", () => {
  const watch = new GutterWatch();
  const runs = [[1, "a"], [1, "a"], [0, ""], [1, "a"], [1, "b"], [1, "b"], [1, "b"]] as const;
  assert.equal(runs.findIndex(([code, output]) => watch.ran("make", code, output)), 6);
});

Deno.test("a file is in the gutter at its fifth rewrite within ten minutes", () => {
  const watch = new GutterWatch();
  assert.equal([0, 3, 6, 9, 12, 13, 14].findIndex((minute) => watch.rewrote("a.ts", minute * 60_000)), 6);
});

Deno.test("errors are told apart by failures far from their end, in any order", () => {
  const run = (...failures: string[]) =>
    errorSignature(`${failures.join("\n")}\n${"ok - passes\n".repeat(900)}# fail 2`);
  assert.notEqual(run("not ok - login", "not ok - cart"), run("not ok - search", "not ok - cart"));
  assert.equal(run("Error: no order k3x9a in pytest-7"), run("Error: no order 7hq2b in pytest-8"));
  assert.equal(run("not ok - login (3ms)", "not ok - cart"), run("not ok - cart", "not ok - login (9ms)"));
});
