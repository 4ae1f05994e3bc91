// No one box, and no one obstacle, may use up a night.
import assert from "node:assert/strict";
import { marks } from "../support/jobs.ts";
import { boxAgent, finishBox, given, withIds } from "../support/night.ts";
import { scenario, taskText } from "../support/project.ts";
import { change, commit, onlyTick } from "../support/scripted_agent.ts";

const times = (count: number, id: string) => Array(count).fill(id);

scenario("a box that never ticks goes behind the others once, and is parked at the cap", async (project) => {
  project.task("true", ...withIds("endless", "b", "c"));
  boxAgent(project, { endless: [[change, commit]] });
  const { stdout, lastLine } = await project.ralph("stagnation_detected");

  assert.deepEqual(given(project), [...times(8, "endless"), "b", "c", ...times(13, "endless")]);
  assert.equal(stdout.match(/POSTPONED "Build endless"/g)?.length, 1);
  assert.equal(marks(project), " xx");
  assert.deepEqual((await project.report()).parked, ["endless"]);
  assert.match(lastLine, /21 iterations in a row ended without a tick/);
  assert.equal(project.read("work.txt").trim().split("\n").length, 21);
});

scenario("a postponed box keeps its work, and its tick stands on all of it", async (project) => {
  project.task("true", ...withIds("long", "b"));
  boxAgent(project, { long: [...Array(8).fill([change, commit]), [onlyTick(), commit]] });
  await project.ralph(0);
  assert.deepEqual(given(project), [...times(8, "long"), "b", "long"]);
  assert.deepEqual((await project.report()).boxes[0].files, ["work.txt"]);
});

scenario("a long box with no other to go behind just goes on", async (project) => {
  project.task("true", ...withIds("long", "b needs: long"));
  boxAgent(project, { long: [...Array(17).fill([change]), finishBox] });
  assert.doesNotMatch((await project.ralph(0)).stdout, /POSTPONED|PARKED/);
});

scenario("a box that keeps the check red is not postponed, and is parked after a second turn", async (project) => {
  project.task("! cat broken", ...withIds("red", "b"));
  boxAgent(project, { red: [['echo "error $N" > broken', commit]] });
  assert.doesNotMatch((await project.ralph("stagnation_detected")).stdout, /POSTPONED/);
  assert.deepEqual(given(project), [...times(16, "red"), "b"]);
  assert.equal((await project.report()).check.passed, true);
});

scenario("a lock that a killed git left ends the run after a few launches, with git's words", async (project) => {
  project.task("true", "First thing", "Second thing");
  project.write({ ".git/index.lock": "" });
  project.claude([change, onlyTick()]);
  const { lastLine } = await project.ralph("stagnation_detected", ["--auto-commit"]);
  assert.match(lastLine, /^git refuses the commit: .*index\.lock/);
  assert.equal(project.launches, 4);
});

scenario("an own check that keeps failing alike ends the run, whatever else the agents change", async (project) => {
  project.commit({ "RALPH_TASK.md": taskText(undefined, ...withIds("a check: cat a.txt")).replace("[ ]", "[x]") });
  project.claude([change]);
  assert.match((await project.ralph("stagnation_detected")).lastLine, /same error: .*a\.txt/);
  assert.equal(project.launches, 5);
});

for (const folder of ["api", "services/api"]) {
  scenario(`below a folder that is no repository, a commit in ${folder} is progress`, async (project) => {
    project.write({ "PROMPT.md": "Work on the API.\n", [`${folder}/main.txt`]: "" });
    project.git("-C", folder, "init", "-q");
    const work = [`cd ${folder}`, change, commit];
    project.claude(work, work, work, work, ["echo $N > stamp"]);
    await project.ralph("stagnation_detected");
    assert.equal(project.launches, 4 + 3);
  });
}
