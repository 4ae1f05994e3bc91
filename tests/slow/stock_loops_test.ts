import assert from "node:assert/strict";
import { boxes, ROOT, scenario, type TestProject } from "../support/project.ts";
import { change, commit } from "../support/scripted_agent.ts";
import { addBox, doOne, TODO, unpushed } from "../support/scripts.ts";

const example = (name: string) => `${ROOT}/examples/${name}.ts`;

const twoCommits = (file = TODO) => [change, commit, ...doOne(file)];

function withRemote(project: TestProject, files = {}) {
  project.commit(files);
  project.remote();
}

for (
  const [command, file, words] of [
    ["todo", TODO, /bugs first/],
    ["refactor", ".ralph/REFACTOR.md", /one task for each file/],
    ["cleanup", ".ralph/CLEANUP.md", /every place that the goal applies to/],
    [example("planner"), TODO, /Study the project/],
  ] as const
) {
  scenario(`${command.replace(`${ROOT}/`, "")} plans, stops for review, then works and pushes`, async (project) => {
    withRemote(project);
    project.claude([addBox("First", file), addBox("Second", file)], twoCommits(file));
    assert.match(
      (await project.ralph(0, [command, "-c", "Tidy the API"])).lastLine,
      /^Waiting for your review: 2 boxes/,
    );
    assert.match(project.prompt(1), words);
    assert.match(project.prompt(1), /Tidy the API/);

    assert.match((await project.ralph(0, [command, "--push-every", "4"])).lastLine, /^Done: 2 box/);
    assert.match(project.prompt(3), /: Second\n/);
    assert.equal(unpushed(project), 0);
    assert.deepEqual([1, 2].map((n) => project.args(n).includes("--effort=high")), [command.endsWith(".ts"), false]);
  });
}

scenario("cleanup needs --context to fill its list", async (project) => {
  project.commit();
  project.claude([]);
  assert.match((await project.ralph("error", ["cleanup"])).lastLine, /cleanup: .* has no open box.* --context/);
  assert.equal(project.launches, 0);
});

scenario("examples/supervisor.ts calls an agent when its command fails", async (project) => {
  withRemote(project, { [TODO]: boxes("One", "Two") });
  project.program("make", "#!/bin/sh\necho broken; exit 1\n");
  project.claude([...twoCommits(), change, commit], [...twoCommits(), change, commit], [addBox("Repair")], doOne());
  assert.match((await project.ralph(0, [example("supervisor"), "--push-every", "4"])).lastLine, /^Done: 3 box/);
  assert.match(project.prompt(3), /^`make test` fails[^]*broken/);
  assert.equal(unpushed(project), 1);
});

scenario("examples/simple_supervisor.ts reviews every four commits", async (project) => {
  withRemote(project, { [TODO]: boxes("One", "Two") });
  project.claude(twoCommits(), twoCommits(), []);
  await project.ralph(0, [example("simple_supervisor"), "--push-every", "4"]);
  assert.match(project.prompt(3), /^Review the last few commits/);
  assert.deepEqual([project.launches, unpushed(project)], [3, 0]);
});

scenario("examples/continuous.ts goes on until no work is found", async (project) => {
  withRemote(project);
  project.claude([addBox("First")], doOne(), [addBox("Second")], doOne(), []);
  assert.match(
    (await project.ralph("no_tasks", [example("continuous"), "--push-every", "4"])).lastLine,
    /^No work was found/,
  );
  assert.deepEqual([project.launches, unpushed(project)], [5, 0]);
});
