import assert from "node:assert/strict";
import { excerpt, failureLines } from "../../../lib/core/checks/failure_lines.ts";

for (
  const [line, fails] of [
    ["not ok 1 - features", true],
    ["--- FAIL: TestParse (0.00s)", true],
    ["E   assert 1 == 2", true],
    ["src/a.ts(1,7): error TS2322: wrong type", true],
    ["  ✕ adds up (3 ms)", true],
    ["3 failed, 0 errors", true],
    ["ok 2 - reports an error", false],
    ["  ✓ fails on bad input", false],
    ["test handles_error ... ok", false],
    ["tests/test_error.py::test_one PASSED", false],
    ["12 passed, 0 failed", false],
    ["# fail 0", false],
  ] as const
) {
  Deno.test(`"${line}" tells of ${fails ? "a" : "no"} failure`, () =>
    assert.equal(failureLines(line).length > 0, fails));
}

Deno.test("an excerpt starts at a whole line, where the end has one", () => {
  assert.equal(
    excerpt("Error: first\nsecond line\nthird", 8),
    "third\n[ralph] Further up:\n  Error: first\n[ralph] Its last line: third",
  );
  assert.equal(excerpt("first\nsecond", 6), "second");
  assert.equal(excerpt(`${"x".repeat(900)}\nend`, 804), `${"x".repeat(800)}\nend`);
  assert.equal(excerpt("one endless line", 4), "line");
  assert.equal(excerpt("first\nsecond", 100), "first\nsecond");
});
