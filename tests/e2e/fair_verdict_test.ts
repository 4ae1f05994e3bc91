// The verdict must not turn on what an agent never did, or never had the chance to do.
import assert from "node:assert/strict";
import { scenario, taskText } from "../support/sandbox.ts";
import { change, claim, commit, edit, replay, say, tick, tickAll } from "../support/scripted_agent.ts";

const TASK = "RALPH_TASK.md";

scenario("boxes that were written ticked do not finish a task that had none", async (box) => {
  box.commit({ [TASK]: "Port all forty modules.\n" });
  box.claude([`echo '- [x] Port the first' >> ${TASK}`, change], [change, claim]);
  await box.ralph(1, ["-n", "1"]);
  for (const _run of ["that is claimed", "that is done already"]) await box.ralph(0);
  assert.equal(box.launches, 2);
  assert.match(box.prompt(2), /ticked when it was written/);
});

scenario(
  "a launch that cannot log in uses neither the chance to restore a box nor the user's steering",
  async (box) => {
    box.task(undefined, "Write the parser", "Handle unicode names");
    const restore = `echo '- [ ] Handle unicode names' >> ${TASK}`;
    box.claude([edit(TASK, "/unicode/d")], [replay("not-logged-in", 1)], [restore], [tickAll()]);
    await box.ralph(1, ["once"]);
    await box.ralph(0, ["steer", "Leave billing alone"]);
    assert.match((await box.ralph(1)).lastLine, /Not logged in/);
    await box.ralph(0);
    assert.match(box.prompt(3), /Leave billing alone/);
  },
);

scenario("a test that one agent commits and another deletes is reported", async (box) => {
  box.task("true", "First thing", "Second thing");
  const write = (file: string) => `echo "test('${file}', f)" > ${file}`;
  box.claude([write("a.test.js"), tick(), commit, write("scratch.test.js")], ["rm *.test.js", tick(), commit]);
  await box.ralph(0);
  assert.match((await box.report()).weakened.join(), /^a\.test\.js was deleted[^,]*, with the test "a\.test\.js"\.$/);
});

scenario("the check of a new task is the user's, though an agent once chose the same", async (box) => {
  box.task("true", "First thing");
  box.claude([edit(TASK, "s/true/test -f proof/"), tick()], [tick()]);
  await box.ralph(0);
  box.write({ [TASK]: taskText("test -f proof", "Paint the shed") });
  assert.match((await box.ralph(1, ["-n", "1"])).lastLine, /`test -f proof` fails/);
});

scenario(
  "a session is resumed neither for other work, nor by the agent that takes over from a stuck one",
  async (box) => {
    box.commit({ "a.md": "- [ ] Alpha\n", "b.md": "- [ ] Bravo\n" });
    box.claude([say("Working"), change], [say("<ralph>GUTTER</ralph>")], [tick("b.md")]);
    await box.ralph(0, ["once", "--task", "a.md", "--continue"]);
    await box.ralph(0, ["--task", "b.md", "--continue", "--fallback", "claude:other"]);
    assert.deepEqual([2, 3].flatMap(box.args).filter((arg) => arg.startsWith("--resume")), []);
  },
);
