import assert from "node:assert/strict";
import { clone, finishJob, jobAgent, marks, promptsOf, recordingGh } from "../support/jobs.ts";
import { type Sandbox, scenario } from "../support/sandbox.ts";
import { claim, commit, reach, waitFor } from "../support/scripted_agent.ts";

const listed = async (box: Sandbox, ...flags: string[]) =>
  JSON.parse((await box.ralph(0, ["job", "list", "--json", ...flags])).stdout);

const branchesOn = (box: Sandbox, repository: string) =>
  box.git("-C", repository, "for-each-ref", "--format=%(refname:short)", "refs/heads").split("\n");

scenario("jobs that run in other clones land group by group, with a repair", async (box) => {
  box.task("true", "a <!-- group: 1 -->", "b <!-- group: 1 -->", "c");
  const remote = box.remote();
  const worker = clone(box, remote, "worker");
  const [first] = await listed(box);
  assert.deepEqual(first, { id: "job1", state: "open", group: 1, line: 6, description: "a", branch: first.branch });
  jobAgent(box, {
    a: [["echo a > shared.txt", ...finishJob]],
    b: [["echo b > shared.txt", ...finishJob], ["echo both > shared.txt", commit, claim]],
    c: [["cp shared.txt seen.txt", ...finishJob]],
  });
  assert.match((await box.ralph(1, ["job", "run", "job3"], worker)).stderr, /must wait until group 1 has landed/);
  assert.match((await box.ralph(1, ["job", "run", "job9"], worker)).stderr, /no job "job9"/);

  assert.match((await box.ralph(0, ["job", "run", "job1"], worker)).lastLine, /pushed.*not yet merged or checked/);
  assert.match((await box.ralph(0, ["job", "run", "job1"])).lastLine, /finished already/);
  assert.equal((await box.ralph(0, ["job", "list"])).stdout, "job1\tfinished\ta\njob2\topen\tb\n");
  await box.ralph(0, ["job", "run", "job2"], worker);
  assert.equal((await box.ralph(0, ["job", "merge"])).lastLine, "A group has landed: 2 jobs on main; 1 job to go.");
  assert.match(promptsOf(box, "b")[1], /conflicts with main/);

  assert.match((await box.ralph(1, ["job", "merge"])).stdout, /Run job3 with `ralph job run`/);
  await box.ralph(0, ["job", "run", "job3"], worker);
  assert.equal((await box.ralph(0, ["job", "merge"])).lastLine, "Done: 3 of 3 boxes ticked; `true` passed.");
  assert.deepEqual([box.read("seen.txt"), marks(box, "origin/main"), box.launches], ["both\n", "xxx", 4]);
  assert.deepEqual([branchesOn(box, remote), await listed(box)], [["main"], []]);
});

scenario("a job that runs twice at once lands once, and the slower worker keeps its commits", async (box) => {
  box.task(undefined, "a");
  const remote = box.remote();
  const worker = clone(box, remote, "worker");
  recordingGh(box);
  jobAgent(box, { a: [[reach("slow"), waitFor("go"), "touch slow.txt", ...finishJob], finishJob] });
  const slow = box.start(["job", "run", "job1", "--branch", "all"], worker);
  await box.reached("slow");
  await box.ralph(0, ["job", "run", "job1", "--branch", "all"]);
  box.release("go");
  const { code, lastLine } = await slow.finished;
  assert.deepEqual([code, lastLine], [0, "Nothing to push: another worker finished job1 first."]);
  assert.match(branchesOn(box, worker.cwd)[1], /-kept-/);

  await box.ralph(0, ["job", "merge", "--branch", "all", "--pr"]);
  assert.deepEqual([branchesOn(box, remote), marks(box, "origin/all"), marks(box)], [["all", "main"], "x", " "]);
  assert.equal(box.git("ls-tree", "origin/all", "slow.txt"), "");
  assert.match(box.read(`${box.agentDir}/gh`), /^pr create --head all --base main/);
});

scenario("a failed job's commits are pushed aside, and a push during a merge is kept", async (box) => {
  box.task(`AGENT=${box.agentDir}; ${reach("check")}; ${waitFor("go")}`, "a");
  const remote = box.remote();
  const worker = clone(box, remote, "worker");
  jobAgent(box, { a: [["touch half.txt", commit], [], finishJob] });
  await box.ralph(1, ["job", "run", "job1"], worker);
  assert.equal(box.git("-C", remote, "ls-tree", "--name-only", branchesOn(box, remote)[1], "half.txt"), "half.txt");
  assert.equal((await listed(box))[0].state, "open");

  await box.ralph(0, ["job", "run", "job1"], worker);
  const merging = box.start(["job", "merge"], worker);
  await box.reached("check");
  box.commit({ "mine.txt": "mine\n" });
  box.git("push", "-q");
  box.release("go");
  assert.equal((await merging.finished).code, 0);
  box.git("pull", "-q", "--ff-only");
  assert.deepEqual([marks(box), box.exists("mine.txt"), box.exists("half.txt")], ["x", true, true]);
});

scenario("jobs need a remote that has the task", async (box) => {
  box.task(undefined, "a");
  assert.match((await box.ralph(1, ["job", "list"])).stderr, /git remote add/);
  box.remote();
  box.task(undefined, "a", "b");
  assert.match((await box.ralph(1, ["job", "list"])).stderr, /main on origin lacks/);
  box.git("remote", "set-url", "origin", box.path("nowhere"));
  assert.match((await box.ralph(1, ["job", "list"])).stderr, /Fetching from origin failed/);
});
