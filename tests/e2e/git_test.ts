import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { scenario, type TestProject } from "../support/project.ts";
import { change, commit, tick } from "../support/scripted_agent.ts";

function fakeGh(project: TestProject, more = "") {
  project.program(
    "gh",
    `#!/bin/sh\necho "$*" >> "$HOME/gh-args"; cat > "$HOME/gh-body"\n${more}\necho https://example.invalid/pull/1`,
  );
}

scenario("--branch makes a branch, and later takes it up as it is", async (project) => {
  project.task(undefined, "First thing", "Second thing");
  project.claude([tick(), commit]);
  await project.ralph(0, ["once", "--branch", "feature/x"]);
  project.git("switch", "-q", "main");
  await project.ralph(0, ["loop", "--branch", "feature/x"]);
  assert.deepEqual([project.launches, project.git("rev-list", "--count", "main..feature/x")], [2, "2"]);
});

scenario("--pr pushes all that was checked, and opens a pull request with the receipt", async (project) => {
  project.task("true", "First thing");
  project.remote();
  fakeGh(project);
  project.write({ "mine.txt": "private" });
  project.claude([tick(), change]);
  assert.match(
    (await project.ralph(0, ["--branch", "feature", "--pr"])).stdout,
    /PR https:\/\/example\.invalid\/pull\/1/,
  );
  assert.match(project.read(`${project.home}/gh-args`), /^pr create --head feature --base main --title ralph: /);
  assert.match(
    project.read(`${project.home}/gh-body`),
    /\*\*Done: [^]*- \[x\] First thing \(only checked; 1 attempt[^]*`true` passed/,
  );
  assert.match(project.git("ls-tree", "--name-only", "origin/feature"), /^\.ralph\nRALPH_TASK\.md\nwork\.txt$/);
});

scenario("--pr says before the run that there is no remote, and opens nothing for unfinished work", async (project) => {
  project.task(undefined, "First thing");
  fakeGh(project);
  project.claude([change]);
  assert.match((await project.ralph(1, ["--branch", "x", "--pr"])).stderr, /needs a remote/);
  assert.deepEqual([project.launches, project.git("branch", "--show-current")], [0, "main"]);
  project.remote();
  await project.ralph("max_iterations", ["--branch", "x", "--pr", "-n", "1"]);
  assert.equal(project.exists(`${project.home}/gh-args`), false);
});

scenario("an open pull request is updated, and a failing gh is no success", async (project) => {
  project.task(undefined, "First thing");
  project.remote();
  project.claude([tick(), commit]);
  fakeGh(project, "echo 'not logged in' >&2; exit 4");
  assert.match((await project.ralph("error", ["--branch", "x", "--pr"])).lastLine, /done on branch x.*not logged in/);
  fakeGh(project, `[ "$2" = edit ] || { echo 'a pull request already exists' >&2; exit 1; }`);
  await project.ralph(0, ["--branch", "x", "--pr"]);
  assert.match(project.read(`${project.home}/gh-args`), /pr edit x --body-file -\n$/);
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

scenario(
  "--pr opens nothing when the work cannot be committed, and follows the agent to its own branch",
  async (project) => {
    project.task(undefined, "First thing");
    project.remote();
    fakeGh(project);
    project.program("refuse", "#!/bin/sh\necho 'the hook says no'; exit 1");
    project.claude([`cp ${project.bin}/refuse .git/hooks/pre-commit`, tick()], [
      "rm .git/hooks/pre-commit",
      "git switch -qc mine",
      tick(),
    ]);
    assert.match(
      (await project.ralph("error", ["--branch", "f", "--pr"])).stdout,
      /the hook says no[^]*no pull request was opened/,
    );
    assert.equal(project.exists(`${project.home}/gh-args`), false);
    project.write({ "RALPH_TASK.md": `${project.read("RALPH_TASK.md")}- [ ] One more\n` });
    await project.ralph(0, ["--branch", "f", "--pr"]);
    assert.match(project.read(`${project.home}/gh-args`), /--head mine/);
  },
);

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
