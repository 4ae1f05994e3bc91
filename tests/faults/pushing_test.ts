import assert from "node:assert/strict";
import { recordingGh } from "../support/jobs.ts";
import { boxes, scenario, taskText, type TestProject } from "../support/project.ts";
import { change, commit, hang, tick, usageLimit } from "../support/scripted_agent.ts";

const PR = ["--branch", "feature", "--pr"];

/** Gives the project a remote and a `gh`, and returns a look at the remote's branches. */
function hosted(project: TestProject) {
  const remote = project.remote();
  recordingGh(project);
  return () => project.git("--git-dir", remote, "for-each-ref", "--format=%(refname:short) %(subject)").split("\n");
}

const ghCalls = (project: TestProject) => project.peek(`${project.agentDir}/gh`);

for (const rule of ["upstream", "matching"]) {
  scenario(`with push.default=${rule}, only the branch at work is pushed, under its own name`, async (project) => {
    project.task(undefined, "First thing");
    const branches = hosted(project);
    project.git("config", "push.default", rule);
    project.git("branch", "--track", "feature", "origin/main");
    if (rule === "matching") project.git("push", "-qu", "origin", "feature");
    project.git("commit", "-q", "--allow-empty", "-m", "not ready");
    project.claude([tick(), commit]);
    await project.ralph(0, [...PR, "--push-every", "1"]);
    assert.deepEqual(branches(), ["feature ralph: launch 1", "main by the user"]);
  });
}

scenario(
  "a push goes to the remote that git is set to push to, also beside a tag of the branch's name",
  async (project) => {
    project.task(undefined, "First thing");
    const branches = hosted(project);
    project.git("init", "-q", "--bare", `${project.root}/fork.git`);
    project.git("remote", "add", "fork", `${project.root}/fork.git`);
    project.git("config", "remote.pushDefault", "fork");
    project.git("tag", "main");
    project.claude([tick(), commit]);
    await project.ralph(0, ["--push-every", "1"]);
    assert.deepEqual([branches(), project.git("rev-parse", "fork/main")], [
      ["main by the user"],
      project.git("rev-parse", "HEAD"),
    ]);
  },
);

scenario("--pr pushes nothing when the agent has moved to another branch of the user's", async (project) => {
  project.task(undefined, "First thing");
  const branches = hosted(project);
  project.claude([tick(), commit, "git switch -q main", "git merge -q feature"]);
  assert.match((await project.ralph("error", PR)).lastLine, /left it on main, not on feature/);
  assert.deepEqual([branches(), ghCalls(project)], [["main by the user"], ""]);
});

scenario("a pull request goes to the branch that its own was made from, also in a later run", async (project) => {
  project.task(undefined, "First thing", "Second thing");
  hosted(project);
  project.git("switch", "-qc", "develop");
  project.git("push", "-q", "origin", "develop");
  project.claude([tick(), commit]);
  await project.ralph("max_iterations", [...PR, "-n", "1"]);
  assert.match((await project.ralph(0, PR)).stdout, /Next +Review the pull request: https:\/\/example\.invalid/);
  assert.match(ghCalls(project), /--head feature --base develop --title First thing, and 1 more /);
  assert.doesNotMatch(project.read(`${project.agentDir}/body`), /uncommitted/);
});

scenario("a pull request says so when the check saw changes outside the project", async (project) => {
  project.commit({ "library": "old\n", "app/RALPH_TASK.md": taskText("grep new ../library", "First thing") });
  hosted(project);
  project.claude(["echo new > ../library", change, tick()]);
  assert.match((await project.ralph(0, PR, { cwd: "app" })).stdout, /PR leaves out .*: \.\.\/library/);
  assert.match(project.read(`${project.agentDir}/body`), /uncommitted changes that this pull request does not hold/);
});

scenario("changes inside a submodule are named, and do not hold a pull request back", async (project) => {
  project.task("true", "First thing");
  project.submodule();
  hosted(project);
  project.claude(["echo new > sub/lib", tick(), commit]);
  assert.match((await project.ralph(0, PR)).stdout, /PR leaves out .*: sub\n/);
  assert.match(ghCalls(project), /^pr create/);
});

const onOrigin = (project: TestProject) => project.git("log", "-1", "--format=%s", "origin/main");

for (
  const [name, args, file] of [["ralph", [], "RALPH_TASK.md"], ["ralph todo", ["todo"], ".ralph/TODO.md"]] as const
) {
  scenario(`${name} pushes nothing unasked, and its prompt asks for no push`, async (project) => {
    project.commit({ [file]: boxes("One", "Two", "Three", "Four", "Five") });
    project.remote();
    project.claude([change, tick(file), commit]);
    await project.ralph(0, [...args]);
    assert.equal(onOrigin(project), "by the user");
    assert.doesNotMatch(project.prompt(1).replace(/Do not push: .*/, ""), /push/i);
  });
}

scenario("--push pushes after each iteration that commits", async (project) => {
  project.task(undefined, "First thing", "Second thing");
  project.remote();
  project.claude([tick(), commit], [change], [tick(), commit]);
  assert.deepEqual((await project.ralph(0, ["--push"])).stdout.match(/PUSH.*/g), ["PUSH 1 commit", "PUSH 1 commit"]);
  assert.equal(onOrigin(project), "ralph: launch 3");
});

scenario("a push waits while a check that passed before is red, also in the next run", async (project) => {
  project.task("test ! -e broken", "First thing", "Second thing", "Third thing");
  project.remote();
  project.claude(["touch broken", tick(), commit], [tick(), change, commit], ["rm broken", tick(), commit]);
  for (const _ of [1, 2]) {
    assert.match(
      (await project.ralph(0, ["once", "--push"])).stdout,
      /Not pushed +the check fails, and it passed before/,
    );
    assert.equal(onOrigin(project), "by the user");
  }
  assert.match((await project.ralph(0, ["--push"])).stdout, /PUSH 3 commits/);
  assert.equal((await project.report()).push_held, null);
});

scenario("a check that has never passed holds no push back", async (project) => {
  project.task("test -e finished", "First thing", "Second thing");
  project.remote();
  project.claude([tick(), commit]);
  await project.ralph(0, ["once", "--push"]);
  assert.equal(onOrigin(project), "ralph: launch 1");
});

for (const [name, ending] of [["a timeout", hang], ["a crash", "exit 9"], ["a limit", usageLimit()]]) {
  scenario(`a push waits after ${name}, until an iteration comes to its own end`, async (project) => {
    project.commit({ ".ralph/TODO.md": boxes("One", "Two") });
    project.remote();
    project.claude([change, ending], [tick(".ralph/TODO.md")]);
    const { stdout } = await project.ralph(name === "a limit" ? "api_5hour_limit" : "iteration_failed", [
      "todo",
      "--once",
      "--push",
      "--on-limit=exit",
      "--timeout",
      "3s",
    ]);
    assert.match(stdout, /COMMIT[^]*PUSH held: the last iteration was cut off/);
    assert.equal(onOrigin(project), "by the user");
    await project.ralph(0, ["todo", "--once", "--push"]);
    assert.equal(project.git("rev-parse", "origin/main"), project.git("rev-parse", "HEAD"));
  });
}

scenario("--push is refused in parallel mode, which would not heed it", async (project) => {
  project.task(undefined, "First thing");
  project.claude([tick()]);
  assert.match((await project.ralph(2, ["--parallel", "--push"])).stderr, /--push cannot go with parallel mode/);
});
