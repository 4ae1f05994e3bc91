// What landings do to the plan, while the user does things to it with git.
import assert from "node:assert/strict";
import { finishJob, jobAgent, marks } from "../support/jobs.ts";
import { teammatePushes } from "../support/others.ts";
import { boxes, scenario, taskText } from "../support/project.ts";
import { reach, waitFor } from "../support/scripted_agent.ts";

const PLAN = "RALPH_TASK.md";

scenario("neighbouring boxes that ran side by side stay ticked after git pull --rebase", async (project) => {
  const names = ["a", "b", "c"];
  project.task(undefined, ...names);
  project.remote();
  jobAgent(
    project,
    Object.fromEntries(names.map((name) => [name, [[reach(name), ...names.map(waitFor), ...finishJob]]])),
  );
  await project.ralph(0, ["--parallel"]);
  const landed = project.git("rev-parse", "main");

  teammatePushes(project, { theirs: "" });
  project.git("pull", "-q", "--rebase");
  assert.equal(marks(project), "xxx");
  assert.equal(project.git("diff", "--name-only", landed, "main"), "theirs");
});

const STAGED = boxes("staged");
const HALF_DONE = boxes("b <!-- needs: nobody -->");

for (
  const [state, staged, written] of [
    ["has been edited since", STAGED, boxes("written")],
    ["has been put back since", STAGED, ""],
    ["is half done", HALF_DONE, HALF_DONE],
  ]
) {
  scenario(`a landing keeps the staged version of a plan that ${state}`, async (project) => {
    project.task(undefined, "a");
    const plan = project.read(PLAN);
    jobAgent(project, { a: [[reach("a"), waitFor("go"), ...finishJob]] });
    const run = project.start(["--worktree"]);
    await project.reached("a");
    project.write({ [PLAN]: plan + staged });
    project.git("add", PLAN);
    project.write({ [PLAN]: plan + written });
    project.release("go");
    const { output } = await run.finished;

    const ticked = plan.replace("[ ]", "[x]");
    assert.equal(project.git("show", `:${PLAN}`), (ticked + staged).trimEnd());
    assert.equal(project.read(PLAN), ticked + written);
    assert.equal(marks(project), "x");
    assert.match(output, /an edit to RALPH_TASK\.md is not taken in/);
  });
}

scenario("a run does not start by committing over a staged version of the plan", async (project) => {
  project.task(undefined, "a");
  project.write({ [PLAN]: taskText(undefined, "staged") });
  project.git("add", PLAN);
  project.write({ [PLAN]: taskText(undefined, "written") });
  jobAgent(project);
  assert.match((await project.ralph("error", ["--worktree"])).output, /RALPH_TASK\.md has changed since you staged it/);
  assert.match(project.git("show", `:${PLAN}`), /staged/);

  project.git("add", PLAN);
  await project.ralph(0, ["--worktree"]);
});
