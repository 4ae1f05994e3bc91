import assert from "node:assert/strict";
import { excerpt, failureLines, withoutPassingTests } from "../../../lib/core/checks/failure_lines.ts";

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

const RUNNERS: Record<string, [passing: string, failing: string]> = {
  tap: ["# Subtest: a\nok 1 - a\n  ---\n  duration_ms: 1\n  ...\n", "not ok 2 - b\n  ---\n  error: x\n  ..."],
  jest: ["PASS src/a.test.js\n  ✓ adds (1 ms)\n", "FAIL src/b.test.js\n  ✕ divides\n    ok(half)"],
  go: ["=== RUN   TestA\n--- PASS: TestA (0.00s)\nok  \tpkg/a\t0.1s\n", "--- FAIL: TestB (0.00s)"],
  pytest: ["t/a.py::test_a PASSED   [ 50%]\n", "FAILED t/a.py::test_b - assert 'x' == 'PASSED'"],
  cargo: ["test adds ... ok\n", "test divides ... FAILED"],
};

for (const [runner, [passing, failing]] of Object.entries(RUNNERS)) {
  Deno.test(`of ${runner}'s output, only the passing tests are left out`, () =>
    assert.equal(withoutPassingTests(`${passing}${failing}\n${passing}`), failing));
}

Deno.test("an output of nothing but passing tests stays", () => assert.equal(withoutPassingTests("✓ a"), "✓ a"));
