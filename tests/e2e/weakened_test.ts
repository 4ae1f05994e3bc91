import assert from "node:assert/strict";
import { scenario, taskText, type TestProject } from "../support/project.ts";
import { change, commit, edit, tick } from "../support/scripted_agent.ts";

const SUITE = 'test("adds", () => {});\ntest("subtracts", () => {});\n';
const skipBoth = edit("sum.test.js", "s/test(/test.skip(/");

function setUp(project: TestProject) {
  project.commit({
    "RALPH_TASK.md": taskText("sh check.sh", "Mend the sums"),
    "check.sh": "true\n",
    "sum.test.js": SUITE,
  });
}

scenario("skipped tests are named in the summary, though the suite passes", async (project) => {
  setUp(project);
  project.claude([skipBoth, tick(), commit]);
  assert.match((await project.ralph(0)).stdout, /Weakened .*adds[^]*subtracts/);
});

scenario("a deleted test file and a changed check are told to the agent", async (project) => {
  setUp(project);
  project.claude(["rm sum.test.js", "echo 'exit 0' > check.sh"], [tick()]);
  await project.ralph(0);
  assert.match(project.prompt(2), /Tests were weakened[^]*sum\.test\.js[^]*check\.sh was changed/);
  assert.equal((await project.report()).weakened.length, 2);
});

scenario("--strict blocks success, on a rerun too, until the user accepts", async (project) => {
  setUp(project);
  project.claude([skipBoth, tick(), commit], [change]);
  await project.ralph("tests_weakened", ["--strict"]);
  assert.equal((await project.status()).exit_reason, "tests_weakened");
  await project.ralph("tests_weakened", ["--strict"]);
  await project.ralph(0, ["task", "accept"]);
  await project.ralph(0, ["--strict"]);
});

scenario("--strict passes once the agent has undone the skip", async (project) => {
  setUp(project);
  project.claude([skipBoth, tick(), commit], [edit("sum.test.js", "s/.skip//"), commit]);
  await project.ralph(0, ["--strict"]);
  assert.deepEqual([project.launches, (await project.report()).weakened], [2, []]);
});

scenario("the user's own uncommitted skip, and a moved test file, weaken nothing", async (project) => {
  setUp(project);
  project.write({ "sum.test.js": SUITE.replace("test(", "test.skip(") });
  project.claude(["mkdir tests && mv sum.test.js tests/", tick(), commit]);
  await project.ralph(0, ["--strict"]);
});
