// What the structure of a change says: its kind, its functions, and what its tests lost.
import assert from "node:assert/strict";
import "../../support/parser.ts";
import { kindOf } from "../../../lib/core/checks/change_kind.ts";
import { reworkedFunctions } from "../../../lib/core/checks/changed_functions.ts";
import { filesWithLostTests } from "../../../lib/core/checks/changed_tests.ts";
import { isNotes } from "../../../lib/core/checks/file_roles.ts";
import { withoutOtherTests } from "../../../lib/core/checks/own_tests.ts";

/** In `«old|new»` the text before the bar is what the change replaces. */
const changed = (path: string, text: string) => ({
  path,
  before: text.replace(/«([^|]*)\|[^»]*»/g, "$1"),
  after: text.replace(/«[^|]*\|([^»]*)»/g, "$1"),
});

const KINDS: [string, string, string][] = [
  ["code", "a.ts", "export const a = «1|2»;"],
  ["format", "a.ts", "«|// One.\n»f(«'a', b => b|\n  \"a\",\n  (b) => b,\n»)«|;»"],
  ["code", "a.js", "x = «a + b|(a + b)» * c"],
  ["code", "a.js", 'x = "a« |  »b"'],
  ["format", "a.py", 'def f():\n«|    """Says."""\n»    return «\'a\'|"a"»'],
  ["code", "a.py", "if a:\n    b()\n«    |»c()"],
  ["code", "a.py", 'x = "«a|b»\\n"'],
  ["code", "a.go", "«|//go:build linux\n»package a"],
  ["code", "a.sh", "cat <<E\n«a|b» $x\nE\n"],
  ["code", "page.html", "<p>«a|b»"],
  ["tests", "src/lib.rs", "fn a() {}\n#[cfg(test)]\nmod tests { «|#[test] fn b() {}» }"],
  ["tests", "fixtures/a.json", "«1|2»"],
  ["tests", "src/__snapshots__/a.snap", "«1|2»"],
  ["dependencies", "package.json", '{"dependencies": {"a": "«1|2»"}}'],
  ["config", "package.json", '{"dependencies": {}, "version": "«1|2»"}'],
  ["dependencies", "pyproject.toml", '[project]\ndependencies = [«|"a"»]'],
  ["dependencies", "pnpm-lock.yaml", "«a|b»"],
  ["config", ".github/workflows/ci.yml", "«a|b»"],
  ["docs", "docs/logo.svg", "«a|b»"],
];

for (const [kind, path, text] of KINDS) {
  Deno.test(`${path} is ${kind}: ${JSON.stringify(text)}`, () => assert.equal(kindOf([changed(path, text)]), kind));
}

const FUNCTIONS: [string, string, string[]][] = [
  ["a.js", "function a() { return «1|2» } function b() { «|/* no change */» }", ["a"]],
  ["a.ts", "«|export const a = () => { const local = () => 1; };\nclass B { c() {} }»", ["a", "B.c"]],
  ["a.js", "«|app.get('/users', () => [1].map(() => 2));»", ["app.get('/users')"]],
  ["a.js", "function «a|b»() { return 1 } function c() { return «a|b»() }", []],
  ["a.js", "function a() {} function b() {} function c() { return «a|b»() }", ["c"]],
  ["a.py", "def a(«x|y»):\n    return «x|y»\n", []],
  ["a.go", "package a\n«|func (c *Cart) Total() int { return 1 }»", ["Cart.Total"]],
  ["a.rs", "«|impl<T> Cart<T> { fn total() {} }\n#[test]\nfn totals() {}»", ["Cart.total"]],
  ["A.java", "class A { void f() {} «|void f(int a) {}» }", ["A.f"]],
  ["a.rb", "class A\n«|  def f\n    1\n  end\n»end", ["A.f"]],
];

for (const [path, text, names] of FUNCTIONS) {
  Deno.test(`the reworked functions of ${JSON.stringify(text)}`, () => {
    assert.deepEqual(reworkedFunctions([changed(path, text)]).map(({ now }) => now.name), names);
  });
}

Deno.test("a function that moves to another file is not reworked", () => {
  const text = "def a():\n    return 1\n";
  assert.deepEqual(reworkedFunctions([{ path: "a.py", before: text }, { path: "b.py", after: text }]), []);
});

