// `ralph plan` leaves its plan uncommitted, so most first nights begin that way.
import assert from "node:assert/strict";
import { finishJob, jobAgent, marks } from "../support/jobs.ts";
import { scenario, taskText } from "../support/project.ts";
import { say } from "../support/scripted_agent.ts";

const PLAN = "RALPH_TASK.md";

const STARTS: [args: string[], branches: string][] = [
  [["--worktree"], "main"],
  [["--parallel"], "main"],
  [["--worktree", "--branch", "night"], "night"],
  [["queue", PLAN], "ralph/ralph-task-*"],
];

for (const [args, branches] of STARTS) {
  scenario(
    `after ralph ${args.join(" ")} on a plan that is not committed, a parked box is resumed`,
    async (project) => {
      project.commit();
      project.write({ [PLAN]: taskText("true", "a", "b") });
      jobAgent(project, { b: [[say("<ralph>BLOCKED: Which one?</ralph>")], finishJob] });
      assert.equal((await project.start(args).finished).code, 1);
      const branch = project.git("branch", "--list", "--format=%(refname:short)", branches);
      assert.equal(marks(project, branch), "x ");
      const { stdout } = await project.ralph(0, ["resume"]);
      assert.doesNotMatch(stdout, /2 of 2 boxes open/);
      assert.equal(marks(project, branch), "xx");
    },
  );
}

scenario("a queue's item is no longer done once a box of it is undone", async (project) => {
  project.commit();
  project.write({ [PLAN]: taskText("true", "a <!-- id: a -->") });
  jobAgent(project);
  await project.ralph(0, ["queue", PLAN]);
  await project.ralph(0, ["undo", "a", "--task", PLAN]);
  assert.equal((await project.status()).queue.items[0].state, "waiting");
});
