// Jobs do not wait for one another's checks, and yet every commit that lands has passed its own.
import assert from "node:assert/strict";
import { assertTidy, finishJob, jobAgent, marks, promptsOf, worktrees } from "../support/jobs.ts";
import { boxAgent, feature, finishBox, finishWith, given, withIds } from "../support/night.ts";
import { isRunning, scenario, taskText, type TestProject } from "../support/project.ts";
import { claim, reach, waitFor } from "../support/scripted_agent.ts";
import { until } from "../support/until.ts";

const PARALLEL = ["loop", "--parallel"];

/**
 * Jobs a, b and c finish in that order, each once the merge of the one before is being checked. A check is named by the
 * jobs that it has, such as "ab", and is held until "go". `inB` is more work for job b.
 */
function threeInLine(project: TestProject, ...inB: string[]) {
  const check = [
    `AGENT=${project.agentDir}`,
    "jobs=$(cat a.txt b.txt c.txt 2>/dev/null | tr -d '\\n')",
    `echo "-$jobs" >> "$AGENT/checks"`,
    `if [ -n "$jobs" ]; then ${reach("$jobs")}; ${waitFor("go")}; fi`,
    "test ! -e broken || exit 1",
    `git rev-parse HEAD >> "$AGENT/passed"`,
  ];
  project.commit({ "check.sh": check.join("\n"), "RALPH_TASK.md": taskText("sh check.sh", "a", "b", "c") });
  jobAgent(project, { b: [[waitFor("a"), ...inB, ...finishJob], [claim]], c: [[waitFor("ab"), ...finishJob]] });
}

const linesOf = (project: TestProject, name: string) => project.read(`${project.agentDir}/${name}`).trim().split("\n");

function assertLandingsPassed(project: TestProject, count: number) {
  const landed = project.git("log", "--first-parent", "--merges", "--format=%H", "main").split("\n");
  assert.equal(landed.length, count);
  assert.deepEqual(landed.filter((commit) => !linesOf(project, "passed").includes(commit)), []);
}

scenario("the checks of three merges run at once, and none is run again", async (project) => {
  threeInLine(project);
  const run = project.start(PARALLEL);
  await project.reached("abc");
  assert.equal(marks(project), "   ");
  project.release("go");

  assert.equal((await run.finished).code, 0);
  assert.deepEqual(linesOf(project, "checks"), ["-", "-a", "-ab", "-abc"]);
  assertLandingsPassed(project, 3);
  assert.deepEqual((await project.report()).boxes.map(({ proof }) => proof), ["checked", "checked", "checked"]);
  assertTidy(project);
});

scenario(
  "a job that fails in the middle of the line does not land, and is not held against the next",
  async (project) => {
    threeInLine(project, "touch broken");
    const run = project.start(PARALLEL);
    await project.reached("abc");
    project.release("go");
    const { stdout } = await run.finished;

    assert.equal(marks(project), "x x");
    assertLandingsPassed(project, 2);
    assert.equal(promptsOf(project, "c").length, 1);
    assert.doesNotMatch(stdout, /\[job3\].*fail/);
    assert.equal((await project.report()).flaky_check, false);
  },
);

scenario("a commit of the user's has the whole line checked again on top of it", async (project) => {
  threeInLine(project);
  const run = project.start(PARALLEL);
  await project.reached("abc");
  project.commit({ mine: "kept\n" });
  project.release("go");

  assert.equal((await run.finished).code, 0);
  assert.equal(project.git("show", "main:mine"), "kept");
  assertLandingsPassed(project, 3);
  assertTidy(project);
});

for (const signal of ["SIGKILL", "SIGINT"] as const) {
  scenario(`${signal} ends the checks of the whole line, and the next run lands it without agents`, async (project) => {
    threeInLine(project);
    const run = project.start(PARALLEL);
    const pids = [await project.reached("a"), await project.reached("ab"), await project.reached("abc")];
    run.kill(signal);
    await run.finished;
    await until(() => !pids.some(isRunning));
    assert.equal(marks(project), "   ");

    project.release("go");
    await project.ralph(0, PARALLEL);
    assert.equal(project.launches, 3);
    assertLandingsPassed(project, 3);
    assertTidy(project);
  });
}

scenario("a slow check holds back new jobs, so that worktrees cannot pile up", async (project) => {
  project.task(`test -e a.txt || exit 0; AGENT=${project.agentDir}; ${waitFor("go")}`, "a", "b", "c", "d", "e");
  jobAgent(project);
  const run = project.start(["loop", "--max-parallel", "1"]);
  await run.printed(/job3.*JOB merging/);
  await until(() => worktrees(project).length >= 4);
  assert.equal(worktrees(project).length, 4);
  assert.equal(project.launches, 3);
  project.release("go");
  assert.equal((await run.finished).code, 0);
});

scenario("the next agent starts while a job's trials run", async (project) => {
  const inTrial = `case $PWD in */ralph-copy-*) AGENT=${project.agentDir}; ${waitFor("b")} ;; esac`;
  const check = `${inTrial}; for test in tests/*.sh; do sh "$test" || exit 1; done`;
  project.commit({ "RALPH_TASK.md": taskText(check, ...withIds("a", "b")), "tests/old.sh": "true\n" });
  boxAgent(project, { a: [finishWith(feature("a"))], b: [[reach("b"), ...finishBox]] });
  await project.ralph(0, ["loop", "--max-parallel", "1"]);
  assert.equal((await project.report()).boxes[0].proof, "proved");
});

scenario("a job that is sent back waits for a slot, and gets it before a new job", async (project) => {
  const ownCheck = `test -e draft || exit 1; AGENT=${project.agentDir}; ${waitFor("b")}; test -e a.txt`;
  project.commit({
    "own.sh": ownCheck,
    "RALPH_TASK.md": taskText(undefined, ...withIds("a check: sh own.sh", "b", "c")),
  });
  boxAgent(project, { a: [finishWith("touch draft"), finishBox], b: [[reach("b"), waitFor("go"), ...finishBox]] });
  const run = project.start(["loop", "--max-parallel", "1"]);
  await run.printed(/job1.*own check/);
  assert.equal(project.launches, 2);
  project.release("go");

  assert.equal((await run.finished).code, 0);
  assert.deepEqual(given(project), ["a", "b", "a", "c"]);
});