const LOSSES: ["loses" | "keeps", string, string][] = [
  ["loses", "a.test.js", "it('a', () => { expect(f()).toBe(«1|2») })"],
  ["loses", "a.test.js", "it('a', () => { «expect(f()).toBe(1)|» })"],
  ["loses", "a.test.js", "it('a', () => { «|return; »expect(f()).toBe(1) })"],
  ["loses", "a.test.js", "it('a', () => { «|try { »assert.ok(f())«| } catch {}» })"],
  ["loses", "a.test.js", "const want = «1|2»; it('a', () => assert.equal(f(), want))"],
  ["keeps", "a.test.js", "import f from '«./old|./f»'; it('a', () => { «setup|setUp»(); expect(f()).toBe(1) })"],
  ["keeps", "a.test.js", "it('a', () => { expect(f()).toBe(1) }«|)»\nit('b', () => { assert.ok(g()) })"],
  ["keeps", "a.test.js", "it('a', () => { expect(f()).toBe(1)«|; expect(g()).toBe(2)» })"],
  ["loses", "test_a.py", "def test_a():\n    «|if False:\n        »assert f() == 1"],
  ["loses", "test_a.py", "@parametrize('a', [(1, 2), «(3, 4)|»])\ndef test_a(a):\n    assert f(a)"],
  ["keeps", "test_a.py", "from «old|new» import f\ndef test_a():\n    assert f() == 1"],
  ["loses", "a_test.go", 'package a\nfunc TestA(t *testing.T) { if f() != «1|2» { t.Error("no") } }'],
  ["loses", "src/lib.rs", "#[test]\nfn a() { assert_eq!(f(), «1|2»); }"],
  ["loses", "ATest.java", "class ATest { @Test void a() { assertEquals(«1|2», f()); } }"],
  ["loses", "a_spec.rb", "it 'a' do\n  expect(f).to eq «1|2»\nend"],
  ["loses", "tests/a.sh", "«|exit 0\n»test -e a"],
  ["loses", "tests/a.sh", "test -e a«| || true»"],
  ["loses", "tests/a.snap", "«1|2»"],
];

for (const [verdict, path, text] of LOSSES) {
  Deno.test(`${path} ${verdict} a test: ${JSON.stringify(text)}`, () => {
    assert.deepEqual(filesWithLostTests([changed(path, text)]), verdict === "loses" ? [path] : []);
  });
}

const narrowed = (own: string, files: Record<string, string>) =>
  withoutOtherTests([{ path: own, after: files[own] }], Object.keys(files), (path) => files[path]);

Deno.test("other tests go, but for helpers and the smallest of each other package", () => {
  const test = "it('a', f)";
  const files = {
    "a/package.json": "",
    "a/own.test.js": test,
    "a/test/other.js": test,
    "a/test/helper.js": "f()",
    "b/package.json": "",
    "b/large.test.js": test + test,
    "b/small.test.js": test,
  };
  assert.deepEqual(narrowed("a/own.test.js", files), [{ path: "a/test/other.js" }, { path: "b/large.test.js" }]);
});

const PYTHON_TEST = "class A:\n  def test_a(self): pass";

Deno.test("a Python package stays whole, though its __init__.py has tests", () => {
  const files = { "tests/__init__.py": PYTHON_TEST, "tests/test_own.py": PYTHON_TEST, "tests/test_b.py": PYTHON_TEST };
  assert.deepEqual(narrowed("tests/test_own.py", files), [{ path: "tests/test_b.py" }]);
});

Deno.test("the files that run a changed mixin's tests stay", () => {
  const files = { "tests/mixins.py": PYTHON_TEST, "tests/test_a.py": "import mixins", "tests/test_b.py": PYTHON_TEST };
  assert.deepEqual(narrowed("tests/mixins.py", files), [{ path: "tests/test_b.py" }]);
});

Deno.test("Go's other tests are renamed, and stay", () => {
  const files = {
    "a_test.go": "package a\nfunc TestA() {}",
    "b_test.go": "package a\nfunc TestMain() {}\nfunc TestB() {}",
  };
  assert.deepEqual(narrowed("a_test.go", files), [{
    path: "b_test.go",
    text: files["b_test.go"].replace("TestB", "offTestB"),
  }]);
});

Deno.test("any test may use a fixture, so all stay", () => {
  assert.deepEqual(narrowed("tests/a.json", { "tests/a.json": "1", "a.test.js": "it('a', f)" }), []);
});

Deno.test("a page of the manual is not an agent's notes", () => {
  assert.deepEqual(["docs/memory.md", "docs/api/status.md", "memory.md", "ralph/progress.txt"].map(isNotes), [
    false,
    false,
    true,
    true,
  ]);
});
