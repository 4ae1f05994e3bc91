import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { scenario } from "../support/project.ts";
import { change, commit, tick } from "../support/scripted_agent.ts";

scenario("--branch makes a branch, and later takes it up as it is", async (project) => {
  project.task(undefined, "First thing", "Second thing");
  project.claude([tick(), commit]);
  await project.ralph(0, ["once", "--branch", "feature/x"]);
  project.git("switch", "-q", "main");
  await project.ralph(0, ["loop", "--branch", "feature/x"]);
  assert.deepEqual([project.launches, project.git("rev-list", "--count", "main..feature/x")], [2, "2"]);
});

scenario("by default ralph makes no commit", async (project) => {
  project.task(undefined, "First thing");
  project.claude([change]);
  await project.ralph(0, ["once"]);
  assert.equal(project.git("rev-list", "--count", "HEAD"), "1");
});

scenario("--auto-commit leaves out the user's files, changed by the agent or not", async (project) => {
  project.commit({ "gone.txt": "x" });
  project.task(undefined, "First thing");
  project.write({ "untouched.txt": "mine", "touched.txt": "mine", "staged.txt": "mine" });
  project.git("add", "staged.txt");
  project.claude([change], ["echo more >> touched.txt", "git rm -q gone.txt", tick()]);
  await project.ralph(0, ["once"]);
  await project.ralph(0, ["--auto-commit"]);
  assert.match(
    project.prompt(2),
    /Leave the others uncommitted:\n\nwork\.txt\n[^]*user's own[^]*staged\.txt, touched\.txt, untouched\.txt/,
  );
  assert.equal(project.git("status", "--short"), "A  staged.txt\n?? touched.txt\n?? untouched.txt");
});

scenario("the user's files stay theirs when an agent leaves over a thousand", async (project) => {
  project.task(undefined, "First thing");
  project.write({ "untouched.txt": "mine" });
  project.claude([
    `mkdir many; awk 'BEGIN { for (i = 0; i < 1001; i++) { print i > ("many/" i); close("many/" i) } }'`,
    tick(),
  ]);
  await project.ralph(0, ["--auto-commit"]);
  assert.equal(project.git("status", "--short"), "?? untouched.txt");
});

scenario("--push-every counts commits since the last push, and a failed push is a warning", async (project) => {
  project.task(undefined, "First thing");
  const remote = project.remote();
  project.claude([change, commit, change, commit]);
  const unpushed = () => project.git("rev-list", "--count", "origin/main..main");
  await project.ralph("max_iterations", ["-n", "3", "--push-every", "3"]);
  assert.equal(unpushed(), "2");
  await project.ralph("max_iterations", ["-n", "1", "--push-every", "1", "--no-push"]);
  assert.equal(unpushed(), "4");
  project.git("remote", "set-url", "origin", `${remote}-gone`);
  assert.match((await project.ralph(0, ["once", "--push-every", "1"])).stdout, /PUSH failed/);
});

scenario("what appears between two iterations is not the agent's, and is not committed", async (project) => {
  project.task("echo secret > mine.env", "First thing", "Second thing");
  project.claude([tick()]);
  await project.ralph(0, ["--auto-commit", "--check-each"]);
  assert.equal(project.git("status", "--short"), "?? mine.env");
  assert.match(project.prompt(2), /user's own[^]*mine\.env/);
});

scenario("a repository that git distrusts gets git's own advice", async (project) => {
  project.task(undefined, "First thing");
  assert.match(
    (await project.ralph(1, [], { env: { GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" } })).stderr,
    /safe\.directory/,
  );
});

scenario("a run installs no hook, and leaves nothing in the project outside .ralph/", async (project) => {
  project.task("true", "First thing");
  const hooks = () => project.exists(".git/hooks") ? readdirSync(project.path(".git/hooks")) : [];
  const before = hooks();
  project.claude([tick()]);
  await project.ralph(0);
  assert.deepEqual(readdirSync(project.dir).sort(), [".git", ".ralph", "RALPH_TASK.md"]);
  assert.deepEqual(hooks(), before);
});
