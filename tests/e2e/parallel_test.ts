import assert from "node:assert/strict";
import fs from "node:fs";
import {
  assertTidy,
  finishJob,
  jobAgent,
  jobBranches,
  marks,
  promptsOf,
  recordingGh,
  waitForLanding,
  worktrees,
} from "../support/jobs.ts";
import { boxAgent, given, withIds } from "../support/night.ts";
import { scenario, taskText } from "../support/project.ts";
import { claim, commit, context, emit, hang, reach, say, waitFor } from "../support/scripted_agent.ts";

const PARALLEL = ["loop", "--parallel"];

scenario("groups run in order, each from the merged result of the last", async (project) => {
  const task = ["last", "two <!-- group: 2 -->\n  - [ ] its part", "one <!-- group: 1 -->", "uno <!-- group: 1 -->"];
  project.task("test ! -e broken", ...task);
  jobAgent(project, {
    one: [[
      reach("one"),
      waitFor("uno"),
      `mkdir -p "$(grep -o '.ralph/parallel/[^/]*' "$PROMPT")"`,
      `echo mine > "$(grep -o '.ralph/parallel/[^\`]*' "$PROMPT")"`,
      ...finishJob,
    ]],
    uno: [[reach("uno"), waitFor("one"), ...finishJob]],
    two: [["cat one.txt uno.txt > read.txt", ...finishJob]],
    last: [["cp read.txt copy.txt", ...finishJob]],
  });
  const { lastLine } = await project.ralph(0, PARALLEL);

  assert.equal(lastLine, "Done: 5 boxes, 5 only checked.");
  assert.equal(project.read("copy.txt"), "one\nuno\n");
  assert.match(promptsOf(project, "two")[0], /Your job: two\n[^]*\n {2}- \[ \] its part\n/);
  assertTidy(project);

  const { run_id, boxes, jobs, verified } = await project.report();
  assert.ok(verified);
  assert.equal(boxes[0].commit, project.git("rev-parse", "main"));
  assert.deepEqual(jobs.map(({ id, state }) => `${id} ${state}`), ["job3 done", "job4 done", "job2 done", "job1 done"]);
  assert.equal((await project.status()).jobs.length, 4);
  const folder = `.ralph/parallel/${run_id}`;
  assert.match(
    project.read(`${folder}/manifest.tsv`),
    /^job\tgroup\tstate.*\njob3\t1\tdone\tralph\/one-\w+\tone\tlanded/,
  );
  assert.match(project.read(`${folder}/job2.log`), /ITERATION 3[^]*CHECK .* passed[^]*JOB done/);
  assert.equal(project.git("show", `main:${folder}/agent-job3.md`), "mine");
  assert.match(project.git("show", `main:${folder}/agent-job4.md`), /wrote no report/);

  await project.ralph(0, PARALLEL);
  assert.equal(project.launches, 4);
});

scenario("a slot is refilled while its last job is still being checked, and never overfilled", async (project) => {
  project.task(`test -e b.txt || exit 0; until [ -e ${project.agentDir}/go ]; do sleep 0.05; done`, "a", "b", "c", "d");
  const held = (name: string) => [[reach(name), waitFor("go"), ...finishJob]];
  jobAgent(project, { a: held("a"), c: held("c") });
  const run = project.start(["loop", "--max-parallel", "2"]);
  await project.reached("a");
  await project.reached("c");

  assert.equal(project.launches, 3);
  assert.equal(marks(project), "    ");
  assert.equal(project.json(".ralph/locks/parallel.lock").pid, run.pid);
  project.release("go");
  assert.equal((await run.finished).code, 0);
  assert.ok(!project.exists(".ralph/locks/parallel.lock"));
});

