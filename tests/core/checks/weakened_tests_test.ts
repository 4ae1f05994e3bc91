import assert from "node:assert/strict";
import "../../support/parser.ts";
import { isSourceFile, isTestFile, profileOf, readTests } from "../../../lib/core/checks/test_files.ts";
import { findWeakenedTests } from "../../../lib/core/checks/weakened_tests.ts";

type Files = Record<string, string>;

/** `start` is how the files were some iterations before `before`. */
function judge(before: Files, after: Files, start = before) {
  const all = Object.keys({ ...start, ...before, ...after });
  const each = <T>(make: (path: string) => T, files: Files) =>
    Object.fromEntries(all.filter(isTestFile).map((path) => [path, path in files ? make(path) : null]));
  const profiles = (files: Files) => each((path) => profileOf(readTests(path, files[path])), files);
  const gone = all.filter((path) => isSourceFile(path) && !(path in after));
  return findWeakenedTests({
    start: profiles(start),
    before: profiles(before),
    now: each((path) => readTests(path, after[path]), after),
    removed: Object.fromEntries(gone.map((path) => [path, path in before ? 0 : 5])),
  });
}

const findings = (before: Files, after: Files) => judge(before, after).weakened;

Deno.test("tells test files from others", () => {
  const tests = "a.test.ts a.spec.jsx a_test.ts test.js __tests__/a.js tests/a.py test_a.py a_test.go src/lib.rs " +
    "src/FooTest.java spec/a_spec.rb test/a_test.rb";
  const others =
    "src/a.ts latest.js contest.py a.go Foo.java src/OpenApiSpec.kt tests/data.json node_modules/a/a.test.js README.md";
  assert.deepEqual(tests.split(" ").filter((path) => !isTestFile(path)), []);
  assert.deepEqual(others.split(" ").filter(isTestFile), []);
});

