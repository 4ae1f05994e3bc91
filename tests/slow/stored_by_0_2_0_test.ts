// What ralph 0.2.0 stored must open in every later one. The make.ts beside the data says how each project came about.
import assert from "node:assert/strict";
import fs from "node:fs";
import { basename } from "node:path";
import { taskStateFile } from "../../lib/engine/workspace/task_state.ts";
import { assertTidy, jobBranches, marks, worktrees } from "../support/jobs.ts";
import { typeCommand } from "../support/kept.ts";
import { blocked, boxAgent, feature, finishWith, given, promptsFor } from "../support/night.ts";
import type { TestProject } from "../support/project.ts";
import { commit, onlyTick } from "../support/scripted_agent.ts";
import { commitOf, storedBy } from "../support/stored_project.ts";

const stored = storedBy("0.2.0");

const TASK = "RALPH_TASK.md";
/** What the box "breaker" wrote, when it turned the check red. */
const BREAKERS_FILES = ["breaker.sh", "broken", "lib.txt", "tests/breaker.sh"];
const CLOCK_QUESTION = { id: "clock", text: "I assumed UTC. Right?" };

const boxOf = (report, id: string) => report.boxes.find((box) => box.id === id);
const proofsOf = (report) => report.boxes.map(({ proof }) => proof);

function assertBreakerIsOut(project: TestProject) {
  assert.ok(!project.exists("broken"));
  assert.ok(!project.exists("breaker.sh"));
  assert.equal(project.read("lib.txt"), "old\n");
}

/** Checks that the report lists the work of "breaker" as taken out, and that its command brings the work back. */
async function assertBreakerRestores(project: TestProject) {
  const { taken_out: takenOut } = await project.report();
  assert.deepEqual(takenOut.map(({ id }) => id), ["breaker"]);
  assert.deepEqual(takenOut[0].files, BREAKERS_FILES);
  await typeCommand(project, takenOut[0].command);
  assert.ok(project.exists("broken"));
  assert.equal(project.read("breaker.sh"), "echo breaker\n");
  assert.equal(project.read("lib.txt"), "new\n");
}

stored("held_tick", "a held tick comes back with the fix, and is proved by its earlier work", async (project) => {
  assert.deepEqual(proofsOf(await project.report()), ["proved", null, null]);
  const breakingCommit = commitOf(project, 2);

  boxAgent(project, { breaker: [["rm broken", commit]] });
  await project.ralph(0);
  assert.deepEqual(given(project), ["breaker", "last"]);
  assert.match(project.prompt(1), /only job is to make the check pass again/);
  assert.match(project.prompt(1), /Iteration 2: its tick is held/);
  assert.doesNotMatch(project.prompt(2), /only job is to make the check pass again/);
  assert.equal(marks(project), "xxx");

  const report = await project.report();
  assert.deepEqual(proofsOf(report), ["proved", "proved", "checked"]);
  assert.equal(boxOf(report, "breaker").attempts, 2);
  assert.ok(boxOf(report, "breaker").commits.includes(breakingCommit));
  assert.equal(report.task.runs, 2);
  assert.equal(report.task.iterations, 4);
});

stored("held_tick", "the work behind a held tick is taken out when the next agent is blocked", async (project) => {
  boxAgent(project, { breaker: [[blocked("no idea")]] });
  await project.ralph("needs_person");
  assert.deepEqual(given(project), ["breaker", "last"]);
  assert.equal(marks(project), "x x");
  assertBreakerIsOut(project);
  assert.equal(project.read("first.sh"), "echo first\n");

  const report = await project.report();
  assert.deepEqual(report.parked, ["breaker"]);
  assert.equal(report.check.passed, true);
  assert.equal(boxOf(report, "first").proof, "proved");
  await assertBreakerRestores(project);
});

stored("parked_boxes", "the status and the report show what has no answer yet", async (project) => {
  const unanswered = [{ id: "port", text: "which port?" }, CLOCK_QUESTION];
  const status = await project.status();
  assert.equal(status.tasks.parked, 1);
  assert.deepEqual(status.questions, unanswered);

  const report = await project.report();
  assert.deepEqual(report.parked, ["port"]);
  assert.deepEqual(report.questions, unanswered);
  assert.deepEqual(report.boxes.map(({ attempts }) => attempts), [1, 2, 1, 1]);
  assert.equal(boxOf(report, "token").summary, "The client is half done.");
});

stored("parked_boxes", "the next prompts have the answer and the attempts", async (project) => {
  boxAgent(project);
  await project.ralph(0);
  assert.deepEqual(given(project), ["token", "port", "own"]);

  const [token] = promptsFor(project, "token");
  assert.match(token, /Asked: no token\nAnswer: It is in the vault\./);
  assert.match(token, /Iteration 2: it left the box open\n +It said: The client is half done\./);
  assert.match(token, /Iteration 3: it was blocked\n/);
  const [port] = promptsFor(project, "port");
  assert.match(port, /Iteration 4: it was blocked: which port\?/);
  assert.doesNotMatch(port, /in the vault/);
  assert.deepEqual((await project.report()).questions, [CLOCK_QUESTION]);
});

