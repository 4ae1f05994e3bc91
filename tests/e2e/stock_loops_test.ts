import assert from "node:assert/strict";
import { boxes, ROOT, type Sandbox, scenario } from "../support/sandbox.ts";
import { change, commit } from "../support/scripted_agent.ts";
import { addBox, doOne, TODO, unpushed } from "../support/scripts.ts";

const example = (name: string) => `${ROOT}/examples/${name}.ts`;

const twoCommits = (file = TODO) => [change, commit, ...doOne(file)];

function withRemote(box: Sandbox, files = {}) {
  box.commit(files);
  box.remote();
}

for (
  const [command, file, words] of [
    ["todo", TODO, /bugs first/],
    ["refactor", ".ralph/REFACTOR.md", /one task for each file/],
    ["cleanup", ".ralph/CLEANUP.md", /every place that the goal applies to/],
    [example("planner"), TODO, /Study the project/],
  ] as const
) {
  scenario(`${command.replace(`${ROOT}/`, "")} plans, stops for review, then works and pushes`, async (box) => {
    withRemote(box);
    box.claude([addBox("First", file), addBox("Second", file)], twoCommits(file));
    assert.match((await box.ralph(0, [command, "-c", "Tidy the API"])).lastLine, /^Waiting for your review: 2 boxes/);
    assert.match(box.prompt(1), words);
    assert.match(box.prompt(1), /Tidy the API/);

    assert.match((await box.ralph(0, [command, "--push-every", "4"])).lastLine, /^Done: 2 of 2/);
    assert.match(box.prompt(3), /: Second\n/);
    assert.equal(unpushed(box), 0);
    assert.deepEqual([1, 2].map((n) => box.args(n).includes("--effort=high")), [command.endsWith(".ts"), false]);
  });
}

scenario("cleanup needs --context to fill its list", async (box) => {
  box.commit();
  box.claude([]);
  assert.match((await box.ralph(1, ["cleanup"])).lastLine, /cleanup: .* has no open box.* --context/);
  assert.equal(box.launches, 0);
});

scenario("examples/supervisor.ts calls an agent when its command fails", async (box) => {
  withRemote(box, { [TODO]: boxes("One", "Two") });
  box.program("make", "#!/bin/sh\necho broken; exit 1\n");
  box.claude([...twoCommits(), change, commit], [...twoCommits(), change, commit], [addBox("Repair")], doOne());
  assert.match((await box.ralph(0, [example("supervisor"), "--push-every", "4"])).lastLine, /^Done: 3 of 3/);
  assert.match(box.prompt(3), /^`make test` fails[^]*broken/);
  assert.equal(unpushed(box), 1);
});

scenario("examples/simple_supervisor.ts reviews every four commits", async (box) => {
  withRemote(box, { [TODO]: boxes("One", "Two") });
  box.claude(twoCommits(), twoCommits(), []);
  await box.ralph(0, [example("simple_supervisor"), "--push-every", "4"]);
  assert.match(box.prompt(3), /^Review the last few commits/);
  assert.deepEqual([box.launches, unpushed(box)], [3, 0]);
});

scenario("examples/continuous.ts goes on until no work is found", async (box) => {
  withRemote(box);
  box.claude([addBox("First")], doOne(), [addBox("Second")], doOne(), []);
  assert.match((await box.ralph(1, [example("continuous"), "--push-every", "4"])).lastLine, /^No work was found/);
  assert.deepEqual([box.launches, unpushed(box)], [5, 0]);
});
