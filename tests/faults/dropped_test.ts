import assert from "node:assert/strict";
import { boxes, scenario, type TestProject } from "../support/project.ts";
import { change, commit, edit, reach, tick, tickAll, waitFor } from "../support/scripted_agent.ts";

const TASK = "RALPH_TASK.md";
const setUp = (project: TestProject) =>
  project.task("true", "Write the parser", "Handle unicode names", "Document the flags");
const dropUnicode = edit(TASK, "/unicode/d");

for (
  const [how, step] of Object.entries({
    deletes: edit(TASK, "/\\[ \\]/d"),
    fences: `awk '/unicode/ { print "\\n~~~" } 1; END { print "~~~" }' ${TASK} > t && mv t ${TASK}`,
    skips: edit(TASK, "s/\\[ \\]/[-]/"),
  })
) {
  scenario(`an agent that ${how} the open boxes gets one chance, and they are named`, async (project) => {
    setUp(project);
    project.claude([tick(), step], [change]);
    const { lastLine } = await project.ralph("criteria_dropped");
    assert.equal(lastLine, 'Boxes were dropped: "Handle unicode names", "Document the flags"');
    assert.equal(project.launches, 2);
    assert.match(project.prompt(2), /were dropped[^]*- Handle unicode names\n- Document the flags/);
    assert.equal((await project.status()).exit_reason, "criteria_dropped");
  });
}

scenario("a drop holds across restarts until it is accepted", async (project) => {
  setUp(project);
  project.claude([dropUnicode, tickAll(), commit], [change]);
  await project.ralph("criteria_dropped");
  project.git("clean", "-fdx");
  assert.match((await project.ralph("criteria_dropped")).lastLine, /Handle unicode names/);
  assert.equal(project.launches, 2);
  assert.match((await project.ralph(0, ["task", "accept"])).stdout, /dropped: Handle unicode names/);
  await project.ralph(0);
});

scenario("a box that the agent or the user puts back is no longer dropped", async (project) => {
  setUp(project);
  project.claude([dropUnicode, edit(TASK, "/flags/d")], [`echo '- [ ] Handle unicode names' >> ${TASK}`], [tickAll()]);
  assert.equal((await project.ralph("criteria_dropped")).lastLine, 'Boxes were dropped: "Document the flags"');
  project.write({ [TASK]: project.read(TASK) + boxes("Document the flags") });
  assert.match((await project.ralph(0)).lastLine, /Done: 3 box/);
});

scenario("task accept works in the middle of an iteration", async (project) => {
  setUp(project);
  project.claude([dropUnicode, tick()], [edit(TASK, "/flags/d"), reach("edited"), waitFor("accepted")]);
  const run = project.start();
  await project.reached("edited");
  await project.ralph(0, ["task", "accept"]);
  project.release("accepted");
  assert.equal((await run.finished).code, 0);
});

scenario("a note on a ticked box is an ordinary tick", async (project) => {
  project.task("true", "Write the parser");
  project.claude([edit(TASK, "s/\\[ \\] \\(.*\\)/[x] \\1 (see api.ts)/"), change, commit]);
  await project.ralph(0);
  const { dropped, boxes } = await project.report();
  assert.deepEqual([dropped, boxes[0].iteration], [[], 1]);
});

scenario("edits between runs are the user's, and a new task clears the record", async (project) => {
  setUp(project);
  project.claude([tick()], [edit(TASK, "/flags/d")], [change], [tickAll()]);
  await project.ralph(0, ["once"]);
  project.write({ [TASK]: project.read(TASK).replace(/.*unicode.*\n/, "") });
  assert.equal((await project.ralph("criteria_dropped")).lastLine, 'Boxes were dropped: "Document the flags"');
  project.task("true", "Paint the shed", "Feed the cat");
  await project.ralph(0);
});

scenario("the record belongs to one branch", async (project) => {
  setUp(project);
  project.claude([dropUnicode, tickAll(), commit], [change]);
  await project.ralph("criteria_dropped");
  await project.ralph("criteria_dropped", ["--branch", "made-by-ralph"]);
  project.git("switch", "-qc", "other");
  await project.ralph(0);
  project.git("switch", "-q", "main");
  await project.ralph("criteria_dropped");
});

scenario("when HEAD moves to a branch with another task, nothing is restored", async (project) => {
  setUp(project);
  project.git("switch", "-qc", "other");
  project.git("rm", "-q", TASK);
  project.commit();
  project.git("switch", "-q", "main");
  project.claude(["git switch -q other"], [tickAll()]);
  await project.ralph("branch_changed");
  assert.equal((await project.status()).exit_reason, "branch_changed");
  assert.equal(project.exists(TASK), false);
  project.git("switch", "-q", "main");
  await project.ralph(0);
});

scenario("an agent may branch off and carry on", async (project) => {
  setUp(project);
  project.claude(["git switch -qc feature", tick(), commit], [tickAll(), commit]);
  await project.ralph(0);
});

scenario("an agent may rename the branch, leave a detached HEAD, and merge its branch back", async (project) => {
  project.task("true", "Alpha", "Bravo", "Charlie", "Delta");
  project.git("switch", "-q", "--detach");
  project.claude(
    ["git switch -qc work", tick(), commit],
    ["git branch -m feature", tick(), commit],
    [tick(), commit, "git switch -q main", "git merge -q feature"],
    [tick(), commit],
  );
  await project.ralph(0);
});

scenario("an agent may name the branch of a repository with no commits", async (project) => {
  project.git("init", "-q");
  project.write({ [TASK]: boxes("Write the parser") });
  project.claude(["git switch -qc feature", tick(), commit]);
  await project.ralph(0);
});

scenario("with --dropped-boxes report a drop is listed, but dropping the last boxes still fails", async (project) => {
  setUp(project);
  project.claude([dropUnicode], [tickAll()], [edit(TASK, "/\\[ \\]/d")], [change]);
  assert.match((await project.ralph(0, ["--dropped-boxes", "report"])).stdout, /Dropped +Handle unicode names/);
  project.write({ [TASK]: project.read(TASK) + boxes("Support Windows") });
  assert.match(
    (await project.ralph("criteria_dropped", ["--dropped-boxes", "report"])).lastLine,
    /dropped: "Support Windows"$/,
  );
});

scenario("a new branch is no way to drop a box", async (project) => {
  setUp(project);
  project.claude([tick(), commit, "git switch -qc feature", dropUnicode, tickAll(), commit], [change]);
  for (const _run of [1, 2]) {
    assert.equal((await project.ralph("criteria_dropped")).lastLine, 'Boxes were dropped: "Handle unicode names"');
  }
});

scenario("a switch of branch between two iterations stops the run before the next", async (project) => {
  project.commit({ [TASK]: "- [x] Old work\n" });
  project.git("switch", "-qc", "feature");
  setUp(project);
  project.claude([change]);
  await project.ralph("branch_changed", ["--check", "test ! -e work.txt || git switch -q main"]);
  assert.deepEqual([project.launches, (await project.status()).exit_reason, project.read(TASK)], [
    1,
    "branch_changed",
    "- [x] Old work\n",
  ]);
});

scenario("task accept goes by the last run's task file", async (project) => {
  project.commit({ "plan.md": boxes("Write the parser", "Handle unicode names") });
  project.claude([edit("plan.md", "/unicode/d"), tick("plan.md")]);
  await project.ralph("criteria_dropped", ["--task", "plan.md"]);
  await project.ralph(0, ["task", "accept"]);
  await project.ralph(0, ["--task", "plan.md"]);
});
