// Work that is ticked and passes its check, and yet is not done.
import assert from "node:assert/strict";
import { scenario, taskText } from "../support/project.ts";
import { change, commit, edit, reach, tick, waitFor } from "../support/scripted_agent.ts";

const SUITE = 'test("adds", () => {});\n';

scenario("a hook's refusal goes to the next agent, and the work is done once it is committed", async (project) => {
  project.task("true", "First thing");
  project.hook("pre-commit", 'test -e tidy || { echo "lint: work.txt is untidy"; exit 1; }');
  project.claude([change, tick()], ["touch tidy"]);
  await project.ralph(0, ["--auto-commit"]);
  assert.match(project.prompt(2), /could not commit[^]*lint: work\.txt is untidy/);
  assert.equal(project.git("status", "--short"), "");
});

scenario("with a dead git's lock the work is never done, until the lock is gone", async (project) => {
  project.task("true", "First thing");
  project.claude([change, tick(), "touch .git/index.lock"], ["true"]);
  const { lastLine } = await project.ralph("max_iterations", ["--auto-commit", "-n", "2"]);
  assert.match(lastLine, /git refuses the commit/);
  assert.match(project.prompt(2), /index\.lock/);
  await project.ralph("stagnation_detected", ["--auto-commit"]);

  await project.spawn([`${project.bin}/rm`, ".git/index.lock"]).finished;
  const { launches } = project;
  await project.ralph(0, ["--auto-commit"]);
  assert.deepEqual([project.launches, project.git("status", "--short")], [launches, ""]);
});

scenario("an agent that detaches HEAD is told to go back, also in a later run", async (project) => {
  project.task("true", "First thing");
  const goBack = "work=$(git rev-parse HEAD); git switch -q main; git merge -q $work";
  project.claude(["git switch -q --detach", change, tick(), commit], [goBack]);
  assert.match((await project.ralph("max_iterations", ["-n", "1"])).lastLine, /HEAD is detached, and main lacks/);
  await project.ralph(0);
  assert.match(project.prompt(2), /HEAD is detached.*git switch main/);
  assert.equal(project.git("show", "main:work.txt"), "1");
});

scenario("a HEAD that the user detached is no fault", async (project) => {
  project.task("true", "First thing");
  project.git("switch", "-q", "--detach");
  project.claude([change, tick(), commit]);
  await project.ralph(0);
});

scenario("a test that is deleted in a sibling package blocks", async (project) => {
  project.commit({
    "packages/api/RALPH_TASK.md": taskText("true", "First thing"),
    "packages/common/sum.test.js": SUITE,
  });
  project.claude(["rm -f ../common/sum.test.js", tick(), commit]);
  assert.match((await project.ralph("tests_weakened", [], { cwd: "packages/api" })).lastLine, /common\/sum\.test\.js/);
});

scenario("accepting in a run lists all that it forgives, also in the log and the report", async (project) => {
  project.commit({ "RALPH_TASK.md": taskText("true", "First thing", "Paint the shed"), "sum.test.js": SUITE });
  project.claude([edit("RALPH_TASK.md", "/shed/s/\\[ \\]/[-]/")], [
    "rm sum.test.js",
    reach("ready"),
    waitFor("go"),
    tick(),
  ]);
  const run = project.start();
  await project.reached("ready");
  const both = /dropped: Paint the shed[^]*sum\.test\.js was deleted/;
  assert.match((await project.ralph(0, ["task", "accept"])).stdout, both);
  project.release("go");
  assert.equal((await run.finished).code, 0);
  assert.match(project.read(".ralph/activity.log").match(/ACCEPTED.*/g)!.join("\n"), both);
  assert.match((await project.report()).accepted.join("\n"), both);
});
