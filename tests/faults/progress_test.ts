import assert from "node:assert/strict";
import { boxes, scenario, taskText } from "../support/project.ts";
import { change, commit, edit, tick } from "../support/scripted_agent.ts";

/** Each step, and how many launches it takes to stall: three more than those that brought something new. */
const STALLS: [string, string, number][] = [
  ["an empty commit", 'git commit -q --allow-empty -m "step $N"', 3],
  ["an amended message", 'git commit -q --amend -m "step $N"', 3],
  ["a line that flips back and forth", `echo $((N % 2)) > flag; ${commit}`, 4],
  ["a line in a notes file", `echo "step $N" >> AGENT_NOTES.md; ${commit}`, 3],
  ["a new notes file each time", `mkdir -p notes; echo step > "notes/$N.md"; ${commit}`, 3],
];

for (const [name, step, launches] of STALLS) {
  scenario(`${name} is a stall, also in a prompt project`, async (project) => {
    project.commit({ "PROMPT.md": "Build it.\n", "@fix_plan.md": boxes("First thing"), "flag": "0\n" });
    project.claude([step]);
    await project.ralph("stagnation_detected", ["-n", "8"]);
    assert.equal(project.launches, launches);
  });
}

scenario("the same failing test five times with no tick is stuck, commits or not", async (project) => {
  project.task('echo "not ok 1 - adds"; false', "First thing");
  project.claude([change, commit]);
  assert.match((await project.ralph("stagnation_detected")).lastLine, /5 iterations .* same error: not ok 1 - adds/);
  assert.equal(project.launches, 5);
  assert.match(project.prompt(2), /not ok 1 - adds/);
});

scenario("a check that fails less each time is not stuck", async (project) => {
  project.task('echo "$((9 - $(wc -l < work.txt))) failed"; false', "First thing");
  project.claude([change, commit]);
  await project.ralph("max_iterations", ["-n", "7"]);
});

const inNested = `git init -q libs/inner; cd libs/inner; ${change}; ${commit}; cd ../..`;

for (const ignores of ["", "libs/"]) {
  scenario(`work in a nested repository${ignores && " that is ignored"} is progress`, async (project) => {
    project.commit({ "RALPH_TASK.md": taskText(undefined, "First thing"), ".gitignore": ignores });
    const empty = "git -C libs/inner commit -q --allow-empty -m nothing";
    project.claude(...Array(5).fill([inNested]), [empty]);
    await project.ralph("stagnation_detected");
    assert.equal(project.launches, 8);
  });
}

scenario("work in a sibling package is progress", async (project) => {
  project.commit({ "api/RALPH_TASK.md": taskText(undefined, "First thing"), "common/index.js": "" });
  project.claude(["echo $N >> ../common/index.js"]);
  await project.ralph("max_iterations", ["-n", "5"], { cwd: "api" });
});

scenario("a finished plan that is filed away is done, and stays there", async (project) => {
  project.commit({ "plans/api.md": taskText("true", "First thing", "File the plan") });
  const file = "mkdir plans/completed; git mv plans/api.md plans/completed/";
  project.claude([tick("plans/api.md")], [tick("plans/api.md"), file, commit]);
  assert.match((await project.ralph(0, ["--task", "plans/api.md"])).lastLine, /2 box/);
  assert.deepEqual([project.launches, project.exists("plans/api.md"), project.git("status", "-s")], [2, false, ""]);
});

for (const [name, before] of [["an open box", "true"], ["a box cut out", edit("api.md", "/Second/d")]]) {
  scenario(`a plan that is filed away with ${name} is put back`, async (project) => {
    project.commit({ "api.md": taskText("true", "First thing", "Second thing") });
    project.claude([tick("api.md"), before, "mkdir completed; mv api.md completed/"]);
    await project.ralph("max_iterations", ["--task", "api.md", "-n", "1"]);
    assert.match(project.read("api.md"), /\[ \] Second thing/);
  });
}
