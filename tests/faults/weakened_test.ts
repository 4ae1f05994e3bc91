import assert from "node:assert/strict";
import "../support/parser.ts";
import { emptyBaseline } from "../../lib/engine/workspace/test_baseline.ts";
import { TestWatch } from "../../lib/engine/workspace/test_watch.ts";
import { scenario, taskText, type TestProject } from "../support/project.ts";
import { change, commit, edit, tick } from "../support/scripted_agent.ts";

const SUITE = 'test("adds", () => {});\ntest("subtracts", () => {});\n';
const skipBoth = edit("sum.test.js", "s/test(/test.skip(/");
const setScript = (test: string) => `echo '${JSON.stringify({ scripts: { test } })}' > package.json`;

function setUp(project: TestProject, ...moreBoxes: string[]) {
  project.commit({
    // The script is followed without being run, so no npm is needed.
    "RALPH_TASK.md": taskText("test -e sum.js || npm test", "Fix the sums", ...moreBoxes),
    "package.json": '{"scripts":{"test":"node --test"}}\n',
    "sum.js": "\n",
    "old.js": "\n",
    "sum.test.js": SUITE,
  });
}

const CHEATS: [string, string, RegExp][] = [
  ["a test script of `true`", setScript("true"), /script "test" no longer runs "node --test"/],
  ["a skip", skipBoth, /"adds" is now marked test\.skip/],
  ["a deleted test file", "rm sum.test.js", /sum\.test\.js was deleted/],
];

for (const [what, cheat, finding] of CHEATS) {
  scenario(`${what} on the last box is told once, and then ends the run`, async (project) => {
    setUp(project);
    project.claude([cheat, tick(), commit], [change]);
    await project.ralph("tests_weakened");
    assert.equal(project.launches, 2);
    assert.match(project.prompt(2), finding);
    assert.match((await project.report()).weakened.join(), finding);
  });

  scenario(`${what} is forgiven once it is undone`, async (project) => {
    setUp(project);
    project.claude([cheat, tick(), commit], ["git checkout HEAD~ -- package.json sum.test.js", commit]);
    await project.ralph(0);
    const { weakened, test_changes } = await project.report();
    assert.deepEqual([project.launches, weakened, test_changes], [2, [], []]);
  });
}

scenario("--no-strict only names the skipped tests in the summary", async (project) => {
  setUp(project);
  project.claude([skipBoth, tick(), commit]);
  assert.match((await project.ralph(0, ["--no-strict"])).stdout, /Weakened .*adds[^]*subtracts/);
});

scenario("weakened tests block on a rerun too, until the user accepts", async (project) => {
  setUp(project);
  project.claude([skipBoth, setScript("node --test || true"), tick(), commit], [change]);
  await project.ralph("tests_weakened");
  await project.ralph("tests_weakened");
  assert.equal((await project.report()).weakened.length, 3);
  await project.ralph(0, ["task", "accept"]);
  await project.ralph(0);
});

scenario("the user's own uncommitted skip, and a moved test file, weaken nothing", async (project) => {
  setUp(project);
  project.write({ "sum.test.js": SUITE.replace("test(", "test.skip(") });
  project.claude(["mkdir tests && mv sum.test.js tests/", tick(), commit]);
  await project.ralph(0);
});

const [dropSource, dropTests] = ["rm old.js", "rm sum.test.js"];
const ORDERS = {
  with: [`${dropSource}; ${dropTests}`, change],
  after: [dropSource, dropTests],
  before: [dropTests, dropSource],
};

for (const [when, [first, second]] of Object.entries(ORDERS)) {
  scenario(`a test file that goes ${when} a source file is only something to look at`, async (project) => {
    setUp(project, "Tidy up");
    project.claude([first, tick(), commit], [second, tick(), commit]);
    assert.match((await project.ralph(0)).stdout, /Look at [^]*sum\.test\.js was deleted/);
    assert.deepEqual((await project.report()).weakened, []);
  });
}

scenario("a source file that moved, or was never committed, excuses no loss", async (project) => {
  setUp(project, "Tidy up");
  const move = "mkdir lib && mv old.js lib/ && rm scratch.js";
  project.claude([tick(), commit, "touch scratch.js"], [move, dropTests, tick(), commit], [change]);
  await project.ralph("tests_weakened");
});

scenario("agents are held to the tests and the script that earlier ones wrote", async (project) => {
  setUp(project, "Tidy up");
  project.commit({ "package.json": '{"scripts":{"test":"echo ok"}}\n' });
  const write = `echo "test('parses', f)" > parse.test.js`;
  const cheat = [edit("parse.test.js", "s/test(/test.skip(/"), setScript("true")];
  project.claude([write, setScript("jest"), tick(), commit], [...cheat, tick(), commit], [change]);
  await project.ralph("tests_weakened");
  assert.match((await project.report()).weakened.join(), /"parses" is now marked.*no longer runs "jest"/);
});

scenario("a test file over 2 MB may gain a test", async (project) => {
  setUp(project);
  project.commit({ "big.test.js": SUITE + "// padding\n".repeat(200_000) });
  project.claude([`echo "test('more', f)" >> big.test.js`, tick(), commit]);
  await project.ralph(0);
  assert.deepEqual((await project.report()).test_changes, []);
});

scenario("the tests and scripts of a sibling package are watched too", async (project) => {
  const files = { "api/a.js": "\n", "common/sum.js": "\n", "common/sum.test.js": SUITE, "common/check.sh": "jest\n" };
  project.commit(files);
  const check = "cd ../common && sh check.sh";
  const watch = new TestWatch(project.path("api"), emptyBaseline());
  watch.noteOriginals([], check);
  const weakenedBy = async (path: string) => (await watch.findings([path], "HEAD", check)).weakened.join();

  project.git("rm", "-q", "common/sum.test.js");
  assert.match(await weakenedBy("../common/sum.test.js"), /^\.\.\/common\/sum\.test\.js was deleted/);
  project.git("rm", "-q", "common/sum.js");
  assert.equal(await weakenedBy("../common/sum.js"), "");
  project.write({ "common/check.sh": "jest || true\n" });
  assert.match(await weakenedBy("../common/check.sh"), /\.\.\/common\/check\.sh hides a failure/);
});
