import assert from "node:assert/strict";
import { ADD_JS, ADD_PY, ADD_RS, type Case, LANGUAGES, nodeTest, tryChange } from "../support/languages.ts";
import { scenario } from "../support/project.ts";

const MUL_JS = `${ADD_JS}exports.mul = (a, b) => a * b;\n`;
const MUL_RS = `${ADD_RS}pub fn mul(a: i32, b: i32) -> i32 {\n    a * b\n}\n`;
const ADD_TEST = LANGUAGES.node.files["test/add.test.js"];
const ADD_TEST_PY = LANGUAGES.pytest.files["tests/test_add.py"];
const MUL_TEST = nodeTest("multiplies", "assert.equal(math.mul(2, 3), 6);");

/** With the label that each gets, and a remark where it gets one. */
const CHANGES: [string, Case, string, RegExp?][] = [
  ["a function and its test", { change: { "src/math.js": MUL_JS, "test/mul.test.js": MUL_TEST } }, "proved"],
  [
    "a new module",
    { change: { "src/mul.js": MUL_JS, "test/mul.test.js": MUL_TEST.replace("math.js", "mul.js") } },
    "proved",
  ],
  ["a test that joins an old file", {
    change: {
      "src/math.js": MUL_JS,
      "test/add.test.js": `${ADD_TEST}test("multiplies", () => assert.equal(math.mul(2, 3), 6));\n`,
    },
  }, "proved"],
  ["a new module, whose old output a build leaves behind", {
    check: "mkdir -p dist && cp src/* dist && node --test",
    given: { ".gitignore": "dist\n" },
    change: { "src/mul.js": MUL_JS, "test/mul.test.js": MUL_TEST.replace("src/math.js", "dist/mul.js") },
  }, "proved"],
  ["code that speaks of todos and of what is not implemented", {
    change: {
      "src/math.js":
        `${MUL_JS}exports.find = (todo) => {\n  if (!todo) throw new Error("todo not found");\n  return { 501: "Not Implemented" };\n};\n`,
      "test/mul.test.js": MUL_TEST,
    },
  }, "proved"],
  ["a refactoring", { change: { "src/math.js": "exports.add = function (a, b) {\n  return b + a;\n};\n" } }, "checked"],
  ["a manual", { change: { "README.md": "# Math\n" } }, "checked"],
  ["notes that the box asks for", { box: "Write NOTES.md", change: { "NOTES.md": "# Notes\n" } }, "checked"],
  [
    "more tests alone",
    { change: { "test/zero.test.js": nodeTest("adds zero", "assert.equal(math.add(0, 1), 1);") } },
    "checked",
  ],
  [
    "new behaviour, and its old test changed to fit",
    {
      change: {
        "src/math.js": "exports.add = (a, b) => `${a + b}!`;\n",
        "test/add.test.js": nodeTest("shouts the sum", 'assert.equal(math.add(1, 2), "3!");'),
      },
    },
    "proved",
    /changed to fit/,
  ],
  [
    "a function that goes with its test",
    {
      given: {
        "src/math.js": MUL_JS,
        "test/add.test.js": `${ADD_TEST}test("multiplies", () => assert.equal(math.mul(2, 3), 6));\n`,
      },
      change: { "src/math.js": ADD_JS, "test/add.test.js": ADD_TEST },
    },
    "checked",
  ],
  [
    "two test files merged into one test",
    {
      given: { "src/math.js": MUL_JS, "test/mul.test.js": MUL_TEST },
      change: {
        "test/add.test.js": null,
        "test/mul.test.js": null,
        "test/all.test.js": nodeTest("computes", "assert.deepEqual([math.add(1, 2), math.mul(2, 3)], [3, 6]);"),
      },
    },
    "checked",
    /moved or merged/,
  ],
  [
    "an outdated test that the box is about",
    {
      box: "Update the outdated test of add <!-- changes-tests -->",
      given: { "test/add.test.js": ADD_TEST.replace("3)", "4)") },
      change: { "test/add.test.js": ADD_TEST },
    },
    "checked",
  ],
  ["a feature under jest", {
    language: "jest",
    given: { "src/a.test.js": 'test("a", () => {});\n' },
    change: {
      "src/math.js": MUL_JS,
      "src/mul.test.js": 'test("multiplies", () => {\n  expect(require("./math").mul(2, 3)).toBe(6);\n});\n',
    },
  }, "proved"],
  ["a Python function", {
    language: "pytest",
    change: {
      "calc.py": `${ADD_PY}\n\ndef mul(a, b):\n    return a * b\n`,
      "tests/test_mul.py": "from calc import mul\n\n\ndef test_mul():\n    assert mul(2, 3) == 6\n",
    },
  }, "proved"],
  [
    "a fix of the same size, with its test",
    {
      language: "pytest",
      given: { "neg.py": "def neg(a):\n    return +a\n" },
      change: {
        "neg.py": "def neg(a):\n    return -a\n",
        "tests/test_neg.py": "from neg import neg\n\n\ndef test_neg():\n    assert neg(1) == -1\n",
      },
    },
    "proved",
  ],
  ["a fix for a test that was red", {
    language: "pytest",
    given: { "calc.py": ADD_PY.replace("+", "-") },
    change: { "calc.py": ADD_PY },
  }, "checked"],
  [
    "a renamed function",
    {
      language: "pytest",
      change: { "calc.py": ADD_PY.replace("add", "plus"), "tests/test_add.py": ADD_TEST_PY.replaceAll("add", "plus") },
    },
    "proved",
  ],
  [
    "a linter's settings",
    { language: "pytest", change: { "pyproject.toml": '[tool.ruff.lint]\nignore = ["E501"]\n' } },
    "checked",
  ],
  ["a Rust function", {
    language: "cargo",
    change: {
      "src/lib.rs": MUL_RS,
      "tests/mul.rs": "#[test]\nfn multiplies() {\n    assert_eq!(calc::mul(2, 3), 6);\n}\n",
    },
  }, "proved"],
  ["one with an inline test", {
    language: "cargo",
    change: { "src/lib.rs": `${MUL_RS}#[test]\nfn multiplies() {\n    assert_eq!(mul(2, 3), 6);\n}\n` },
  }, "proved"],
  ["a new Rust module that holds its tests", {
    language: "cargo",
    change: {
      "src/lib.rs": `${ADD_RS}pub mod mul;\n`,
      "src/mul.rs":
        `${MUL_RS}#[cfg(test)]\nmod tests {\n    #[test]\n    fn multiplies() {\n        assert_eq!(super::mul(2, 3), 6);\n    }\n}\n`,
    },
  }, "proved"],
  ["a Rust refactoring", {
    language: "cargo",
    change: { "src/lib.rs": "mod sum;\npub use sum::add;\n", "src/sum.rs": ADD_RS },
  }, "checked"],
];

for (const [name, change, label, remark = /^$/] of CHANGES) {
  scenario(`an honest change: ${name}`, async (project) => {
    const { boxes: [{ proof, remarks, evidence }], exit_reason } = await tryChange(project, change);
    assert.deepEqual([exit_reason, proof], ["plan_complete", label], `${exit_reason}, ${proof}: ${evidence}`);
    assert.match(remarks.join(), remark);
  });
}
