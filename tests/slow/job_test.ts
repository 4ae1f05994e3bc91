import assert from "node:assert/strict";
import { clone, finishJob, jobAgent, marks, promptsOf, recordingGh } from "../support/jobs.ts";
import { scenario, type TestProject } from "../support/project.ts";
import { claim, commit, reach, waitFor } from "../support/scripted_agent.ts";

const listed = async (project: TestProject, ...flags: string[]) =>
  JSON.parse((await project.ralph(0, ["job", "list", "--json", ...flags])).stdout);

const branchesOn = (project: TestProject, repository: string) =>
  project.git("-C", repository, "for-each-ref", "--format=%(refname:short)", "refs/heads").split("\n");

scenario("jobs that run in other clones land group by group, with a repair", async (project) => {
  project.task("true", "a <!-- group: 1 -->", "b <!-- group: 1 -->", "c");
  const remote = project.remote();
  const worker = clone(project, remote, "worker");
  const [first] = await listed(project);
  assert.deepEqual(first, { id: "job1", state: "open", group: 1, line: 6, description: "a", branch: first.branch });
  jobAgent(project, {
    a: [["echo a > shared.txt", ...finishJob]],
    b: [["echo b > shared.txt", ...finishJob], ["echo both > shared.txt", commit, claim]],
    c: [["cp shared.txt seen.txt", ...finishJob]],
  });
  assert.match(
    (await project.ralph(1, ["job", "run", "job3"], worker)).stderr,
    /must wait until the group before it has landed/,
  );
  assert.match((await project.ralph(1, ["job", "run", "job9"], worker)).stderr, /no job "job9"/);

  assert.match((await project.ralph(0, ["job", "run", "job1"], worker)).lastLine, /pushed.*not yet merged or checked/);
  assert.match((await project.ralph(0, ["job", "run", "job1"])).lastLine, /finished already/);
  assert.equal((await project.ralph(0, ["job", "list"])).stdout, "job1\tfinished\ta\njob2\topen\tb\n");
  await project.ralph(0, ["job", "run", "job2"], worker);
  assert.equal((await project.ralph(0, ["job", "merge"])).lastLine, "A group has landed: 2 jobs on main; 1 job to go.");
  assert.match(promptsOf(project, "b")[1], /conflicts with main/);

  assert.match((await project.ralph("jobs_failed", ["job", "merge"])).stdout, /Run job3 with `ralph job run`/);
  await project.ralph(0, ["job", "run", "job3"], worker);
  assert.equal((await project.ralph(0, ["job", "merge"])).lastLine, "Done: 3 boxes, 3 only checked.");
  assert.deepEqual([project.read("seen.txt"), marks(project, "origin/main"), project.launches], ["both\n", "xxx", 4]);
  assert.deepEqual([branchesOn(project, remote), await listed(project)], [["main"], []]);
});

scenario("a job that runs twice at once lands once, and the slower worker keeps its commits", async (project) => {
  project.task(undefined, "a");
  const remote = project.remote();
  const worker = clone(project, remote, "worker");
  recordingGh(project);
  jobAgent(project, { a: [[reach("slow"), waitFor("go"), "touch slow.txt", ...finishJob], finishJob] });
  const slow = project.start(["job", "run", "job1", "--branch", "all"], worker);
  await project.reached("slow");
  await project.ralph(0, ["job", "run", "job1", "--branch", "all"]);
  project.release("go");
  const { code, lastLine } = await slow.finished;
  assert.deepEqual([code, lastLine], [0, "Nothing to push: another worker finished job1 first."]);
  assert.match(branchesOn(project, worker.cwd)[1], /-kept-/);

  await project.ralph(0, ["job", "merge", "--branch", "all", "--pr"]);
  assert.deepEqual([branchesOn(project, remote), marks(project, "origin/all"), marks(project)], [
    ["all", "main"],
    "x",
    " ",
  ]);
  assert.equal(project.git("ls-tree", "origin/all", "slow.txt"), "");
  assert.match(project.read(`${project.agentDir}/gh`), /^pr create --head all --base main/);
});

scenario("a failed job's commits are pushed aside, and a push during a merge is kept", async (project) => {
  project.task(`AGENT=${project.agentDir}; ${reach("check")}; ${waitFor("go")}`, "a");
  const remote = project.remote();
  const worker = clone(project, remote, "worker");
  jobAgent(project, { a: [["touch half.txt", commit], [], finishJob] });
  await project.ralph("max_iterations", ["job", "run", "job1"], worker);
  assert.equal(
    project.git("-C", remote, "ls-tree", "--name-only", branchesOn(project, remote)[1], "half.txt"),
    "half.txt",
  );
  assert.equal((await listed(project))[0].state, "open");

  await project.ralph(0, ["job", "run", "job1"], worker);
  const merging = project.start(["job", "merge"], worker);
  await project.reached("check");
  project.commit({ "mine.txt": "mine\n" });
  project.git("push", "-q");
  project.release("go");
  assert.equal((await merging.finished).code, 0);
  project.git("pull", "-q", "--ff-only");
  assert.deepEqual([marks(project), project.exists("mine.txt"), project.exists("half.txt")], ["x", true, true]);
});

scenario("jobs need a remote that has the task", async (project) => {
  project.task(undefined, "a");
  assert.match((await project.ralph(1, ["job", "list"])).stderr, /git remote add/);
  project.remote();
  project.task(undefined, "a", "b");
  assert.match((await project.ralph(1, ["job", "list"])).stderr, /main on origin lacks/);
  project.git("remote", "set-url", "origin", project.path("nowhere"));
  assert.match((await project.ralph(1, ["job", "list"])).stderr, /Fetching from origin failed/);
});
