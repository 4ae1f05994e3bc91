import assert from "node:assert/strict";
import fs from "node:fs";
import { isRunning, scenario, taskText } from "../support/project.ts";
import { claim, hang, reach, tick } from "../support/scripted_agent.ts";

const LOST = /The project's folder, .*my café, was moved or deleted during the run/;

for (const args of [["loop"], ["loop", "--parallel"], ["start", "alpha"]]) {
  scenario(
    `ralph ${args.join(" ")} stops when its folder is moved, and carries on in the new place`,
    async (project) => {
      project.task(undefined, "a");
      project.commit({ ".ralph/alpha.md": taskText(undefined, "a") });
      const work = "echo a > a.txt; git add a.txt; git commit -qm a";
      project.claude([reach("ready"), hang], [work, tick(), tick(".ralph/alpha.md"), claim]);
      const run = project.start(args);
      const agent = await project.reached("ready");
      const old = project.dir;
      fs.renameSync(old, project.dir += "-moved");
      const { code, lastLine } = await run.finished;
      assert.match(lastLine, LOST);
      assert.deepEqual([code, fs.existsSync(old), isRunning(agent)], [1, false, false]);
      await project.ralph(0, args);
    },
  );
}

scenario("a project's folder that is deleted is not made again", async (project) => {
  project.task(undefined, "a");
  project.claude([`until rm -rf '${project.dir}'; do :; done`]);
  assert.match((await project.ralph(1)).lastLine, LOST);
  assert.deepEqual([project.exists("."), project.launches], [false, 1]);
});

scenario("another folder at the project's path is not taken for it", async (project) => {
  project.task(undefined, "a");
  project.claude([`mv '${project.dir}' '${project.dir}-moved'; mkdir '${project.dir}'`, hang]);
  assert.match((await project.ralph(1)).lastLine, LOST);
  assert.ok(!project.exists(".ralph") && !project.exists(".git"));
});