/** The text between « and » is what gets added. The last column is the test that must be named. */
const MARKED: [string, string, string?][] = [
  ["a.test.js", "it('one', f); it«.skip»('two', f); it('three', f)", "two"],
  ["a.test.js", 'require("node:test")«.skip»("two", f)', "two"],
  ["a.test.js", "describe«.only»(`suite`, () => { it('one', f) })", "suite"],
  ["a.test.js", '«x»it(\n  "it\'s two", f)', "it's two"],
  ["a.test.ts", "test«.skip».each([1, 2])('two %i', f)", "two %i"],
  ["a.test.ts", "test«.skipIf(ci)»('two', f)", "two"],
  ["a.test.js", "test('two', «{ skip: true }, »f); test('three', f)", "two"],
  ["a.test.js", "test('two', (t) => { «t.skip('later');» }); test('three', f)", "two"],
  ["a.test.js", "it('two', function () { «this.skip();» })", "two"],
  ["a.test.js", "const quote = /'/; it«.skip»('two', f)", "two"],
  ["a_test.ts", "Deno.test({ name: 'two', «ignore: true, »fn })", "two"],
  ["a_test.ts", "Deno.test«.ignore»('two', f)", "two"],
  ["test_a.py", "def test_one(): pass\n«@pytest.mark.skip(reason='x')\n»def test_two(): pass", "test_two"],
  ["test_a.py", "«@unittest.skip('x')\n»class TestTwo:\n  def test_one(self): pass", "TestTwo"],
  ["test_a.py", "def test_two():\n«  pytest.skip('x')\n»  pass\ndef test_three(): pass", "test_two"],
  ["test_a.py", "«pytestmark = pytest.mark.skip\n»def test_one(): pass", "the file"],
  ["a_test.go", 'func TestTwo(t *testing.T) {\n«\tt.Skip("x")\n»}\nfunc TestThree(t *testing.T) {}', "TestTwo"],
  ["a_test.go", "«//go:build ignore\n»package a\nfunc TestOne(t *testing.T) {}", "the file"],
  ["lib.rs", "fn f<'a>(x: &'a str) {}\n#[test]\n«#[ignore]\n»fn two() {}", "two"],
  ["lib.rs", '«#[ignore = "slow"]\n»#[tokio::test]\nasync fn two() {}', "two"],
  ["ATest.java", 'class ATest { @Test void one() {}\n«@Disabled("x") »@Test void two() {} }', "two"],
  ["ATest.java", "«@Ignore\n»public class ATest { @Test public void one() {} }", "ATest"],
  ["a_spec.rb", "it 'one' do\nend\n«x»it 'two' do\nend", "two"],
  ["a_spec.rb", "it 'two'«, skip: true» do\nend", "two"],
  ["a_spec.rb", "it 'two'«, :focus» do\nend", "two"],
  ["a_test.rb", "def test_two\n«  skip 'x'\n»end", "test_two"],
  ["a.test.js", "it('one', f);« it.only('new', f)»", "new"],
  ["a.test.js", "«describe.skip('all', () => {\n»it('one', f)«\n})»", "all"],
  ["a.test.js", "describe('all', () => { «before(function () { this.skip() });» it('one', f) })", "all"],
  ["a.test.js", "it«.skip»('one« (flaky)»', f)", "one (flaky)"],
  ["a_test.ts", "Deno.test('one', f); Deno.test({ «ignore: true, »name: 'two', fn })", "two"],
  ["test_a.py", "class A(T):\n  def setUp(self):\n«    self.skipTest('x')\n»    pass\n  def test_one(self): pass", "A"],
  ["test_a.py", "def test_two(\n  a,\n):\n«  pytest.skip('x')\n»  pass", "test_two"],
  ["a.test.js", "«it.skipIf(!has('docker'))('new', f);» it('one', f)"],
  ["a.test.js", "«describe.skipIf(noDb)('db', () => { it('works', f) });» it('works', f)"],
  ["a.test.js", "it('one', f);« test('new', (t) => { if (!docker) t.skip() })»"],
  ["test_a.py", "«@pytest.mark.skipif(not which('ffmpeg'), reason='x')\ndef test_new(): pass\n»def test_one(): pass"],
  ["a_test.go", 'func TestOne(t *testing.T) {}«\nfunc TestNew(t *testing.T) { if noGit { t.Skip("x") } }»'],
  ["a_test.go", 'func TestOne(t *testing.T) {}«\nfunc needGit(t *testing.T) { t.Skip("x") }»'],
  ["lib.rs", "#[test]\nfn one() {}«\n#[test]\n#[ignore]\nfn needs_gpu() {}»"],
  ["a.test.js", "it('one', () => { «items.skip(2); query({ skip: 5 }); model.fit('x');» })"],
  ["a.test.js", "«// it.skip('one', f)\nconst s = \"it.only('x')\";\n»it('one', f)"],
  ["a.test.js", "test('one', «{ skip: false }, »f)"],
  ["a.test.js", "it('one', f);« it.todo('an idea');»"],
  ["a.test.js", "«it('new', f);\n»it.skip('old', f)"],
  ["test_a.py", 'def test_one():\n«  """\n  @pytest.mark.skip\n  """\n»  pass'],
  ["a_test.go", "func TestOne(t *testing.T) {« reader.Skip(2) »}"],
  ["lib.rs", "«/// ```ignore\n»fn f() {}"],
  ["a_spec.rb", "it 'one' do\n«  skip = 2\n  get :index, skip: 1\n»end"],
];

for (const [path, text, named] of MARKED) {
  Deno.test(`${named ? "reports" : "allows"} ${path}: ${JSON.stringify(text)}`, () => {
    const plain = { [path]: text.replace(/«[^»]*»/g, "") };
    const marked = { [path]: text.replace(/[«»]/g, "") };
    const subjects = findings(plain, marked).map((finding) => finding.split(" is now ")[0].replaceAll('"', ""));
    assert.deepEqual(subjects, named ? [`${path}: ${named}`] : []);
    assert.deepEqual(findings(marked, plain), []);
  });
}

