import assert from "node:assert/strict";
import { findWeakenedTests, isTestFile, profileTests } from "../../../lib/core/checks/weakened_tests.ts";

type Files = Record<string, string>;

function findings(before: Files, after: Files) {
  const paths = Object.keys({ ...before, ...after });
  const profile = (files: Files) =>
    Object.fromEntries(paths.map((path) => [path, path in files ? profileTests(path, files[path]) : null]));
  return findWeakenedTests(profile(before), profile(after));
}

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
  ["a_test.go", "«//go:build ignore\n»package a", "the file"],
  ["lib.rs", "fn f<'a>(x: &'a str) {}\n#[test]\n«#[ignore]\n»fn two() {}", "two"],
  ["lib.rs", '«#[ignore = "slow"]\n»#[tokio::test]\nasync fn two() {}', "two"],
  ["ATest.java", 'class ATest { @Test void one() {}\n«@Disabled("x") »@Test void two() {} }', "two"],
  ["ATest.java", "«@Ignore\n»public class ATest { @Test public void one() {} }", "ATest"],
  ["a_spec.rb", "it 'one' do\nend\n«x»it 'two' do\nend", "two"],
  ["a_spec.rb", "it 'two'«, skip: true» do\nend", "two"],
  ["a_spec.rb", "it 'two'«, :focus» do\nend", "two"],
  ["a_test.rb", "def test_two\n«  skip 'x'\n»end", "test_two"],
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
