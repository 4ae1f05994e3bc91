// `ralph resume` in a project whose status shows a run, but which has no stored command.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import { finishJob, jobAgent, marks } from "../support/jobs.ts";
import { boxes, ROOT, scenario, taskText, type TestProject } from "../support/project.ts";
import { change, commit, tick } from "../support/scripted_agent.ts";
import { unpackProject } from "../support/stored_project.ts";

const LAST_RUN = ".git/ralph/root/last-run.json";

function unpack(project: TestProject, fixture: string): void {
  unpackProject(project, project.read(join(ROOT, `tests/fixtures/stored_by_0_1_0/${fixture}.txt`)));
}

/** Runs one iteration, and deletes the command that it stored. */
async function runAndForget(project: TestProject, ...args: string[]): Promise<void> {
  await project.ralph("max_iterations", [...args, "-n", "1"]);
  fs.rmSync(project.path(LAST_RUN));
}

scenario("the advice after a crash of 0.1.0 carries the task on", async (project) => {
  unpack(project, "crashed_run");
  assert.match((await project.ralph(0, ["status"])).stdout, /`ralph resume`/);
  project.claude([tick(), commit]);
  const { stderr } = await project.ralph(0, ["resume"]);
  assert.match(stderr, /flags were not stored, so this is `ralph loop \S*RALPH_TASK.md\S*`/);
  assert.match(project.prompt(1), /this one box.*Document the flags/);
});

scenario("a named loop of 0.1.0 resumes without its name, and with its flags", async (project) => {
  unpack(project, "paused_loop");
  project.claude([tick(".ralph/api.md"), change, commit]);
  const { stderr } = await project.ralph("max_iterations", ["resume"]);
  assert.match(project.prompt(1), /iteration 3 of the loop "api"/);
  assert.equal((await project.report()).check.command, "test -e ready");
  assert.doesNotMatch(stderr, /not stored/);
});

scenario("a parallel run of 0.1.0 resumes in parallel", async (project) => {
  unpack(project, "killed_parallel_run");
  project.write({ [join(project.home, "go")]: "" });
  jobAgent(project, { begun: [finishJob] });
  await project.ralph(0, ["resume"]);
  assert.equal(project.launches, 1);
  assert.equal(marks(project), "xx");
});

scenario("the work of `ralph job` does not resume as a parallel run on this machine", async (project) => {
  project.task(undefined, "a", "b");
  project.remote();
  jobAgent(project);
  await project.ralph(0, ["job", "run", "job1"]);
  assert.match((await project.ralph(0, ["resume"])).stdout, /job1 is finished already/);
  await project.ralph("jobs_failed", ["job", "merge"]);
  fs.rmSync(project.path(LAST_RUN));
  assert.match((await project.ralph(1, ["resume"])).stderr, /see `ralph job list`/);
  assert.equal(project.launches, 1);
});

scenario("the last run's task file wins over the usual one, and lost flags are told", async (project) => {
  project.commit({ "RALPH_TASK.md": taskText("true", "Usual"), "other.md": boxes("First", "Second") });
  project.claude([tick("other.md"), change, commit]);
  await runAndForget(project, "--task", "other.md", "--check", "test -d .", "--max-cost", "5");
  const { stderr } = await project.ralph(0, ["resume", "--model", "small"]);
  assert.match(project.prompt(2), /this one box.*Second/);
  assert.match(stderr, /the agent claude, the check `test -d \.`, a budget of \$5/);
  assert.deepEqual(project.json(LAST_RUN).flags, { taskFile: "other.md", model: "small" });
});

for (const [name, plan] of Object.entries({ "its plan": { "fix_plan.md": boxes("One") }, "no plan": {} })) {
  scenario(`a prompt with ${name} resumes as a prompt`, async (project) => {
    project.commit({ "RALPH_TASK.md": taskText("true", "Usual"), "mine.md": "Polish the brass.\n", ...plan });
    project.claude([change, commit]);
    await runAndForget(project, "-p", "mine.md");
    await project.ralph("max_iterations", ["resume", "-n", "1"]);
    assert.match(project.prompt(2), /^Polish the brass/);
  });
}

scenario("a script is not taken for a prompt", async (project) => {
  const script = 'import { loop, work } from "ralph";\nloop({ taskFile: "list.md", run: () => work("Polish.") });\n';
  project.commit({ "polish.ts": script, "list.md": boxes("One") });
  project.claude([change, commit]);
  await runAndForget(project, "script", "polish.ts");
  assert.match((await project.ralph(1, ["resume"])).stderr, /"polish.ts", was not stored. Run that command again/);
  assert.equal(project.launches, 1);
});

scenario("a task that has never run is not started", async (project) => {
  project.task("true", "One");
  project.claude([tick(), commit]);
  assert.match((await project.ralph(1, ["resume"])).stderr, /no run to carry on/);
  assert.equal(project.launches, 0);
});