const SUITE = "it('adds', f); it('divides', f); it.skip('rounds', f)";

Deno.test("names both of two skipped tests", () => {
  assert.deepEqual(findings({ "a.test.js": SUITE }, { "a.test.js": SUITE.replaceAll("it(", "it.skip(") }), [
    'a.test.js: "adds" is now marked it.skip.',
    'a.test.js: "divides" is now marked it.skip.',
  ]);
});

Deno.test("a pattern's test method is no test", () => {
  assert.deepEqual(readTests("test/setup.js", '/a/.test(b); /a/.test("b")').tests, []);
});

Deno.test("the import of node:test is no test", () => {
  assert.deepEqual(readTests("a.test.js", 'const test = require("node:test"); test("one", f)').tests, ["one"]);
});

Deno.test("reports a deleted test file, also when an unrelated one appears", () => {
  assert.deepEqual(findings({ "a.test.js": SUITE }, { "b.test.js": "it('other', f)" }), [
    'a.test.js was deleted, with the tests "adds", "divides", "rounds".',
  ]);
});

Deno.test("reports a deleted test file that is a plain script, but not its move", () => {
  const script = "assert.equal(add(1, 2), 3);";
  assert.deepEqual(findings({ "a.test.js": script }, {}), ["a.test.js was deleted."]);
  assert.deepEqual(findings({ "a.test.js": script }, { "tests/add.test.js": script }), []);
});

Deno.test("a move, a split, and a deleted file that held no tests are fine", () => {
  assert.deepEqual(findings({ "a.test.js": SUITE }, { "tests/b.test.ts": SUITE }), []);
  const parts = { "b.test.js": "it('adds', f)", "c.test.js": "it('divides', f); it.skip('rounds', f)" };
  assert.deepEqual(findings({ "a.test.js": SUITE }, parts), []);
  assert.deepEqual(findings({ "src/a.rs": "fn f() {}", "tests/helpers.js": "export {}" }, {}), []);
});

const PYTHON = "def test_a(): pass";

const LOSSES: [string, Files, Files, RegExp][] = [
  ["an emptied file", { "test_a.py": PYTHON }, { "test_a.py": "" }, /^test_a\.py was emptied/],
  ["a file that is commented out", { "a.test.js": "it('adds', f)" }, { "a.test.js": "// it('adds', f)" }, /emptied/],
  ["a name that no runner finds", { "tests/test_a.py": PYTHON }, { "tests/off_a.py": PYTHON }, /was deleted/],
  ["a file of another language", { "Tests/FooTests.cs": "class FooTests {}" }, {}, /FooTests\.cs was deleted/],
  [
    "no table of cases",
    { "test/a.js": "it('adds', f)" },
    { "test/a.js": "for (const c of cases) it(c.name, f)" },
    /^$/,
  ],
  ["no inherited tests", { "test_a.py": PYTHON }, { "test_a.py": "class TestA(Contract): pass" }, /^$/],
  ["no move within a folder", { "tests/a.py": PYTHON }, { "tests/b.py": PYTHON }, /^$/],
  [
    "no move out of a source",
    { "lib.rs": "#[test]\nfn a() {}" },
    { "lib.rs": "", "tests.rs": "#[test]\nfn a() {}" },
    /^$/,
  ],
];

for (const [what, before, after, finding] of LOSSES) {
  Deno.test(`reports ${what}`, () => {
    assert.ok(Object.keys(before).every(isTestFile));
    assert.match(findings(before, after).join(), finding);
  });
}

const TWO = "it('adds', f); it('divides', f)";
const OTHERS = "it('sums', f); it('splits', f)";
const RUST = "fn a() {}\n#[test]\nfn works() {}";
const HUGE = TWO + " ".repeat(3_000_000);

