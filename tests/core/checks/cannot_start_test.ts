import assert from "node:assert/strict";
import { whyCannotStart } from "../../../lib/core/checks/cannot_start.ts";

const CASES: [number, string, boolean][] = [
  [127, "bash: line 1: jest: command not found", true],
  [127, "> test\n> jest\n\nsh: 1: jest: not found", true],
  [2, "sh: 0: cannot open test.sh: No such file", true],
  [1, 'npm error Missing script: "test"', true],
  [2, "make: *** No rule to make target 'test'.  Stop.", true],
  [1, "/usr/bin/python3: No module named pytest", true],
  [101, "error: could not find `Cargo.toml` in `/a` or any parent directory", true],
  [1, "Error: Cannot find module '/a/test.js'\n  code: 'MODULE_NOT_FOUND',\n  requireStack: []", true],
  [1, "Error: Cannot find module '../sum'\n  requireStack: [ '/a/test.js' ]", false],
  [1, "ModuleNotFoundError: No module named 'sum'", false],
  [2, "make: *** No rule to make target 'sum.c', needed by 'test'.  Stop.", false],
  [1, "sh: 1: sum: not found\nFAIL sum", false],
  [0, "sh: 1: lint: not found", false],
];

for (const [code, output, expected] of CASES) {
  Deno.test(`${expected ? "cannot start" : "starts"}: ${output.split("\n").at(-1)}`, () => {
    assert.equal(whyCannotStart(code, output) !== undefined, expected);
  });
}
