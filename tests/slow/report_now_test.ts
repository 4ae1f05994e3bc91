// The report says how things stand now, and its commands keep their meaning.
import assert from "node:assert/strict";
import { blocked, boxAgent, finishBox, finishWith, withIds } from "../support/night.ts";
import { scenario, taskText, type TestProject } from "../support/project.ts";
import { commit, onlyTick, say } from "../support/scripted_agent.ts";

const TASK = "RALPH_TASK.md";
const text = async (project: TestProject) => (await project.ralph(0, ["report"])).stdout;
const page = async (project: TestProject) => project.read((await project.ralph(0, ["report", "--html"])).lastLine);
const shown = (project: TestProject, command: string) =>
  project.git(...command.split(" ").slice(1), "--name-only", "--", "*.txt");

scenario("once all is answered and ticked, no form of the report asks for anything", async (project) => {
  project.task("test ! -e broken", ...withIds("a", "b", "sign human"));
  boxAgent(project, {
    a: [[say("<ralph>QUESTION: which colour?</ralph>"), say("<ralph>QUESTION: which size?</ralph>"), ...finishBox]],
    b: [finishWith("touch broken"), [blocked("no token")]],
  });
  const { lastLine } = await project.ralph("needs_person");
  assert.match(lastLine, /3 need you/);
  assert.equal(
    (await text(project)).split("\n\n")[0].match(/^ {4}ralph /gm)?.length,
    3,
    "as many as the last line says",
  );
  assert.match(await page(project), /<h1>3 boxes need you[^]*git apply/);

  await project.ralph(0, ["answer", "a", "blue"]);
  await project.ralph(0, ["task", "complete", "sign"]);
  project.write({ [TASK]: project.read(TASK).replace("[ ]", "[x]") });
  assert.partialDeepStrictEqual(await project.report(), {
    tasks: { done: 3 },
    since_run: "changed",
    exit_reason: "needs_person",
  });
  const { parked, questions, yours, taken_out } = await project.report();
  assert.deepEqual([...parked, ...questions, ...yours, ...taken_out], []);
  assert.doesNotMatch(await text(project), /needs? you|git apply/i);
  assert.match(await page(project), /<h1>All 3 boxes are done/);
  assert.doesNotMatch(await page(project), /<h2>Needs you|git apply/);
});

scenario("a printed command means the same box after lines are added and the box is reworded", async (project) => {
  project.task("true", "Write the alpha parser", "Write the bravo printer", "Sign the release notes <!-- human -->");
  project.claude(["touch $N.txt", onlyTick(), commit]);
  await project.ralph("needs_person");
  const markup = await page(project);
  const [, bravo] = markup.match(/(?<=ralph undo )\w+/g) ?? [];
  const [sign] = markup.match(/(?<=ralph task complete )\w+/) ?? [];
  assert.doesNotMatch(markup, /line_\d/);

  const edited = project.read(TASK).replace("# Task", "# Task\nMore.").replace("bravo printer", "bravo printer well");
  project.commit({ [TASK]: edited.replace("release notes", "release notes today") });
  await project.ralph(0, ["task", "complete", sign]);
  await project.ralph(0, ["undo", bravo]);
  assert.deepEqual(project.read(TASK).match(/\[.\]/g), ["[x]", "[ ]", "[x]"]);
  assert.ok(project.exists("1.txt"));
  assert.partialDeepStrictEqual((await project.report()).boxes[1], { id: "line_8", stable_id: bravo });
});

scenario("a command that is pasted with its dots is refused", async (project) => {
  project.task("true", ...withIds("a"));
  boxAgent(project, { a: [[blocked("no token")]] });
  await project.ralph("needs_person");
  for (const verb of ["answer", "redo"]) assert.match((await project.ralph(2, [verb, "a", "..."])).stderr, /own words/);
  assert.deepEqual((await project.report()).parked, ["a"]);
});

scenario("after a new plan, the report has its boxes and offers no undo", async (project) => {
  project.task("true", ...withIds("a", "b"));
  boxAgent(project);
  await project.ralph(0);
  const { run_id } = await project.report();
  project.commit({ [TASK]: taskText("true", "Translate the manual", "Speed up the search") });

  const report = await project.report();
  assert.deepEqual(report.boxes.map(({ description }) => description), ["Translate the manual", "Speed up the search"]);
  assert.equal(report.since_run, "new_plan");
  assert.match(await text(project), new RegExp(`ralph report --run ${run_id}[^]*A new plan`));
  assert.doesNotMatch(await page(project), /Build a|ralph undo/);
  assert.match((await project.ralph(0, ["report", "--run", run_id])).stdout, /\[x\] Build a/);
});

scenario("back on the base branch, the report is still of the night's, and names it", async (project) => {
  project.task("true", ...withIds("a"));
  boxAgent(project);
  await project.ralph(0, ["--branch", "night"]);
  project.git("switch", "-q", "main");
  assert.partialDeepStrictEqual(await project.report(), { tasks: { done: 1 }, branch: "night" });
});

scenario("what the user has accepted is no longer held against the work", async (project) => {
  project.task("true", ...withIds("a", "b"));
  project.claude([`grep -v 'Build b' ${TASK} > new; mv new ${TASK}; touch a.txt`, onlyTick(), commit]);
  await project.ralph("criteria_dropped");
  await project.ralph(0, ["task", "accept"]);
  assert.deepEqual((await project.report()).dropped, []);
});

scenario("all of the work is what the branch has, after a box is taken out and another undone", async (project) => {
  project.task("test ! -e broken", ...withIds("a", "b", "c"));
  boxAgent(project, { c: [finishWith("touch broken"), [blocked("no")]] });
  await project.ralph("needs_person");
  assert.equal(shown(project, (await project.report()).task.diff), "a.txt\nb.txt");
  await project.ralph(0, ["undo", "a"]);
  assert.equal(shown(project, (await project.report()).task.diff), "b.txt");
});

for (
  const [check, flags, proof, evidence] of [
    ["false", [], "claimed", "the check fails"],
    [undefined, [], "claimed", "there is no check"],
    ["true", ["--review"], "reviewed", "a fresh agent read its change, and approved it"],
  ]
) {
  scenario(`a box is ${proof} because ${evidence}`, async (project) => {
    project.task(check, "Build a");
    project.claude(["touch a.txt", onlyTick(), commit], [say("<ralph>APPROVE</ralph>")]);
    const { stdout } = await project.start([...flags, "-n", "1"]).finished;
    assert.partialDeepStrictEqual((await project.report()).boxes, [{ proof, evidence }]);
    assert.match(stdout, new RegExp(`TICKED "Build a", (only )?${proof}: `));
  });
}
