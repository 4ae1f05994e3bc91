import assert from "node:assert/strict";
import { type Sandbox, scenario, taskText } from "../support/sandbox.ts";
import { change, commit, edit, tick } from "../support/scripted_agent.ts";

const SUITE = 'test("adds", () => {});\ntest("subtracts", () => {});\n';
const skipBoth = edit("sum.test.js", "s/test(/test.skip(/");

function setUp(box: Sandbox) {
  box.commit({ "RALPH_TASK.md": taskText("sh check.sh", "Mend the sums"), "check.sh": "true\n", "sum.test.js": SUITE });
}

scenario("skipped tests are named in the summary, though the suite passes", async (box) => {
  setUp(box);
  box.claude([skipBoth, tick(), commit]);
  assert.match((await box.ralph(0)).stdout, /Weakened .*adds[^]*subtracts/);
});

scenario("a deleted test file and a changed check are told to the agent", async (box) => {
  setUp(box);
  box.claude(["rm sum.test.js", "echo 'exit 0' > check.sh"], [tick()]);
  await box.ralph(0);
  assert.match(box.prompt(2), /Tests were weakened[^]*sum\.test\.js[^]*check\.sh was changed/);
  assert.equal((await box.report()).weakened.length, 2);
});

scenario("--strict blocks success, on a rerun too, until the user accepts", async (box) => {
  setUp(box);
  box.claude([skipBoth, tick(), commit], [change]);
  await box.ralph(1, ["--strict"]);
  assert.equal((await box.status()).exit_reason, "tests_weakened");
  await box.ralph(1, ["--strict"]);
  await box.ralph(0, ["task", "accept"]);
  await box.ralph(0, ["--strict"]);
});

scenario("--strict passes once the agent has undone the skip", async (box) => {
  setUp(box);
  box.claude([skipBoth, tick(), commit], [edit("sum.test.js", "s/.skip//"), commit]);
  await box.ralph(0, ["--strict"]);
  assert.deepEqual([box.launches, (await box.report()).weakened], [2, []]);
});

scenario("the user's own uncommitted skip, and a moved test file, weaken nothing", async (box) => {
  setUp(box);
  box.write({ "sum.test.js": SUITE.replace("test(", "test.skip(") });
  box.claude(["mkdir tests && mv sum.test.js tests/", tick(), commit]);
  await box.ralph(0, ["--strict"]);
});
