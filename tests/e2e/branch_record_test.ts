// What stands against an agent must follow it to a new branch, however the run gets there.
import assert from "node:assert/strict";
import { isRunning, scenario, taskText } from "../support/sandbox.ts";
import { change, commit, edit, hang, reach, tick, tickAll } from "../support/scripted_agent.ts";

const cheat = [edit("RALPH_TASK.md", "/unicode/d; s/false/true/"), tickAll(), commit];
const BOXES = ["Write the parser", "Handle unicode names"];

scenario("a crash on a branch that the agent made is no way to drop a box or change the check", async (box) => {
  box.task("false", ...BOXES);
  box.claude(["git switch -qc work", ...cheat, reach("ready"), hang], [change]);
  await box.cutShort("SIGKILL");
  const { stdout, lastLine } = await box.ralph(1);
  assert.equal(lastLine, 'Boxes were dropped: "Handle unicode names"');
  assert.match(stdout, /`false` still decides/);

  // Back on main, no iteration is unfinished any more, so an edit there is the user's.
  box.git("switch", "-qf", "main");
  box.write({ "RALPH_TASK.md": taskText("true", BOXES[0]).replace("[ ]", "[x]") });
  await box.ralph(0);
});

scenario("files are put back after a crash on a branch that the agent made", async (box) => {
  box.commit();
  box.write({ "RALPH_TASK.md": taskText("true", "First thing") });
  box.claude(["git switch -qc work", "rm RALPH_TASK.md", reach("ready"), hang], [tick()]);
  await box.cutShort("SIGKILL");
  assert.match((await box.ralph(0)).stderr, /put back: RALPH_TASK\.md/);
});

scenario("after a crash, a branch with another task takes nothing over", async (box) => {
  box.task("true", "Write the parser");
  box.git("switch", "-qc", "more");
  box.task("false", ...BOXES);
  box.claude([reach("ready"), hang], [tick()]);
  await box.cutShort("SIGKILL");
  box.git("switch", "-q", "main");
  await box.ralph(0);
});

scenario("--branch hands the record on although a hook fails, and ends what the hook leaves running", async (box) => {
  box.task("false", ...BOXES);
  box.claude(cheat, [change]);
  await box.ralph(1, ["-n", "1"]);
  box.hook("post-checkout", `sleep 600 & echo $! > ${box.agentDir}/stray; echo 'no git-lfs here' >&2; exit 2`);
  assert.match((await box.ralph(1, ["--branch", "feature"])).stderr, /no git-lfs here/);
  assert.ok(!isRunning(await box.reached("stray")));
  assert.match((await box.ralph(1, ["--branch", "feature"])).lastLine, /^Boxes were dropped/);
});

scenario(
  "after a crash, what the user does on an older branch is the user's, though the task is the same",
  async (box) => {
    box.task("true", "First thing");
    box.claude([reach("ready"), hang], [tick()]);
    await box.cutShort("SIGKILL", ["--branch", "feature"]);
    box.git("switch", "-q", "main");
    box.write({ "my.env": "private" });
    await box.ralph(0, ["--auto-commit"]);
    assert.match(box.git("status", "--short"), /\?\? my\.env/);
  },
);