scenario(
  "a job needs a claim and a commit, in two attempts, and its failure holds back later groups",
  async (project) => {
    project.task(undefined, ...["idle", "mute", "rotates"].map((name) => `${name} <!-- group: 1 -->`), "later");
    jobAgent(project, {
      idle: [[`mkdir -p .ralph/parallel; echo "$N" > .ralph/parallel/report.md`, commit, claim], [claim], finishJob],
      mute: [["echo 1 > mute.txt", commit], ["echo 2 > draft.txt", say("Nearly there.")], [claim]],
      rotates: [[context(9_000), "echo 1 > half.txt", context(81_000), hang], [], finishJob],
    });
    const { lastLine, stdout } = await project.ralph("jobs_failed", PARALLEL);

    assert.equal(lastLine, "Some jobs did not finish: 1 of 4 done, 2 need you, 1 waits.");
    assert.match(stdout, /job1 \(idle\) parked: .*with no change/);
    assert.match(promptsOf(project, "idle")[1], /rejected: the job has no commit beyond its report/);
    assert.equal(marks(project), "  x ");
    assert.deepEqual([jobBranches(project).length, worktrees(project).length, project.launches], [2, 2, 7]);

    assert.match((await project.ralph(0, PARALLEL)).lastLine, /4 box.*not verified/);
    assert.equal(project.read("mute.txt") + project.read("draft.txt"), "1\n2\n");
    assertTidy(project);
  },
);

