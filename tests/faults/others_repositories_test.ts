import assert from "node:assert/strict";
import { scenario, taskText } from "../support/project.ts";
import { change, claim, commit, reach, tick, waitFor } from "../support/scripted_agent.ts";

/** What commitlint's conventional rules ask of a message. */
const CONVENTIONAL = `head -n 1 "$1" | grep -Eq '^(chore|revert|feat|fix): [^A-Z].*[^.]$' && ! grep -Eq '.{103}' "$1"`;

for (const flags of [["--auto-commit"], ["--parallel"]]) {
  scenario(`with ${flags}, ralph's commits and undo pass a hook for conventional commits`, async (project) => {
    project.task(undefined, "Add the API. <!-- id: api -->");
    project.hook("commit-msg", CONVENTIONAL);
    project.claude([
      `echo x > ${"long".repeat(30)}`,
      tick(),
      flags[0] === "--parallel"
        ? "git commit -qam 'feat: api' && git add -A && git commit -qm 'feat: more'; touch left"
        : ":",
      claim,
    ]);
    await project.ralph(0, flags);
    assert.match(project.prompt(1), /style of the repository's own/);
    await project.ralph(0, ["undo", "api"]);
    const subjects = project.git("log", "--format=%s").split("\n").filter((subject) => subject !== "by the user");
    assert.equal(subjects[0], "revert: add the API");
    for (const subject of subjects) assert.match(subject, /^(chore|revert|feat): [a-z]/);
  });
}

scenario("an agent's --no-verify is reported, and a message that speaks of it is not", async (project) => {
  project.task(undefined, "First thing", "Second thing", "Third thing");
  const work = [change, tick(), "git add -A"];
  project.claude([...work, "git commit -qm --no-verify"], [...work, "git commit -q --no-verify -m x"], [
    ...work,
    "git commit -qnm x",
  ]);
  await project.ralph(0);
  assert.deepEqual((await project.report()).no_verify, [2, 3]);
  assert.match((await project.ralph(0, ["report"])).stdout, /--no-verify/);
});

scenario("a subfolder takes the root's config, below its own, but not the root's task file", async (project) => {
  project.commit({
    ".ralph/config.json": '{"model": "haiku", "max_iterations": 7, "task_file": "ROOT.md"}',
    "web/.ralph/config.json": '{"max_iterations": 1}',
    "web/RALPH_TASK.md": taskText(undefined, "First thing"),
  });
  project.claude([change]);
  await project.ralph("max_iterations", [], { cwd: "web" });
  assert.deepEqual([project.launches, project.args(1).includes("--model=haiku")], [1, true]);
});

for (
  const [first, second] of [[["--branch", "a"], ["--branch", "b"]], [["--branch", "a"], []], [[], ["--branch", "b"]]]
) {
  scenario(`in one checkout, a run with [${second}] does not start beside one with [${first}]`, async (project) => {
    project.commit({ "a/RALPH_TASK.md": taskText(undefined, "One"), "b/RALPH_TASK.md": taskText(undefined, "Two") });
    project.claude([reach("ready"), waitFor("go"), tick(), commit], [tick(), commit]);
    const running = project.start(first, { cwd: "a" });
    await project.reached("ready");
    assert.match((await project.ralph(1, second, { cwd: "b" })).stderr, /git worktree add/);
    assert.equal(project.git("branch", "--show-current"), first[1] ?? "main");
    project.release("go");
    assert.equal((await running.finished).code, 0);
    await project.ralph(0, second, { cwd: "b" });
  });
}

scenario("two branches' progress notes merge without a conflict", async (project) => {
  project.commit({ "a.md": taskText(undefined, "One"), "b.md": taskText(undefined, "Two") });
  const work = (name: string) => [`echo 'note ${name}' >> .ralph/progress.md`, tick(`${name}.md`), commit];
  project.claude(work("a"), work("b"));
  for (const name of ["a", "b"]) {
    await project.ralph(0, [`${name}.md`, "--branch", name]);
    project.git("switch", "-q", "main");
  }
  for (const name of ["a", "b"]) project.git("merge", "-q", "--no-edit", name);
  assert.match(project.read(".ralph/progress.md"), /note a\n[^]*note b\n/);
});
