// What stands against an agent must follow it to a new branch, however the run gets there.
import assert from "node:assert/strict";
import { boxAgent, feature, finishWith, withIds } from "../support/night.ts";
import { isRunning, scenario, taskText } from "../support/project.ts";
import { change, commit, edit, hang, reach, tick, tickAll } from "../support/scripted_agent.ts";

const cheat = [edit("RALPH_TASK.md", "/unicode/d; s/false/true/"), tickAll(), commit];
const BOXES = ["Write the parser", "Handle unicode names"];

scenario("a crash on a branch that the agent made is no way to drop a box or change the check", async (project) => {
  project.task("false", ...BOXES);
  project.claude(["git switch -qc work", ...cheat, reach("ready"), hang], [change]);
  await project.cutShort("SIGKILL");
  const { stdout, lastLine } = await project.ralph("criteria_dropped");
  assert.equal(lastLine, 'Boxes were dropped: "Handle unicode names"');
  assert.match(stdout, /`false` still decides/);

  // Back on main, no iteration is unfinished any more, so an edit there is the user's.
  project.git("switch", "-qf", "main");
  project.write({ "RALPH_TASK.md": taskText("echo mine", BOXES[0]).replace("[ ]", "[x]") });
  await project.ralph(0);
});

scenario("files are put back after a crash on a branch that the agent made", async (project) => {
  project.commit();
  project.write({ "RALPH_TASK.md": taskText("true", "First thing") });
  project.claude(["git switch -qc work", "rm RALPH_TASK.md", reach("ready"), hang], [tick()]);
  await project.cutShort("SIGKILL");
  assert.match((await project.ralph(0)).stderr, /put back: RALPH_TASK\.md/);
});

scenario("after a crash, a branch with another task takes nothing over", async (project) => {
  project.task("true", "Write the parser");
  project.git("switch", "-qc", "more");
  project.task("false", ...BOXES);
  project.claude([reach("ready"), hang], [tick()]);
  await project.cutShort("SIGKILL");
  project.git("switch", "-q", "main");
  await project.ralph(0);
});

scenario(
  "--branch hands the record on although a hook fails, and ends what the hook leaves running",
  async (project) => {
    project.task("false", ...BOXES);
    project.claude(cheat, [change]);
    await project.ralph("criteria_dropped", ["-n", "1"]);
    project.hook(
      "post-checkout",
      `sleep 600 & echo $! > ${project.agentDir}/stray; echo 'no git-lfs here' >&2; exit 2`,
    );
    assert.match((await project.ralph(1, ["--branch", "feature"])).stderr, /no git-lfs here/);
    assert.ok(!isRunning(await project.reached("stray")));
    assert.match((await project.ralph("criteria_dropped", ["--branch", "feature"])).lastLine, /^Boxes were dropped/);
  },
);

scenario(
  "after a crash, what the user does on an older branch is the user's, though the task is the same",
  async (project) => {
    project.task("true", "First thing");
    project.claude([reach("ready"), hang], [tick()]);
    await project.cutShort("SIGKILL", ["--branch", "feature"]);
    project.git("switch", "-q", "main");
    project.write({ "my.env": "private" });
    await project.ralph(0, ["--auto-commit"]);
    assert.match(project.git("status", "--short"), /\?\? my\.env/);
  },
);

const ALL_TESTS = "for test in tests/*.sh; do sh $test || exit 1; done";
const proofsOf = async (project) => (await project.report()).boxes.map(({ proof }) => proof);

function twoFeatures(project, ...beforeB: string[]) {
  project.write({ "tests/base.sh": "true\n" });
  project.task(ALL_TESTS, ...withIds("a", "b"));
  boxAgent(project, { a: [finishWith(feature("a"))], b: [finishWith(...beforeB, feature("b"))] });
}

const WAYS_TO_BRANCH = [["--branch", ["--branch", "feat"], []], ["the agent", [], ["git switch -qc feat"]]];

for (const [maker, flags, steps] of WAYS_TO_BRANCH) {
  scenario(`a box that was proved on a branch from ${maker} is not proved on the one before`, async (project) => {
    twoFeatures(project, ...steps);
    await project.ralph("max_iterations", ["-n", "1"]);
    await project.ralph(0, flags);
    assert.deepEqual(await proofsOf(project), ["proved", "proved"]);

    project.git("switch", "-q", "main");
    await project.ralph(0, ["task", "complete", "b"]);
    await project.ralph(0);
    assert.deepEqual(await proofsOf(project), ["proved", "claimed"]);
  });
}

scenario("a box that is worked on again loses its old proof", async (project) => {
  twoFeatures(project);
  await project.ralph("max_iterations", ["-n", "1"]);
  project.git("revert", "--no-edit", "HEAD");
  project.claude([change, commit]);
  await project.ralph("max_iterations", ["-n", "1"]);
  await project.ralph(0, ["task", "complete", "a"]);
  await project.ralph("max_iterations", ["-n", "1"]);
  assert.deepEqual(await proofsOf(project), ["claimed", null]);
});