scenario("--pr lands on one integration branch, and leaves the checkout alone", async (project) => {
  project.task("true", "a", "b");
  const remote = project.remote();
  recordingGh(project);
  jobAgent(project, { b: [[say("<ralph>BLOCKED: no key</ralph>")], finishJob] });
  const before = project.git("rev-parse", "main");
  await project.ralph("needs_person", [...PARALLEL, "--pr"]);
  const branch = `ralph/parallel-${(await project.report()).run_id}`;
  await project.ralph(0, [...PARALLEL, "--pr"]);

  assert.match(
    project.read(`${project.agentDir}/gh`),
    new RegExp(`^(pr create --head ${branch} --base main .*\\n){2}$`),
  );
  assert.match(project.read(`${project.agentDir}/body`), /Done: 2 box[^]*\[x\] b \(only checked; 2 attempts/);
  assert.equal(project.git("-C", remote, "rev-parse", branch), project.git("rev-parse", branch));
  assert.deepEqual([marks(project, branch), project.git("rev-parse", "HEAD"), project.launches], ["xx", before, 3]);
  assert.equal(project.git("branch", "--show-current"), "main");
});

scenario("--branch is reused and never reset, unless it holds an older task", async (project) => {
  project.task(undefined, "a");
  project.git("switch", "-qc", "feature");
  project.commit({ "earlier.txt": "kept\n" });
  project.git("switch", "-q", "main");
  jobAgent(project, { a: [["cp earlier.txt seen.txt", ...finishJob]] });
  await project.ralph(0, [...PARALLEL, "--branch", "feature"]);
  assert.deepEqual([project.git("show", "feature:seen.txt"), marks(project, "feature"), marks(project)], [
    "kept",
    "x",
    " ",
  ]);

  project.task(undefined, "new");
  assert.match(
    (await project.ralph(1, [...PARALLEL, "--branch", "feature"])).stderr,
    /changes here that feature lacks/,
  );
});

scenario("--no-merge leaves branches and says so, and a later run lands them without agents", async (project) => {
  project.task("true", "a <!-- group: 1 -->", "b <!-- group: 1 -->", "c");
  jobAgent(project);
  const { lastLine } = await project.ralph(0, [...PARALLEL, "--no-merge"]);

  assert.match(lastLine, /^Waiting for your review: 2 branches finished; nothing is merged.*1 job could not start yet/);
  assert.deepEqual([marks(project), jobBranches(project).length, worktrees(project)], ["   ", 2, []]);
  project.git("merge", "-q", jobBranches(project)[0]);
  await project.ralph(0, PARALLEL);
  assert.deepEqual([marks(project), project.launches], ["xxx", 3]);
});

scenario("a box with the words of one that has landed is done afresh", async (project) => {
  project.task(undefined, "a");
  jobAgent(project, { a: [[`echo "$N" > a.txt`, commit, claim]] });
  await project.ralph(0, [...PARALLEL, "--no-merge"]);
  const [branch] = jobBranches(project);
  const tip = project.git("rev-parse", branch);
  await project.ralph(0, PARALLEL);
  project.git("branch", branch, tip);
  project.task(undefined, "a");
  await project.ralph(0, PARALLEL);
  assert.equal(project.read("a.txt"), "2\n");
});

scenario("--setup prepares every worktree, of a project that is a subfolder too", async (project) => {
  project.commit({ "my app/RALPH_TASK.md": taskText("test -e tool/ready", "a", "b") });
  jobAgent(project, {
    a: [["cp tool/ready a.txt", "git add a.txt; git commit -qm a", claim]],
    b: [[waitForLanding("./a.txt"), "cp tool/ready b.txt", "git add b.txt; git commit -qm b", claim]],
  });
  const { stdout } = await project.ralph(1, [
    "loop",
    "my app",
    "--parallel",
    "--setup",
    "touch secret; echo no luck; false",
  ]);
  assert.match(stdout, /SETUP failed \(exit 1\): no luck/);
  assert.equal(project.launches, 0);

  await project.ralph(0, ["loop", "my app", "--parallel", "--setup", "mkdir tool && echo yes > tool/ready"]);
  assert.equal(project.read("my app/a.txt") + project.read("my app/b.txt"), "yes\nyes\n");
  assert.deepEqual(fs.readdirSync(project.path("my app")).sort(), [".ralph", "RALPH_TASK.md", "a.txt", "b.txt"]);
});

scenario("a job goes on in its worktree after the project is moved", async (project) => {
  project.task(undefined, "a");
  jobAgent(project, { a: [["touch draft.txt", say("<ralph>BLOCKED: no key</ralph>")], finishJob] });
  await project.ralph("needs_person", PARALLEL);
  fs.renameSync(project.dir, project.dir += "-moved");
  await project.ralph(0, PARALLEL);
  assert.ok(project.exists("draft.txt"));
  assertTidy(project);
});

scenario("a worktree is kept while it has the only copy of a submodule's commit", async (project) => {
  project.link("basename", "uname");
  project.task(undefined, "a", "b");
  project.git("config", "--global", "protocol.file.allow", "always");
  project.git("submodule", "add", project.remote(), "sub");
  project.commit();
  jobAgent(project, { a: [["git -C sub commit -qm mine --allow-empty", ...finishJob]] });
  const { stdout } = await project.ralph(0, [...PARALLEL, "--setup", "git submodule update --init"]);
  assert.match(stdout, /\[job1\] +KEPT .+ has work that is nowhere else: sub/);
  assert.equal(worktrees(project).length, 1);
});

scenario("jobs share the budget", async (project) => {
  project.task(undefined, "a", "b", "c");
  jobAgent(project);
  const { lastLine } = await project.ralph("budget", ["loop", "--max-parallel", "1", "--max-cost", "0.02"]);
  assert.match(lastLine, /^Out of budget/);
  assert.equal(marks(project), "xx ");
});

scenario("the last job gets all that is left of the budget, and a spent share is no attempt", async (project) => {
  project.task(undefined, "a", "b");
  const overrun = emit({ type: "result", subtype: "error_max_budget_usd", is_error: true, total_cost_usd: 1 });
  const outOfMoney = [waitForLanding("a.txt"), `echo "$N" >> b.txt`, overrun, "exit 1"];
  jobAgent(project, { b: [outOfMoney, outOfMoney, finishJob] });
  await project.ralph(0, [...PARALLEL, "--max-cost", "10"]);
  assert.ok(project.args(4).includes("--max-budget-usd=7.99"), project.args(4).join(" "));
});

scenario("the words of a box stay text, and prd.json works", async (project) => {
  const title = "a `touch x` $(touch x)\t'\" --force \u001b[31m";
  const userStories = [{ title, priority: 1, passes: false }, { title, priority: 2, passes: false }];
  project.commit({ "prd.json": JSON.stringify({ userStories }, null, 2) });
  jobAgent(project, { a: [[`echo > "$N.txt"`, commit, claim]] });
  const { output } = await project.ralph(0, [...PARALLEL, "--task", "prd.json"]);

  assert.deepEqual(project.json("prd.json").userStories.map(({ passes }) => passes), [true, true]);
  assert.ok(!project.exists("x") && !output.includes("\u001b"));
  const rows = project.read(`.ralph/parallel/${(await project.report()).run_id}/manifest.tsv`).trimEnd().split("\n");
  assert.deepEqual(rows.map((row) => row.split("\t").length), [6, 6, 6]);
});

scenario("--dry-run shows the groups and a prompt, and changes nothing", async (project) => {
  project.task("touch ran", "a", "b <!-- group: 5 -->");
  project.write({ ".ralph/guardrails.md": "### Sign: mind the gap\n", "draft.txt": "" });
  jobAgent(project);
  const { stdout, output } = await project.ralph(0, [
    ...PARALLEL,
    "--dry-run",
    "--branch",
    "new",
    "--default-group",
    "0",
  ]);
  assert.match(stdout, /Jobs with no group\n +job1 +a\n\nGroup 5\n +job2 +b\n[^]*mind the gap[^]*Your job: a\n/);
  assert.match(output, /Jobs will not see what is uncommitted here: draft\.txt\./);
  assert.deepEqual([project.git("branch"), project.launches, fs.readdirSync(project.path(".ralph"))], ["* main", 0, [
    "guardrails.md",
  ]]);
});

scenario("what parallel mode cannot honour is refused", async (project) => {
  const refused = async (code: number, args: string[], pattern: RegExp) =>
    assert.match((await project.ralph(code, args)).stderr, pattern);
  jobAgent(project);
  project.write({ "RALPH_TASK.md": taskText(undefined, "a"), "own.md": "Do things.\n" });
  project.git("init", "-q");
  await refused(1, PARALLEL, /needs a commit/);
  project.commit();
  await refused(2, ["loop", "--no-merge"], /--no-merge is for parallel mode/);
  await refused(2, ["--setup", "true"], /--setup is for parallel mode/);
  await refused(2, [...PARALLEL, "--continue"], /--continue cannot go with parallel mode/);
  await refused(2, [...PARALLEL, "--no-merge", "--branch", "x"], /lands nothing/);
  await refused(2, [...PARALLEL, "-p", "own.md"], /own\.md is a prompt/);
  project.git("switch", "-q", "--detach");
  await refused(1, PARALLEL, /HEAD is detached/);
  project.git("switch", "-q", "main");
  await refused(1, [...PARALLEL, "--branch", "ralph"], /beside one named ralph/);
  project.write({ "RALPH_TASK.md": "# No boxes\n" });
  await refused(1, PARALLEL, /no boxes to share out/);
  project.commit();
  await refused(1, PARALLEL, /no boxes to share out/);
  assert.equal(project.launches, 0);

  await project.ralph(0, ["once"], { env: { RALPH_PARALLEL: "true" } });
  assert.match(project.prompt(1), /^You are one of a series/);
});

scenario("jobs get the model from the front matter, and share a wait", async (project) => {
  project.commit({ "RALPH_TASK.md": "---\nmodel: tiny\n---\n- [ ] a\n- [ ] b\n" });
  jobAgent(project);
  const run = project.start([...PARALLEL, "--calls", "1"]);
  await run.printed(/WAIT .*hourly call limit/);
  await run.printed(/JOB done/);
  run.kill("SIGTERM");
  assert.equal((await run.finished).code, 143);
  assert.equal(project.launches, 1);
  assert.match(project.args(1).join(" "), /--model.tiny/);
});

scenario("the job that holds up the longest chain gets the first slot", async (project) => {
  project.task(undefined, ...withIds("a", "b", "c needs: b"));
  boxAgent(project);
  await project.ralph(0, ["--max-parallel", "1"]);
  assert.equal(given(project)[0], "b");
});
