import assert from "node:assert/strict";
import { boxes, type Sandbox, scenario } from "../support/sandbox.ts";
import { change, commit, edit, reach, tick, tickAll, waitFor } from "../support/scripted_agent.ts";

const TASK = "RALPH_TASK.md";
const setUp = (box: Sandbox) => box.task("true", "Write the parser", "Handle unicode names", "Document the flags");
const dropUnicode = edit(TASK, "/unicode/d");

for (
  const [how, step] of Object.entries({
    deletes: edit(TASK, "/\\[ \\]/d"),
    fences: `awk '/unicode/ { print "\\n~~~" } 1; END { print "~~~" }' ${TASK} > t && mv t ${TASK}`,
    skips: edit(TASK, "s/\\[ \\]/[-]/"),
  })
) {
  scenario(`an agent that ${how} the open boxes gets one chance, and they are named`, async (box) => {
    setUp(box);
    box.claude([tick(), step], [change]);
    const { lastLine } = await box.ralph(1);
    assert.equal(lastLine, 'Boxes were dropped: "Handle unicode names", "Document the flags"');
    assert.equal(box.launches, 2);
    assert.match(box.prompt(2), /were dropped[^]*- Handle unicode names\n- Document the flags/);
    assert.equal((await box.status()).exit_reason, "criteria_dropped");
  });
}

scenario("a drop holds across restarts until it is accepted", async (box) => {
  setUp(box);
  box.claude([dropUnicode, tickAll(), commit], [change]);
  await box.ralph(1);
  box.git("clean", "-fdx");
  assert.match((await box.ralph(1)).lastLine, /Handle unicode names/);
  assert.equal(box.launches, 2);
  assert.match((await box.ralph(0, ["task", "accept"])).stdout, /dropped: Handle unicode names/);
  await box.ralph(0);
});

scenario("a box that the agent or the user puts back is no longer dropped", async (box) => {
  setUp(box);
  box.claude([dropUnicode, edit(TASK, "/flags/d")], [`echo '- [ ] Handle unicode names' >> ${TASK}`], [tickAll()]);
  assert.equal((await box.ralph(1)).lastLine, 'Boxes were dropped: "Document the flags"');
  box.write({ [TASK]: box.read(TASK) + boxes("Document the flags") });
  assert.match((await box.ralph(0)).lastLine, /3 of 3/);
});

scenario("task accept works in the middle of an iteration", async (box) => {
  setUp(box);
  box.claude([dropUnicode, tick()], [edit(TASK, "/flags/d"), reach("edited"), waitFor("accepted")]);
  const run = box.start();
  await box.reached("edited");
  await box.ralph(0, ["task", "accept"]);
  box.release("accepted");
  assert.equal((await run.finished).code, 0);
});

scenario("a note on a ticked box is an ordinary tick", async (box) => {
  box.task("true", "Write the parser");
  box.claude([edit(TASK, "s/\\[ \\] \\(.*\\)/[x] \\1 (see api.ts)/"), commit]);
  await box.ralph(0);
  const { dropped, boxes } = await box.report();
  assert.deepEqual([dropped, boxes[0].iteration], [[], 1]);
});

scenario("edits between runs are the user's, and a new task clears the record", async (box) => {
  setUp(box);
  box.claude([tick()], [edit(TASK, "/flags/d")], [change], [tickAll()]);
  await box.ralph(0, ["once"]);
  box.write({ [TASK]: box.read(TASK).replace(/.*unicode.*\n/, "") });
  assert.equal((await box.ralph(1)).lastLine, 'Boxes were dropped: "Document the flags"');
  box.task("true", "Paint the shed", "Feed the cat");
  await box.ralph(0);
});

scenario("the record belongs to one branch", async (box) => {
  setUp(box);
  box.claude([dropUnicode, tickAll(), commit], [change]);
  await box.ralph(1);
  await box.ralph(1, ["--branch", "made-by-ralph"]);
  box.git("switch", "-qc", "other");
  await box.ralph(0);
  box.git("switch", "-q", "main");
  await box.ralph(1);
});

scenario("when HEAD moves to a branch with another task, nothing is restored", async (box) => {
  setUp(box);
  box.git("switch", "-qc", "other");
  box.git("rm", "-q", TASK);
  box.commit();
  box.git("switch", "-q", "main");
  box.claude(["git switch -q other"], [tickAll()]);
  await box.ralph(1);
  assert.equal((await box.status()).exit_reason, "branch_changed");
  assert.equal(box.exists(TASK), false);
  box.git("switch", "-q", "main");
  await box.ralph(0);
});

scenario("an agent may branch off and carry on", async (box) => {
  setUp(box);
  box.claude(["git switch -qc feature", tick(), commit], [tickAll(), commit]);
  await box.ralph(0);
});

scenario("an agent may rename the branch, leave a detached HEAD, and merge its branch back", async (box) => {
  box.task("true", "Alpha", "Bravo", "Charlie", "Delta");
  box.git("switch", "-q", "--detach");
  box.claude(
    ["git switch -qc work", tick(), commit],
    ["git branch -m feature", tick(), commit],
    [tick(), commit, "git switch -q main", "git merge -q feature"],
    [tick(), commit],
  );
  await box.ralph(0);
});

scenario("an agent may name the branch of a repository with no commits", async (box) => {
  box.git("init", "-q");
  box.write({ [TASK]: boxes("Write the parser") });
  box.claude(["git switch -qc feature", tick(), commit]);
  await box.ralph(0);
});

scenario("with --dropped-boxes report a drop is listed, but dropping the last boxes still fails", async (box) => {
  setUp(box);
  box.claude([dropUnicode], [tickAll()], [edit(TASK, "/\\[ \\]/d")], [change]);
  assert.match((await box.ralph(0, ["--dropped-boxes", "report"])).stdout, /Dropped +Handle unicode names/);
  box.write({ [TASK]: box.read(TASK) + boxes("Support Windows") });
  assert.match((await box.ralph(1, ["--dropped-boxes", "report"])).lastLine, /dropped: "Support Windows"$/);
});

scenario("a new branch is no way to drop a box", async (box) => {
  setUp(box);
  box.claude([tick(), commit, "git switch -qc feature", dropUnicode, tickAll(), commit], [change]);
  for (const _run of [1, 2]) assert.equal((await box.ralph(1)).lastLine, 'Boxes were dropped: "Handle unicode names"');
});

scenario("a switch of branch between two iterations stops the run before the next", async (box) => {
  box.commit({ [TASK]: "- [x] Old work\n" });
  box.git("switch", "-qc", "feature");
  setUp(box);
  box.claude([change]);
  await box.ralph(1, ["--check", "git switch -q main", "--check-each"]);
  assert.deepEqual([box.launches, (await box.status()).exit_reason, box.read(TASK)], [
    1,
    "branch_changed",
    "- [x] Old work\n",
  ]);
});

scenario("task accept goes by the last run's task file", async (box) => {
  box.commit({ "plan.md": boxes("Write the parser", "Handle unicode names") });
  box.claude([edit("plan.md", "/unicode/d"), tick("plan.md")]);
  await box.ralph(1, ["--task", "plan.md"]);
  await box.ralph(0, ["task", "accept"]);
  await box.ralph(0, ["--task", "plan.md"]);
});
