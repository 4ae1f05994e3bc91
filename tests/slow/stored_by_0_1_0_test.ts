// What ralph 0.1.0 stored must open in every later one. The make.ts beside the data says how each project came about.
import assert from "node:assert/strict";
import fs from "node:fs";
import { basename, join } from "node:path";
import { assertTidy, finishJob, jobAgent, jobBranches, marks, promptsOf, worktrees } from "../support/jobs.ts";
import { boxes } from "../support/project.ts";
import { change, commit, result, tick } from "../support/scripted_agent.ts";
import { commitOf, storedBy } from "../support/stored_project.ts";

const stored = storedBy("0.1.0");

const credits = (report) => report.boxes.map(({ description, iteration, commit }) => [description, iteration, commit]);

stored("crashed_run", "a crashed run carries on, with its id, cost, counts and credits", async (project, runId) => {
  const status = await project.status();
  assert.partialDeepStrictEqual(status, { status: "crashed", loop_count: 3, cost_usd: 0.25 });
  assert.ok(!("checksum" in status));
  const counts = { run_id: runId, rotations: 1, rejected_claims: 1 };
  assert.partialDeepStrictEqual(await project.report(), { ...counts, status: "crashed", iterations: 2 });

  project.claude([tick(), commit, result(0.5)]);
  await project.ralph(0);
  assert.equal(project.launches, 1);
  assert.match(project.prompt(1), /left uncommitted changes[^]*draft\.txt[^]*this one box.*Document the flags/);
  const report = await project.report();
  assert.partialDeepStrictEqual(report, { ...counts, iterations: 3, cost_usd: 0.75, verified: true });
  const [beforeCrash, inCrash, afterCrash] = credits(report);
  assert.deepEqual(beforeCrash, ["Write the parser", 1, commitOf(project, 1)]);
  assert.deepEqual(inCrash, ["Handle unicode names", 3, commitOf(project, 3)]);
  assert.deepEqual(afterCrash, ["Document the flags", 4, project.git("rev-parse", "HEAD")]);
});

for (const [fixture, box] of [["dropped_box", "Handle unicode names"], ["dropped_twin", "Add tests"]]) {
  stored(fixture, `the drop of "${box}" blocks until the box is back`, async (project) => {
    project.claude([tick(), commit]);
    assert.equal((await project.ralph("criteria_dropped")).lastLine, `Boxes were dropped: "${box}"`);
    assert.deepEqual((await project.report()).dropped, [box]);
    assert.equal(project.launches, 0);

    project.commit({ "RALPH_TASK.md": project.read("RALPH_TASK.md") + boxes(box) });
    await project.ralph(0);
    assert.deepEqual((await project.report()).dropped, []);
  });
}

stored("paused_loop", "a paused loop resumes with its count and its flags", async (project) => {
  assert.match((await project.ralph(0, ["status"])).stdout, /api +paused, 2\/4 done, iteration 2/);
  project.claude([tick(".ralph/api.md"), change, commit]);
  const { stdout } = await project.ralph("max_iterations", ["resume", "api"]);
  assert.match(stdout, /Caps +2 iterations, 1h each, \$5/);
  assert.match(project.prompt(1), /iteration 3 of the loop "api"[^]*Reflect first[^]*2 boxes and no more/);
  assert.partialDeepStrictEqual((await project.report()).check, { command: "test -e ready", passed: false });

  project.commit({ ready: "" });
  assert.match((await project.ralph(0, ["resume", "api"])).lastLine, /4 box/);
  assert.partialDeepStrictEqual(project.json(".ralph/api.state.json"), { status: "completed", iteration: 4 });
});

stored("killed_parallel_run", "a finished job lands, and a begun one goes on where it was", async (project, runId) => {
  const [begun, finished] = jobBranches(project);
  const tips = [begun, finished].map((branch) => project.git("rev-parse", branch));
  const worktree = worktrees(project).find((name) => name.endsWith("job2"));
  project.write({ [join(project.home, "go")]: "" });
  const sayWhere = `pwd > "$AGENT/folder"; git branch --show-current > "$AGENT/branch"`;
  jobAgent(project, { begun: [[sayWhere, ...finishJob]] });
  await project.ralph(0, ["loop", "--parallel"]);

  assert.equal(project.launches, 1);
  assert.match(promptsOf(project, "begun")[0], /left uncommitted changes[^]*draft\.txt/);
  assert.equal(basename(project.read(`${project.agentDir}/folder`).trim()), worktree);
  assert.equal(project.read(`${project.agentDir}/branch`).trim(), begun);
  assert.equal(marks(project), "xx");
  assert.deepEqual(["finished.txt", "first.txt", "draft.txt"].map(project.read), ["finished\n", "one\n", "half\n"]);
  for (const tip of tips) project.git("merge-base", "--is-ancestor", tip, "main");
  assertTidy(project);

  const report = await project.report();
  assert.partialDeepStrictEqual(report, { run_id: runId, iterations: 2, cost_usd: 0.02, verified: true });
  assert.deepEqual(report.jobs.map(({ id, state, branch }) => [id, state, branch]), [
    ["job1", "done", finished],
    ["job2", "done", begun],
  ]);
  assert.ok(report.boxes[0].iteration < 3);
  assert.equal(report.boxes[1].iteration, 3);
});

stored("finished_run", "a finished run's report reads, and its journal gives the same one", async (project, runId) => {
  const path = `.ralph/runs/${runId}/report.json`;
  const saved = project.json(path);
  assert.partialDeepStrictEqual(saved, { iterations: 3, rotations: 1, rejected_claims: 1, cost_usd: 0.5 });
  assert.deepEqual(credits(saved), [
    ["Write the parser", 1, commitOf(project, 1)],
    ["Handle unicode names", 3, commitOf(project, 3)],
    ["Document the flags", 3, commitOf(project, 3)],
  ]);
  assert.partialDeepStrictEqual(await project.status(), { status: "completed", loop_count: 3, cost_usd: 0.5 });
  assert.partialDeepStrictEqual(await project.report(), saved);
  const opens = async () => {
    assert.match((await project.ralph(0, ["report"])).stdout, /Write the parser .*commit [^]*Done: 3 of 3/);
    const page = project.read((await project.ralph(0, ["report", "--html"])).lastLine);
    assert.match(page, /All 3 boxes are done[^]*Write the parser[^]*Iteration 1[^]*Done: 3 of 3/);
  };
  await opens();

  fs.rmSync(project.path(path));
  assert.partialDeepStrictEqual(await project.report(), saved);
  await opens();

  project.claude([change]);
  await project.ralph(0);
  assert.equal(project.launches, 0);
});

stored("crashed_run", "a draft that its agent had reverted is kept aside", async (project) => {
  const [path, draft] = [".git/ralph/root/copies.json", "An hour's thought.\n"];
  const drafts = [{ path: "RALPH_TASK.md", text: btoa(draft), base: project.git("rev-parse", "HEAD") }];
  project.write({ [path]: JSON.stringify({ ...project.json(path), drafts }) });
  project.claude([tick(), commit]);
  assert.equal(project.read(/is kept in (.*)\./.exec((await project.ralph(0)).stderr)![1]), draft);
});
