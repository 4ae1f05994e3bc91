// The morning after a run whose jobs landed on another branch than the checkout's.
import assert from "node:assert/strict";
import { assertTidy, finishJob, jobAgent, marks, promptsOf } from "../support/jobs.ts";
import { boxes, scenario, taskText, type TestProject } from "../support/project.ts";
import { claim, say } from "../support/scripted_agent.ts";

const PLAN = "RALPH_TASK.md";
const NIGHT = ["--branch", "night"];

const tell = async (project: TestProject, ...args: string[]) => (await project.ralph(0, args)).stdout;

const statuses = async (project: TestProject) =>
  JSON.parse(await tell(project, "task", "list", "--json")).map(({ status }: { status: string }) => status);

for (const mode of ["--worktree", "--parallel"]) {
  scenario(`after ${mode} --branch, each command acts on that branch`, async (project) => {
    project.task("true", "a", "b", "c", "d <!-- human -->");
    const start = project.git("rev-parse", "HEAD");
    jobAgent(project, {
      b: [finishJob, ["echo again > b.txt", claim]],
      c: [[say("<ralph>BLOCKED: which colour?</ralph>")], finishJob],
    });
    assert.match((await project.ralph("needs_person", [mode, ...NIGHT, "--auto-commit"])).stdout, /Branch +night\n/);
    assert.match(await tell(project, "report"), /2 of 4 ticked[^]*Branch +night\n/);
    assert.match(await tell(project, "status"), /2\/4 done/);

    assert.match(await tell(project, "task", "complete", "line_9"), /^On night: Ticked "/);
    assert.equal((await project.report()).tasks.done, 3);
    assert.deepEqual(await statuses(project), ["completed", "completed", "pending", "completed"]);

    assert.match(await tell(project, "undo", "line_6"), /Branch +night\n[^]*Taken back +a\.txt[^]*`true` passed/);
    assert.equal(project.git("ls-tree", "night", "a.txt"), "");
    await tell(project, "redo", "line_7", "it is too short");
    await tell(project, "answer", "line_8", "green");
    assert.equal(marks(project, "night"), "   x");
    assert.deepEqual((await project.report()).parked, []);
    assert.equal((await project.status()).tasks.done, 1);

    await project.ralph(0, ["resume"]);
    assert.match(promptsOf(project, "a")[1], /the user undid its work/);
    assert.match(promptsOf(project, "b")[1], /it is too short/);
    assert.match(promptsOf(project, "c")[1], /Answer: green/);
    assert.equal(project.git("rev-parse", "HEAD"), start);
    assertTidy(project);

    project.git("merge", "-q", "night");
    assert.match(await tell(project, "task", "add", "e"), /^Added/);
    assert.match(project.read(PLAN), /- \[ \] e/);
  });
}

scenario(
  "a plan that is not committed goes to the branch, as do later edits, and the checkout stays",
  async (project) => {
    project.commit();
    project.write({ [PLAN]: taskText("true", "a", "b") });
    jobAgent(project);
    await project.ralph(0, ["--worktree", ...NIGHT]);
    assert.equal(project.read(PLAN), taskText("true", "a", "b"));
    assert.equal(project.git("status", "--porcelain"), `?? ${PLAN}`);

    project.commit({ [PLAN]: taskText("true", "a", "b", "c") });
    await project.ralph(0, ["resume"]);
    assert.equal(marks(project, "night"), "xxx");
    assert.equal(project.launches, 3);

    await tell(project, "task", "add", "d");
    project.write({ [PLAN]: project.read(PLAN) + boxes("e") });
    assert.match((await project.ralph(1, ["resume"])).stderr, /in lines that have changed there too/);
  },
);

scenario("the commands find the night's record from any branch, and let go after a squash", async (project) => {
  project.task("true", "a", "b", "c");
  jobAgent(project);
  await project.ralph(0, ["--worktree", ...NIGHT]);
  project.git("switch", "-qc", "feature");
  await tell(project, "undo", "line_6");
  assert.equal(marks(project, "night"), " xx");

  project.git("switch", "-q", "night");
  await tell(project, "undo", "line_7");
  assert.equal(project.exists("b.txt"), false);

  project.git("switch", "-q", "main");
  project.git("merge", "-q", "--squash", "night");
  project.commit();
  assert.match(await tell(project, "task", "add", "d"), /^Added/);
});

scenario("undo on the branch reopens a box that changed nothing, in a project below the root", async (project) => {
  project.commit({ [`app/${PLAN}`]: taskText(undefined, "a", "b") });
  jobAgent(project, { a: [[say("<ralph>ALREADY: it is there</ralph>"), claim]] });
  const inApp = { cwd: "app" };
  await project.ralph(0, ["--worktree", ...NIGHT], inApp);
  await project.ralph(0, ["undo", "line_3"], inApp);
  assert.equal(marks(project, "night", `app/${PLAN}`), " x");
  await project.ralph(0, ["undo", "line_4"], inApp);
  assert.equal(project.git("ls-tree", "night", "app/b.txt"), "");
  assertTidy(project);
});

scenario("the check after an undo on the branch has the ignored files", async (project) => {
  project.commit({ ".gitignore": "deps/\n", [PLAN]: taskText("test -e deps/tool", "a") });
  project.write({ "deps/tool": "" });
  jobAgent(project);
  await project.ralph(0, ["--worktree", ...NIGHT]);
  assert.match(await tell(project, "undo", "line_6"), /`test -e deps\/tool` passed/);
  assert.equal(project.git("worktree", "list").split("\n").length, 1);
});
