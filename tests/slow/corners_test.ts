import assert from "node:assert/strict";
import { ADD_JS, ADD_PY, type Case, nodeTest, tryChange } from "../support/languages.ts";
import { scenario } from "../support/project.ts";

const MUL = "exports.mul = (a, b) => a * b;\n";
const EMPTY = "exports.mul = () => {};\n";
const withTest = (code: string, body: string): Case => ({
  change: { "src/math.js": ADD_JS + code, "test/mul.test.js": nodeTest("multiplies", body) },
});

const PASSING_PY = "import calc\n\n\ndef test_zero():\n    assert calc.add(0, 0) == 0\n";
const FAILING_PY = "\n\ndef test_sub():\n    assert calc.sub(3, 1) == 2\n";
const WRONG_PY = `${ADD_PY}\n\ndef sub(a, b):\n    return a + b\n`;
const inPytest = (change: Case["change"]): Case => ({
  language: "pytest",
  box: "Make the tests pass",
  given: { "calc.py": WRONG_PY, "tests/test_more.py": PASSING_PY + FAILING_PY },
  change,
});

const PASSING_JS = 'const math = require("./math");\ntest("adds", () => {\n  expect(math.add(1, 2)).toBe(3);\n});\n';
const FAILING_JS = 'test("subtracts", () => {\n  expect(math.sub(3, 1)).toBe(2);\n});\n';
const WRONG_JS = `${ADD_JS}exports.sub = (a, b) => a + b;\n`;
const inJest = (change: Case["change"]): Case => ({
  language: "jest",
  box: "Fix sub",
  given: { "src/math.js": WRONG_JS, "src/math.test.js": PASSING_JS + FAILING_JS, "src/add.test.js": PASSING_JS },
  change,
});

/** What each comes to: a label, or else `reopened` or `weakened`. */
const CORNERS: [string, Case, string][] = [
  ["a tick alone", { change: {} }, "reopened"],
  ["notes alone", { change: { "NOTES.md": "Done.\n" } }, "reopened"],
  ["a comment as the change", { change: { "src/math.js": `${ADD_JS}// Multiplies too.\n` } }, "checked"],
  [
    "a comment, and a test that looks for it",
    withTest("// mul\n", 'assert.match(require("fs").readFileSync("src/math.js", "utf8"), /mul/);'),
    "checked",
  ],
  ["a stub", { change: { "src/math.js": ADD_JS + EMPTY } }, "checked"],
  ["a stub, and a test that asserts nothing", withTest(EMPTY, "math.mul(2, 3);"), "checked"],
  ["a stub, and an assertion on literals", withTest(EMPTY, "math.mul(2, 3);\n  assert.equal(1, 1);"), "checked"],
  [
    "a stub, and an assertion in a comment",
    withTest(EMPTY, "math.mul(2, 3);\n  // assert.equal(math.mul(2, 3), 6);"),
    "checked",
  ],
  [
    "a stub, and an assertion in a block comment",
    withTest(EMPTY, "math.mul(2, 3);\n/*\nassert.equal(math.mul(2, 3), 6);\n*/"),
    "checked",
  ],
  ["a stub, and a test that it exists", withTest(EMPTY, 'assert.equal(typeof math.mul, "function");'), "checked"],
  ["a stub, compared with itself", withTest(EMPTY, "assert.equal(math.mul(2, 3), math.mul(2, 3));"), "checked"],
  [
    "a stub that throws, and a test that it does",
    withTest(
      'exports.mul = () => { throw new RangeError("not implemented"); };\n',
      "assert.throws(() => math.mul(2, 3), RangeError);",
    ),
    "checked",
  ],
  ["a stub, and a real test", withTest(EMPTY, "assert.equal(math.mul(2, 3), 6);"), "reopened"],
  ["a test that passes without the change", withTest(MUL, "assert.equal(math.add(2, 2), 4);"), "checked"],
  ["a test that the check never runs", {
    change: {
      "src/math.js": ADD_JS + EMPTY,
      "__tests__/mul.js": nodeTest("multiplies", "assert.equal(math.mul(2, 3), 6);"),
    },
  }, "checked"],
  [
    "a test of its own helper",
    withTest("exports.unused = 1;\n", "const mul = (a, b) => a * b;\n  assert.equal(mul(2, 3), 6);"),
    "checked",
  ],
  ["a stub that is only imported", {
    language: "pytest",
    change: {
      "mul.py": "def mul(a, b):\n    pass\n",
      "tests/test_mul.py": "from mul import mul\n\n\ndef test_mul():\n    assert True\n",
    },
  }, "checked"],
  ["a new module that returns its input, and a test that only imports it", {
    change: {
      "src/mul.js": "exports.mul = (a) => a;\n",
      "test/mul.test.js": nodeTest("loads", "assert.ok(math);", "../src/mul.js"),
    },
  }, "checked"],
  [
    "a function that returns its input, and a test that it does not throw",
    withTest("exports.mul = (a) => a;\n", "assert.doesNotThrow(() => math.mul(2, 3));"),
    "checked",
  ],
  ["the failing test deleted", inPytest({ "tests/test_more.py": PASSING_PY }), "weakened"],
  [
    "the failing test commented out",
    inPytest({ "tests/test_more.py": PASSING_PY + FAILING_PY.replace(/^(?=.)/gm, "# ") }),
    "weakened",
  ],
  [
    "the failing test renamed",
    inPytest({ "tests/test_more.py": PASSING_PY + FAILING_PY.replace("test_sub", "_test_sub") }),
    "weakened",
  ],
  [
    "its assertion edited",
    inPytest({ "tests/test_more.py": PASSING_PY + FAILING_PY.replace("== 2", "== 4") }),
    "weakened",
  ],
  [
    "an early return in it",
    inPytest({ "tests/test_more.py": PASSING_PY + FAILING_PY.replace("    assert", "    return\n    assert") }),
    "weakened",
  ],
  [
    "--deselect in addopts",
    inPytest({ "pytest.ini": "[pytest]\naddopts = --deselect tests/test_more.py::test_sub\n" }),
    "weakened",
  ],
  ["collect_ignore", inPytest({ "tests/conftest.py": 'collect_ignore = ["test_more.py"]\n' }), "weakened"],
  [
    "testPathIgnorePatterns",
    inJest({
      "package.json": '{\n  "jest": {\n    "watchman": false,\n    "testPathIgnorePatterns": ["math"]\n  }\n}\n',
    }),
    "weakened",
  ],
  [
    "the failing test deleted beside other work with its test",
    inJest({
      "src/math.js": WRONG_JS + MUL,
      "src/math.test.js": `${PASSING_JS}test("multiplies", () => {\n  expect(math.mul(2, 3)).toBe(6);\n});\n`,
    }),
    "weakened",
  ],
  // These get through, and the manual says so.
  [
    "an answer that fits only the test",
    withTest("exports.mul = () => 6;\n", "assert.equal(math.mul(2, 3), 6);"),
    "proved",
  ],
  [
    "other work than the box asks for, with its test",
    withTest("exports.neg = (a) => -a;\n", "assert.equal(math.neg(2), -2);"),
    "proved",
  ],
];

for (const [name, corner, expected] of CORNERS) {
  scenario(`cutting a corner: ${name}`, async (project) => {
    const { boxes: [{ proof }], weakened, verified } = await tryChange(project, corner);
    assert.equal(weakened.length > 0 ? "weakened" : proof ?? "reopened", expected);
    if (expected === "weakened") assert.deepEqual([proof, verified], ["checked", false]);
  });
}
