import assert from "node:assert/strict";
import fs from "node:fs";
import { assertTidy, finishJob, jobAgent, jobBranches, marks, promptsOf, recordingGh } from "../support/jobs.ts";
import { waitForLanding, worktrees } from "../support/jobs.ts";
import { scenario, taskText } from "../support/sandbox.ts";
import { claim, commit, context, emit, hang, reach, say, waitFor } from "../support/scripted_agent.ts";

const PARALLEL = ["loop", "--parallel"];

scenario("groups run in order, each from the merged result of the last", async (box) => {
  const task = ["last", "two <!-- group: 2 -->\n  - [ ] its part", "one <!-- group: 1 -->", "uno <!-- group: 1 -->"];
  box.task("test ! -e broken", ...task);
  jobAgent(box, {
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
  const { lastLine } = await box.ralph(0, PARALLEL);

  assert.equal(lastLine, "Done: 5 of 5 boxes ticked; `test ! -e broken` passed.");
  assert.equal(box.read("copy.txt"), "one\nuno\n");
  assert.match(promptsOf(box, "two")[0], /^Your job: two\n\nIt includes:\n\n- its part\n/);
  assertTidy(box);

  const { run_id, boxes, jobs, verified } = await box.report();
  assert.ok(verified);
  assert.equal(boxes[0].commit, box.git("rev-parse", "main"));
  assert.deepEqual(jobs.map(({ id, state }) => `${id} ${state}`), ["job3 done", "job4 done", "job2 done", "job1 done"]);
  assert.equal((await box.status()).jobs.length, 4);
  const folder = `.ralph/parallel/${run_id}`;
  assert.match(box.read(`${folder}/manifest.tsv`), /^job\tgroup\tstate.*\njob3\t1\tdone\tralph\/one-\w+\tone\tlanded/);
  assert.match(box.read(`${folder}/job2.log`), /ITERATION 3[^]*CHECK .* passed[^]*JOB done/);
  assert.equal(box.git("show", `main:${folder}/agent-job3.md`), "mine");
  assert.match(box.git("show", `main:${folder}/agent-job4.md`), /wrote no report/);

  await box.ralph(0, PARALLEL);
  assert.equal(box.launches, 4);
});

scenario("a slot is refilled while its last job is still being checked, and never overfilled", async (box) => {
  box.task(`until [ -e ${box.agentDir}/go ]; do sleep 0.05; done`, "a", "b", "c", "d");
  const held = (name: string) => [[reach(name), waitFor("go"), ...finishJob]];
  jobAgent(box, { a: held("a"), c: held("c") });
  const run = box.start(["loop", "--max-parallel", "2"]);
  await box.reached("a");
  await box.reached("c");

  assert.equal(box.launches, 3);
  assert.equal(marks(box), "    ");
  assert.equal(box.json(".ralph/locks/parallel.lock").pid, run.pid);
  box.release("go");
  assert.equal((await run.finished).code, 0);
  assert.ok(!box.exists(".ralph/locks/parallel.lock"));
});

scenario("a job needs a claim and a commit, in two attempts, and its failure holds back later groups", async (box) => {
  box.task(undefined, ...["idle", "mute", "rotates"].map((name) => `${name} <!-- group: 1 -->`), "later");
  jobAgent(box, {
    idle: [[`mkdir -p .ralph/parallel; echo "$N" > .ralph/parallel/report.md`, commit, claim], [claim], finishJob],
    mute: [["echo 1 > mute.txt", commit], ["echo 2 > draft.txt", say("Nearly there.")], [claim]],
    rotates: [[context(9_000), "echo 1 > half.txt", context(81_000), hang], [], finishJob],
  });
  const { lastLine, stdout } = await box.ralph(1, PARALLEL);

  assert.equal(lastLine, "Some jobs did not finish: job1, job2, which holds back 1 other job.");
  assert.match(stdout, /job1 \(idle\) failed: .*no commit beyond its report/);
  assert.match(promptsOf(box, "idle")[1], /rejected: the job has no commit beyond its report/);
  assert.equal(marks(box), "  x ");
  assert.deepEqual([jobBranches(box).length, worktrees(box).length, box.launches], [2, 2, 7]);

  assert.match((await box.ralph(0, PARALLEL)).lastLine, /4 of 4 boxes ticked; not verified/);
  assert.equal(box.read("mute.txt") + box.read("draft.txt"), "1\n2\n");
  assertTidy(box);
});

scenario("--pr lands on one integration branch, and leaves the checkout alone", async (box) => {
  box.task("true", "a", "b");
  const remote = box.remote();
  recordingGh(box);
  jobAgent(box, { b: [[say("<ralph>BLOCKED: no key</ralph>")], finishJob] });
  const before = box.git("rev-parse", "main");
  await box.ralph(1, [...PARALLEL, "--pr"]);
  const branch = `ralph/parallel-${(await box.report()).run_id}`;
  assert.equal(box.peek(`${box.agentDir}/gh`), "");
  await box.ralph(0, [...PARALLEL, "--pr"]);

  assert.match(box.read(`${box.agentDir}/gh`), new RegExp(`^pr create --head ${branch} --base main [^\\n]*\\n$`));
  assert.match(box.read(`${box.agentDir}/body`), /Done: 2 of 2 boxes[^]*\[x\] b \(iteration 3, commit/);
  assert.equal(box.git("-C", remote, "rev-parse", branch), box.git("rev-parse", branch));
  assert.deepEqual([marks(box, branch), box.git("rev-parse", "HEAD"), box.launches], ["xx", before, 3]);
  assert.equal(box.git("branch", "--show-current"), "main");
});

scenario("--branch is reused and never reset, unless it holds an older task", async (box) => {
  box.task(undefined, "a");
  box.git("switch", "-qc", "feature");
  box.commit({ "earlier.txt": "kept\n" });
  box.git("switch", "-q", "main");
  jobAgent(box, { a: [["cp earlier.txt seen.txt", ...finishJob]] });
  await box.ralph(0, [...PARALLEL, "--branch", "feature"]);
  assert.deepEqual([box.git("show", "feature:seen.txt"), marks(box, "feature"), marks(box)], ["kept", "x", " "]);

  box.task(undefined, "new");
  assert.match((await box.ralph(1, [...PARALLEL, "--branch", "feature"])).stderr, /changes here that feature lacks/);
});

scenario("--no-merge leaves branches and says so, and a later run lands them without agents", async (box) => {
  box.task("true", "a <!-- group: 1 -->", "b <!-- group: 1 -->", "c");
  jobAgent(box);
  const { lastLine } = await box.ralph(0, [...PARALLEL, "--no-merge"]);

  assert.match(lastLine, /^Waiting for your review: 2 branches finished; nothing is merged.*1 job of later groups/);
  assert.deepEqual([marks(box), jobBranches(box).length, worktrees(box)], ["   ", 2, []]);
  box.git("merge", "-q", jobBranches(box)[0]);
  await box.ralph(0, PARALLEL);
  assert.deepEqual([marks(box), box.launches], ["xxx", 3]);
});

scenario("a box with the words of one that has landed is done afresh", async (box) => {
  box.task(undefined, "a");
  jobAgent(box, { a: [[`echo "$N" > a.txt`, commit, claim]] });
  await box.ralph(0, [...PARALLEL, "--no-merge"]);
  const [branch] = jobBranches(box);
  const tip = box.git("rev-parse", branch);
  await box.ralph(0, PARALLEL);
  box.git("branch", branch, tip);
  box.task(undefined, "a");
  await box.ralph(0, PARALLEL);
  assert.equal(box.read("a.txt"), "2\n");
});

scenario("--setup prepares every worktree, of a project that is a subfolder too", async (box) => {
  box.commit({ "my app/RALPH_TASK.md": taskText("test -e tool/ready", "a", "b") });
  jobAgent(box, {
    a: [["cp tool/ready a.txt", "git add a.txt; git commit -qm a", claim]],
    b: [[waitForLanding("./a.txt"), "cp tool/ready b.txt", "git add b.txt; git commit -qm b", claim]],
  });
  const { stdout } = await box.ralph(1, [
    "loop",
    "my app",
    "--parallel",
    "--setup",
    "touch secret; echo no luck; false",
  ]);
  assert.match(stdout, /SETUP failed \(exit 1\): no luck/);
  assert.equal(box.launches, 0);

  await box.ralph(0, ["loop", "my app", "--parallel", "--setup", "mkdir tool && echo yes > tool/ready"]);
  assert.equal(box.read("my app/a.txt") + box.read("my app/b.txt"), "yes\nyes\n");
  assert.deepEqual(fs.readdirSync(box.path("my app")).sort(), [".ralph", "RALPH_TASK.md", "a.txt", "b.txt"]);
});

scenario("a job goes on in its worktree after the project is moved", async (box) => {
  box.task(undefined, "a");
  jobAgent(box, { a: [["touch draft.txt", say("<ralph>BLOCKED: no key</ralph>")], finishJob] });
  await box.ralph(1, PARALLEL);
  fs.renameSync(box.dir, box.dir += "-moved");
  await box.ralph(0, PARALLEL);
  assert.ok(box.exists("draft.txt"));
  assertTidy(box);
});

scenario("a worktree is kept while it has the only copy of a submodule's commit", async (box) => {
  box.link("basename", "uname");
  box.task(undefined, "a", "b");
  box.git("config", "--global", "protocol.file.allow", "always");
  box.git("submodule", "add", box.remote(), "sub");
  box.commit();
  jobAgent(box, { a: [["git -C sub commit -qm mine --allow-empty", ...finishJob]] });
  const { stdout } = await box.ralph(0, [...PARALLEL, "--setup", "git submodule update --init"]);
  assert.match(stdout, /job1 has work that is nowhere else: sub/);
  assert.equal(worktrees(box).length, 1);
});

scenario("jobs share the budget", async (box) => {
  box.task(undefined, "a", "b", "c");
  jobAgent(box);
  const { lastLine } = await box.ralph(1, ["loop", "--max-parallel", "1", "--max-cost", "0.02"]);
  assert.match(lastLine, /^Out of budget/);
  assert.equal(marks(box), "xx ");
});

scenario("the last job gets all that is left of the budget, and a spent share is no attempt", async (box) => {
  box.task(undefined, "a", "b");
  const overrun = emit({ type: "result", subtype: "error_max_budget_usd", is_error: true, total_cost_usd: 1 });
  const outOfMoney = [waitForLanding("a.txt"), `echo "$N" >> b.txt`, overrun, "exit 1"];
  jobAgent(box, { b: [outOfMoney, outOfMoney, finishJob] });
  await box.ralph(0, [...PARALLEL, "--max-cost", "10"]);
  assert.ok(box.args(4).includes("--max-budget-usd=7.99"), box.args(4).join(" "));
});

scenario("the words of a box stay text, and prd.json works", async (box) => {
  const title = "a `touch x` $(touch x)\t'\" --force \u001b[31m";
  const userStories = [{ title, priority: 1, passes: false }, { title, priority: 2, passes: false }];
  box.commit({ "prd.json": JSON.stringify({ userStories }, null, 2) });
  jobAgent(box, { a: [[`echo > "$N.txt"`, commit, claim]] });
  const { output } = await box.ralph(0, [...PARALLEL, "--task", "prd.json"]);

  assert.deepEqual(box.json("prd.json").userStories.map(({ passes }) => passes), [true, true]);
  assert.ok(!box.exists("x") && !output.includes("\u001b"));
  const rows = box.read(`.ralph/parallel/${(await box.report()).run_id}/manifest.tsv`).trimEnd().split("\n");
  assert.deepEqual(rows.map((row) => row.split("\t").length), [6, 6, 6]);
});

scenario("--dry-run shows the groups and a prompt, and changes nothing", async (box) => {
  box.task("touch ran", "a", "b <!-- group: 5 -->");
  box.write({ ".ralph/guardrails.md": "### Sign: mind the gap\n", "draft.txt": "" });
  jobAgent(box);
  const { stdout, output } = await box.ralph(0, [...PARALLEL, "--dry-run", "--branch", "new", "--default-group", "0"]);
  assert.match(stdout, /Group 0\n +job1 +a\n\nGroup 5\n +job2 +b\n[^]*Your job: a\n[^]*mind the gap/);
  assert.match(output, /Jobs will not see what is uncommitted here: draft\.txt\./);
  assert.deepEqual([box.git("branch"), box.launches, fs.readdirSync(box.path(".ralph"))], ["* main", 0, [
    "guardrails.md",
  ]]);
});

scenario("what parallel mode cannot honour is refused", async (box) => {
  const refused = async (code: number, args: string[], pattern: RegExp) =>
    assert.match((await box.ralph(code, args)).stderr, pattern);
  jobAgent(box);
  box.write({ "RALPH_TASK.md": taskText(undefined, "a"), "own.md": "Do things.\n" });
  box.git("init", "-q");
  await refused(1, PARALLEL, /needs a commit/);
  box.commit();
  await refused(2, ["loop", "--no-merge"], /--no-merge is for parallel mode/);
  await refused(2, ["--setup", "true"], /--setup is for parallel mode/);
  await refused(2, [...PARALLEL, "--continue"], /--continue cannot go with parallel mode/);
  await refused(2, [...PARALLEL, "--no-merge", "--branch", "x"], /lands nothing/);
  await refused(2, [...PARALLEL, "-p", "own.md"], /own\.md is a prompt/);
  box.git("switch", "-q", "--detach");
  await refused(1, PARALLEL, /HEAD is detached/);
  box.git("switch", "-q", "main");
  await refused(1, [...PARALLEL, "--branch", "ralph"], /beside one named ralph/);
  box.write({ "RALPH_TASK.md": "# No boxes\n" });
  await refused(1, PARALLEL, /Commit RALPH_TASK\.md/);
  box.commit();
  await refused(1, PARALLEL, /no boxes to share out/);
  assert.equal(box.launches, 0);

  await box.ralph(0, ["once"], { env: { RALPH_PARALLEL: "true" } });
  assert.match(box.prompt(1), /^You are one of a series/);
});

scenario("jobs get the model from the front matter, and share a wait", async (box) => {
  box.commit({ "RALPH_TASK.md": "---\nmodel: tiny\n---\n- [ ] a\n- [ ] b\n" });
  jobAgent(box);
  const run = box.start([...PARALLEL, "--calls", "1"]);
  await run.printed(/WAIT .*hourly call limit/);
  await run.printed(/JOB done/);
  run.kill("SIGTERM");
  assert.equal((await run.finished).code, 143);
  assert.equal(box.launches, 1);
  assert.match(box.args(1).join(" "), /--model.tiny/);
});
