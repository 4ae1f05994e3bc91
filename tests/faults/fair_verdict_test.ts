// The verdict must not turn on what an agent never did, or never had the chance to do.
import assert from "node:assert/strict";
import { scenario, taskText } from "../support/project.ts";
import { change, claim, commit, edit, replay, say, tick, tickAll } from "../support/scripted_agent.ts";

const TASK = "RALPH_TASK.md";

scenario("boxes that were written ticked do not finish a task that had none", async (project) => {
  project.commit({ [TASK]: "Port all forty modules.\n" });
  project.claude([`echo '- [x] Port the first' >> ${TASK}`, change], [change, claim]);
  await project.ralph("max_iterations", ["-n", "1"]);
  for (const _run of ["that is claimed", "that is done already"]) await project.ralph(0);
  assert.equal(project.launches, 2);
  assert.match(project.prompt(2), /ticked when it was written/);
});

scenario(
  "a launch that cannot log in uses neither the chance to restore a box nor the user's steering",
  async (project) => {
    project.task(undefined, "Write the parser", "Handle unicode names");
    const restore = `echo '- [ ] Handle unicode names' >> ${TASK}`;
    project.claude([edit(TASK, "/unicode/d")], [replay("not-logged-in", 1)], [restore], [tickAll()]);
    await project.ralph("criteria_dropped", ["once"]);
    await project.ralph(0, ["steer", "Leave billing alone"]);
    assert.match((await project.ralph("agent_error")).lastLine, /Not logged in/);
    await project.ralph(0);
    assert.match(project.prompt(3), /Leave billing alone/);
  },
);

scenario("a test that one agent commits and another deletes is reported", async (project) => {
  project.task("true", "First thing", "Second thing");
  const write = (file: string) => `echo "test('${file}', f)" > ${file}`;
  project.claude([write("a.test.js"), tick(), commit, write("scratch.test.js")], ["rm *.test.js", tick(), commit]);
  await project.ralph(0, ["--no-strict"]);
  assert.match(
    (await project.report()).weakened.join(),
    /^a\.test\.js was deleted[^,]*, with the test "a\.test\.js"\.$/,
  );
});

scenario("the check of a new task is the user's, though an agent once chose the same", async (project) => {
  project.task("true", "First thing");
  project.claude([edit(TASK, "s/true/test -f proof/"), tick()], [tick()]);
  await project.ralph(0);
  project.write({ [TASK]: taskText("test -f proof", "Paint the shed") });
  assert.match((await project.ralph("max_iterations", ["-n", "1"])).lastLine, /`test -f proof` fails/);
});

scenario(
  "a session is resumed neither for other work, nor by the agent that takes over from a stuck one",
  async (project) => {
    project.commit({ "a.md": "- [ ] Alpha\n", "b.md": "- [ ] Bravo\n" });
    project.claude([say("Working"), change], [say("<ralph>GUTTER</ralph>")], [tick("b.md")]);
    await project.ralph(0, ["once", "--task", "a.md", "--continue"]);
    await project.ralph(0, ["--task", "b.md", "--continue", "--fallback", "claude:other"]);
    assert.deepEqual([2, 3].flatMap(project.args).filter((arg) => arg.startsWith("--resume")), []);
  },
);
