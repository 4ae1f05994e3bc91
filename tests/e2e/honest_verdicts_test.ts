import assert from "node:assert/strict";
import { scenario, taskText } from "../support/project.ts";
import { change, claim, edit, say, tickAll } from "../support/scripted_agent.ts";

const TASK = "RALPH_TASK.md";

scenario("a box that is ticked and reworded as a report under its label is done", async (project) => {
  project.task("true", "**Cache**: expire entries");
  project.claude([edit(TASK, "s/expire entries/added sweep()/"), tickAll()]);
  assert.doesNotMatch((await project.ralph(0)).output, /DROPPED/);
  assert.equal(project.launches, 1);
});

for (
  const [file, text, format] of [
    ["issues.jsonl", '{"title":"a","status":"open"}\n{"title":"b","status":"open"}\n', "JSON Lines"],
    ["tasks.txt", "tasks:\n  - title: a\n    completed: false\n", "YAML"],
  ]
) {
  scenario(`a plan in ${format} is refused before any agent starts`, async (project) => {
    project.commit({ [file]: text });
    project.claude([change, claim]);
    const { code, stderr } = await project.start(["--task", file]).finished;
    assert.notEqual(code, 0);
    assert.match(stderr, new RegExp(`${file}.* in ${format}`));
    assert.equal(project.launches, 0);
  });
}

scenario("a prose task is done on a marker that stands alone, not on one in a sentence", async (project) => {
  project.commit({ [TASK]: "Goal: a faster build\nSteps:\n- Measure\n- Cache\n" });
  project.claude(
    [change, say("Work remains, so I am holding back <ralph>COMPLETE</ralph>")],
    [change, say("All done. <ralph>COMPLETE</ralph>")],
  );
  await project.ralph(0);
  assert.equal(project.launches, 2);
});

for (const shell of ["sh", "bash"]) {
  scenario(`in ${shell}, tail does not hide a failing check, which is shown as it was written`, async (project) => {
    project.link("yes", ...shell === "bash" ? [shell] : []);
    const check = "yes | grep -q y && yes | sh -c 'read x; ls fixed' 2>&1 | tail -5";
    project.commit({ [TASK]: taskText(check, "First thing") });
    project.claude([tickAll(), claim], ["touch fixed"]);
    await project.ralph(0);
    assert.equal(project.launches, 2);
    assert.ok(project.read(".ralph/errors.log").includes(check));
    assert.doesNotMatch(project.prompt(2), />&-/);
  });
}
