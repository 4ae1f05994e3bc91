import assert from "node:assert/strict";
import fs from "node:fs";
import { isRunning, scenario, taskText } from "../support/sandbox.ts";
import { claim, hang, reach, tick } from "../support/scripted_agent.ts";

const LOST = /The project's folder, .*project, was moved or deleted during the run/;

for (const args of [["loop"], ["loop", "--parallel"], ["start", "alpha"]]) {
  scenario(`ralph ${args.join(" ")} stops when its folder is moved, and carries on in the new place`, async (box) => {
    box.task(undefined, "a");
    box.commit({ ".ralph/alpha.md": taskText(undefined, "a") });
    const work = "echo a > a.txt; git add a.txt; git commit -qm a";
    box.claude([reach("ready"), hang], [work, tick(), tick(".ralph/alpha.md"), claim]);
    const run = box.start(args);
    const agent = await box.reached("ready");
    const old = box.dir;
    fs.renameSync(old, box.dir += "-moved");
    const { code, lastLine } = await run.finished;
    assert.match(lastLine, LOST);
    assert.deepEqual([code, fs.existsSync(old), isRunning(agent)], [1, false, false]);
    await box.ralph(0, args);
  });
}

scenario("a project's folder that is deleted is not made again", async (box) => {
  box.task(undefined, "a");
  box.claude([`until rm -rf '${box.dir}'; do :; done`]);
  assert.match((await box.ralph(1)).lastLine, LOST);
  assert.deepEqual([box.exists("."), box.launches], [false, 1]);
});

scenario("another folder at the project's path is not taken for it", async (box) => {
  box.task(undefined, "a");
  box.claude([`mv '${box.dir}' '${box.dir}-moved'; mkdir '${box.dir}'`, hang]);
  assert.match((await box.ralph(1)).lastLine, LOST);
  assert.ok(!box.exists(".ralph") && !box.exists(".git"));
});