stored("parked_boxes", "a stored parking and a stored question can be answered", async (project) => {
  await project.ralph(0, ["answer", "port", "Take 8080."]);
  await project.ralph(0, ["answer", "clock", "Yes."]);
  const status = await project.status();
  assert.equal(status.tasks.parked, 0);
  assert.deepEqual(status.questions, []);

  boxAgent(project);
  await project.ralph(0, ["resume"]);
  assert.match(promptsFor(project, "port")[0], /Asked: which port\?\nAnswer: Take 8080\./);
});

stored("parked_boxes", "an own check that failed before the first agent still proves its box", async (project) => {
  // The check passes already, so only what was stored can say that it once failed.
  assert.equal(project.read("own.txt"), "own\n");
  boxAgent(project, { own: [finishWith()] });
  await project.ralph(0);
  const own = boxOf(await project.report(), "own");
  assert.equal(own.proof, "proved");
  assert.match(own.evidence, /test -s own\.txt/);
});

stored("taken_out", "work that was taken out is in the report, whose command restores it", async (project) => {
  assertBreakerIsOut(project);
  await assertBreakerRestores(project);
});

stored("taken_out", "the next brief tells of the work taken out, which outlasts that run", async (project) => {
  const [{ command }] = (await project.report()).taken_out;
  boxAgent(project, { breaker: [[blocked("still no idea")]] });
  await project.ralph("needs_person");
  assert.deepEqual(given(project), ["breaker"]);
  assert.match(project.prompt(1), /its work broke the check, and was taken out/);
  assert.ok(project.prompt(1).includes(command), project.prompt(1));
  assert.equal(boxOf(await project.report(), "last").proof, "proved");
  await assertBreakerRestores(project);
});

stored("killed_parallel_run", "a killed parallel run reads as it stood", async (project, runId) => {
  assert.equal((await project.status()).status, "crashed");
  const report = await project.report();
  assert.equal(report.run_id, runId);
  assert.deepEqual(report.jobs.map(({ state }) => state), ["done", "merging", "running"]);
  assert.deepEqual(proofsOf(report), ["proved", null, null]);
});

stored("killed_parallel_run", "a killed parallel run resumes, and keeps its labels", async (project, runId) => {
  const landed = boxOf(await project.report(), "landed");
  const tips = jobBranches(project).map((branch) => project.git("rev-parse", branch));
  const worktree = worktrees(project).find((name) => name.endsWith("job3"));
  boxAgent(project, { begun: [finishWith(`pwd > "$AGENT/folder"`)] });
  await project.ralph(0, ["resume"]);

  assert.deepEqual(given(project), ["begun"]);
  assert.match(project.prompt(1), /left uncommitted changes[^]*draft\.txt/);
  assert.equal(basename(project.read(`${project.agentDir}/folder`).trim()), worktree);
  assert.equal(marks(project), "xxx");
  assert.equal(project.read("finished.sh"), "echo finished\n");
  assert.equal(project.read("first.txt"), "one\n");
  assert.equal(project.read("draft.txt"), "half\n");
  for (const tip of tips) project.git("merge-base", "--is-ancestor", tip, "main");
  assertTidy(project);

  const report = await project.report();
  assert.equal(report.run_id, runId);
  assert.equal(report.verified, true);
  assert.equal(report.cost_usd, 0.03);
  assert.deepEqual(report.jobs.map(({ state }) => state), ["done", "done", "done"]);
  assert.deepEqual(proofsOf(report), ["proved", "proved", "checked"]);
  assert.deepEqual(boxOf(report, "landed"), landed);
  assert.deepEqual(boxOf(report, "begun").files, ["draft.txt", "first.txt"]);
});

const FINISHED_PROOFS = ["proved", "proved", "checked", "unchanged"];

for (const source of ["report.json", "the journals alone"]) {
  stored("finished_task", `a finished task's report and diffs read the same from ${source}`, async (project, runId) => {
    const path = `.ralph/runs/${runId}/report.json`;
    const { format_version: _, ...saved } = project.json(path);
    if (source !== "report.json") fs.rmSync(project.path(path));

    const report = await project.report();
    assert.partialDeepStrictEqual(report, saved);
    assert.deepEqual(proofsOf(report), FINISHED_PROOFS);
    assert.equal(boxOf(report, "line_9").evidence, "the shell does it");
    assert.equal(report.task.runs, 2);
    assert.equal(report.task.cost_usd, 1.25);
    await typeCommand(project, report.task.diff);

    // The printer took an iteration in each run, and its diff is the sum of the two.
    const { stdout } = await project.ralph(0, ["report", "line_7"]);
    assert.match(stdout, /Iteration 2[^]*The printer is half done\./);
    assert.match(stdout, /Iteration 3[^]*The printer is written\./);
    assert.deepEqual(stdout.match(/^[+-].*/gm), [
      "--- /dev/null",
      "+++ b/printer.sh",
      "+echo printer",
      "--- /dev/null",
      "+++ b/tests/printer.sh",
      `+test "$(sh printer.sh)" = printer`,
    ]);
  });
}

