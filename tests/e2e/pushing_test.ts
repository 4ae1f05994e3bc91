import assert from "node:assert/strict";
import { recordingGh } from "../support/jobs.ts";
import { boxes, type Sandbox, scenario, taskText } from "../support/sandbox.ts";
import { change, commit, hang, tick, usageLimit } from "../support/scripted_agent.ts";

const PR = ["--branch", "feature", "--pr"];

/** Gives the project a remote and a `gh`, and returns a look at the remote's branches. */
function hosted(box: Sandbox) {
  const remote = box.remote();
  recordingGh(box);
  return () => box.git("--git-dir", remote, "for-each-ref", "--format=%(refname:short) %(subject)").split("\n");
}

const ghCalls = (box: Sandbox) => box.peek(`${box.agentDir}/gh`);

for (const rule of ["upstream", "matching"]) {
  scenario(`with push.default=${rule}, only the branch at work is pushed, under its own name`, async (box) => {
    box.task(undefined, "First thing");
    const branches = hosted(box);
    box.git("config", "push.default", rule);
    box.git("branch", "--track", "feature", "origin/main");
    if (rule === "matching") box.git("push", "-qu", "origin", "feature");
    box.git("commit", "-q", "--allow-empty", "-m", "not ready");
    box.claude([tick(), commit]);
    await box.ralph(0, [...PR, "--push-every", "1"]);
    assert.deepEqual(branches(), ["feature ralph: launch 1", "main by the user"]);
  });
}

scenario(
  "a push goes to the remote that git is set to push to, also beside a tag of the branch's name",
  async (box) => {
    box.task(undefined, "First thing");
    const branches = hosted(box);
    box.git("init", "-q", "--bare", `${box.root}/fork.git`);
    box.git("remote", "add", "fork", `${box.root}/fork.git`);
    box.git("config", "remote.pushDefault", "fork");
    box.git("tag", "main");
    box.claude([tick(), commit]);
    await box.ralph(0, ["--push-every", "1"]);
    assert.deepEqual([branches(), box.git("rev-parse", "fork/main")], [
      ["main by the user"],
      box.git("rev-parse", "HEAD"),
    ]);
  },
);

scenario("--pr pushes nothing when the agent has moved to another branch of the user's", async (box) => {
  box.task(undefined, "First thing");
  const branches = hosted(box);
  box.claude([tick(), commit, "git switch -q main", "git merge -q feature"]);
  assert.match((await box.ralph(1, PR)).lastLine, /left it on main, not on feature/);
  assert.deepEqual([branches(), ghCalls(box)], [["main by the user"], ""]);
});

scenario("a pull request goes to the branch that its own was made from, also in a later run", async (box) => {
  box.task(undefined, "First thing", "Second thing");
  hosted(box);
  box.git("switch", "-qc", "develop");
  box.claude([tick(), commit]);
  await box.ralph(1, [...PR, "-n", "1"]);
  assert.match((await box.ralph(0, PR)).stdout, /Next +Review the pull request: https:\/\/example\.invalid/);
  assert.match(ghCalls(box), /--head feature --base develop --title ralph: First thing, and 1 more /);
  assert.doesNotMatch(box.read(`${box.agentDir}/body`), /uncommitted/);
});

scenario("a pull request says so when the check saw changes outside the project", async (box) => {
  box.commit({ "library": "old\n", "app/RALPH_TASK.md": taskText("grep new ../library", "First thing") });
  hosted(box);
  box.claude(["echo new > ../library", change, tick()]);
  assert.match((await box.ralph(0, PR, { cwd: "app" })).stdout, /PR leaves out .*: \.\.\/library/);
  assert.match(box.read(`${box.agentDir}/body`), /uncommitted changes that this pull request does not hold/);
});

scenario("changes inside a submodule are named, and do not hold a pull request back", async (box) => {
  box.task("true", "First thing");
  box.submodule();
  hosted(box);
  box.claude(["echo new > sub/lib", tick(), commit]);
  assert.match((await box.ralph(0, PR)).stdout, /PR leaves out .*: sub\n/);
  assert.match(ghCalls(box), /^pr create/);
});

const onOrigin = (box: Sandbox) => box.git("log", "-1", "--format=%s", "origin/main");

for (
  const [name, args, file] of [["ralph", [], "RALPH_TASK.md"], ["ralph todo", ["todo"], ".ralph/TODO.md"]] as const
) {
  scenario(`${name} pushes nothing unasked, and its prompt does not speak of pushing`, async (box) => {
    box.commit({ [file]: boxes("One", "Two", "Three", "Four", "Five") });
    box.remote();
    box.claude([change, tick(file), commit]);
    await box.ralph(0, [...args]);
    assert.equal(onOrigin(box), "by the user");
    assert.doesNotMatch(box.prompt(1), /push/i);
  });
}

scenario("--push pushes after each iteration that commits", async (box) => {
  box.task(undefined, "First thing", "Second thing");
  box.remote();
  box.claude([tick(), commit], [change], [tick(), commit]);
  assert.deepEqual((await box.ralph(0, ["--push"])).stdout.match(/PUSH.*/g), ["PUSH 1 commit", "PUSH 1 commit"]);
  assert.equal(onOrigin(box), "ralph: launch 3");
});

scenario("a push waits while a check that passed before is red, also in the next run", async (box) => {
  box.task("test ! -e broken", "First thing", "Second thing", "Third thing");
  box.remote();
  box.claude(["touch broken", tick(), commit], [tick(), commit], ["rm broken", tick(), commit]);
  for (const _ of [1, 2]) {
    assert.match((await box.ralph(0, ["once", "--push"])).stdout, /Not pushed +the check fails, and it passed before/);
    assert.equal(onOrigin(box), "by the user");
  }
  assert.match((await box.ralph(0, ["--push"])).stdout, /PUSH 3 commits/);
  assert.equal((await box.report()).push_held, null);
});

scenario("a check that has never passed holds no push back", async (box) => {
  box.task("test -e finished", "First thing", "Second thing");
  box.remote();
  box.claude([tick(), commit]);
  await box.ralph(0, ["once", "--push"]);
  assert.equal(onOrigin(box), "ralph: launch 1");
});

for (const [name, ending] of [["a timeout", hang], ["a crash", "exit 9"], ["a limit", usageLimit()]]) {
  scenario(`a push waits after ${name}, until an iteration comes to its own end`, async (box) => {
    box.commit({ ".ralph/TODO.md": boxes("One", "Two") });
    box.remote();
    box.claude([change, ending], [tick(".ralph/TODO.md")]);
    const { stdout } = await box.ralph(1, ["todo", "--once", "--push", "--timeout", "3s"]);
    assert.match(stdout, /COMMIT[^]*PUSH held: the last iteration was cut off/);
    assert.equal(onOrigin(box), "by the user");
    await box.ralph(0, ["todo", "--once", "--push"]);
    assert.equal(box.git("rev-parse", "origin/main"), box.git("rev-parse", "HEAD"));
  });
}

scenario("--push is refused in parallel mode, which would not heed it", async (box) => {
  box.task(undefined, "First thing");
  box.claude([tick()]);
  assert.match((await box.ralph(2, ["--parallel", "--push"])).stderr, /--push cannot go with parallel mode/);
});