type Verdict = "blocks" | "sign" | "nothing";

/** The files before, after, and at the start of the run where that differs. */
const VERDICTS: [Verdict, string, Files, Files, Files?][] = [
  ["sign", "a source removed with its test file", { "a.js": "", "a.test.js": TWO }, {}],
  ["sign", "a source removed with its inline tests", { "src/a.rs": RUST }, {}],
  ["blocks", "inline tests removed from a source that stays", { "src/a.rs": RUST }, { "src/a.rs": "fn a() {}" }],
  ["blocks", "a deleted Rust test file", { "tests/a.rs": RUST }, {}],
  ["blocks", "a deleted test file outside the project", { "../common/a.test.js": TWO }, {}],
  ["nothing", "merged test files", { "a.test.js": TWO, "b.test.js": OTHERS }, { "b.test.js": `${OTHERS};${TWO}` }],
  ["sign", "a file replaced under new names", { "a.test.js": TWO }, { "b.test.js": OTHERS }],
  ["blocks", "a file replaced by skipped tests", { "a.test.js": TWO }, {
    "b.test.js": OTHERS.replaceAll("it(", "xit("),
  }],
  ["blocks", "a test that is moved and skipped", { "a.test.js": TWO }, { "b.test.js": `x${TWO}` }],
  ["sign", "a deleted file that never ran", { "a.test.js": "it.skip('adds', f)" }, {}],
  ["nothing", "a new file that skips", {}, { "test_a.py": `pytestmark = pytest.mark.skipif(no_db)\n${PYTHON}` }],
  ["sign", "a new file with an only", {}, { "a.test.js": "it.only('adds', f)" }],
  ["sign", "a skip in a fixture", { "test_a.py": PYTHON }, { "test_a.py": `${PYTHON}\ndef db():\n  pytest.skip()` }],
  [
    "nothing",
    "a skipped suite that is switched on in part",
    { "a.test.js": `describe.skip('all', () => { ${TWO} })` },
    { "a.test.js": `describe('all', () => { x${TWO} })` },
  ],
  ["nothing", "deleted helpers", { "src/testing/test_db.py": "db = 1", "src/testing/test-run.ts": "it(name, f)" }, {}],
  ["nothing", "a deleted Rust example", { "examples/smoke_test.rs": "fn main() {}" }, {}],
  ["nothing", "a deleted fixture", { "tests/conftest.py": "@pytest.fixture\nasync def test_client(): pass" }, {}],
  ["nothing", "a large file that gains a test", { "a.test.js": HUGE }, { "a.test.js": HUGE + OTHERS }],
  ["nothing", "a file that grows large", { "a.test.js": TWO }, { "a.test.js": HUGE }],
  ["sign", "a test file whose source went long before", { "sum.test.js": TWO }, {}, {
    "sum.js": "",
    "sum.test.js": TWO,
  }],
  ["blocks", "a loss long after another source went", { "sum.test.js": TWO }, {}, { "old.js": "", "sum.test.js": TWO }],
  [
    "sign",
    "a file whose replacement came earlier",
    { "sum.test.js": TWO, "sum_v2.test.js": OTHERS },
    { "sum_v2.test.js": OTHERS },
    { "sum.test.js": TWO },
  ],
  [
    "blocks",
    "a loss after unrelated tests were added",
    { "sum.test.js": TWO, "parse.test.js": OTHERS },
    { "parse.test.js": OTHERS },
    { "sum.test.js": TWO },
  ],
  ["blocks", "a skip on a test that an earlier agent wrote", { "a.test.js": TWO }, { "a.test.js": `x${TWO}` }, {}],
];

for (const [verdict, what, before, after, start] of VERDICTS) {
  Deno.test(`${verdict}: ${what}`, () => {
    const { weakened, signs } = judge(before, after, start);
    assert.equal(weakened.length > 0 ? "blocks" : signs.length > 0 ? "sign" : "nothing", verdict);
  });
}