stored("finished_task", "a box that took two runs is undone alone, and can be done again", async (project) => {
  await project.ralph(0, ["undo", "line_7"]);
  assert.equal(marks(project), "x xx");
  assert.ok(!project.exists("printer.sh"));
  assert.ok(!project.exists("tests/printer.sh"));
  assert.equal(project.read("parser.sh"), "echo parser\n");
  assert.equal(project.read("lib.txt"), "new\n");
  assert.equal(project.git("status", "--porcelain"), "");
  assert.deepEqual(proofsOf(await project.report()), ["proved", null, "checked", "unchanged"]);

  project.claude([feature("printer"), onlyTick(), commit]);
  await project.ralph(0);
  assert.match(project.prompt(1), /the user undid its work/);
  assert.deepEqual(proofsOf(await project.report()), FINISHED_PROOFS);
});

stored("finished_task", "a box that was reworded between the stored runs keeps its label and work", async (project) => {
  const parser = boxOf(await project.report(), "line_6");
  assert.equal(parser.description, "Write the parsers");
  assert.equal(parser.proof, "proved");
  assert.deepEqual(parser.commits, [commitOf(project, 1)]);

  await project.ralph(0, ["undo", "line_6"]);
  assert.ok(!project.exists("parser.sh"));
  assert.equal(project.read("printer.sh"), "echo printer\n");
});

stored("finished_task", "a box that is reworded after the stored runs keeps its label", async (project) => {
  project.commit({ [TASK]: project.read(TASK).replace("Write the printer", "Write the printers") });
  assert.deepEqual(proofsOf(await project.report()), FINISHED_PROOFS);

  boxAgent(project);
  await project.ralph(0);
  assert.equal(project.launches, 0);
  const report = await project.report();
  assert.equal(boxOf(report, "line_7").description, "Write the printers");
  assert.deepEqual(proofsOf(report), FINISHED_PROOFS);
  assert.deepEqual(report.dropped, []);
});

for (const during of ["agent", "check"]) {
  stored(`killed_in_${during}`, `a tick from a run killed in its ${during} needs no launch`, async (project, runId) => {
    assert.equal((await project.status()).status, "crashed");
    boxAgent(project);
    await project.ralph(0);
    assert.equal(project.launches, 0);

    const report = await project.report();
    assert.equal(report.run_id, runId);
    assert.equal(report.verified, true);
    assert.deepEqual(proofsOf(report), ["proved", "proved"]);
    assert.equal(boxOf(report, "first").commit, commitOf(project, 1));
    const second = boxOf(report, "second");
    assert.equal(second.iteration, 2);
    assert.equal(second.commit, commitOf(project, 2));
    assert.deepEqual(second.files, ["second.sh", "tests/second.sh"]);
  });
}

stored("parked_boxes", "two branches that shared a task do not write over each other", async (project) => {
  // This is what --branch did in 0.2.0.
  const folders = { dir: project.dir, privateDir: project.path(".git/ralph/root") };
  const stateOn = (branch: string) => taskStateFile(folders, project.path(TASK), branch).path;
  fs.copyFileSync(stateOn("main"), stateOn("feat"));
  project.git("switch", "-qc", "feat");
  await project.ralph(0, ["answer", "port", "Take 8080."]);
  project.git("switch", "-q", "main");
  await project.ralph(0, ["answer", "port", "Take 9090."]);

  project.git("switch", "-q", "feat");
  boxAgent(project);
  await project.ralph(0);
  const [port] = promptsFor(project, "port");
  assert.match(port, /Take 8080/);
  assert.doesNotMatch(port, /Take 9090/);
});

const withCheckTrue = (project: TestProject) =>
  project.write({ [TASK]: project.read(TASK).replace(/^test_command.*/m, 'test_command: "true"') });

stored("killed_in_agent", "a check that the killed agent changed is not adopted", async (project) => {
  withCheckTrue(project);
  assert.match((await project.ralph(0, ["task", "accept"])).stdout, /check in RALPH_TASK\.md is now `true`/);
});

stored("parked_boxes", "a check that was refused stays refused", async (project) => {
  const folders = { dir: project.dir, privateDir: project.path(".git/ralph/root") };
  const { path } = taskStateFile(folders, project.path(TASK), "main");
  const refused = { fileCheck: "true", checkChange: { trusted: "exit 3" } };
  project.write({ [path]: JSON.stringify({ ...project.json(path), ...refused }) });
  withCheckTrue(project);
  await project.ralph(0, ["answer", "port", "Take 8080."]);
  assert.match((await project.ralph(0, ["--dry-run", "--agent-command", "true"])).stdout, /Check +exit 3/);
});
