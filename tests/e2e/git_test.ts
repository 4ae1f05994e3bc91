import assert from "node:assert/strict";
import { readdirSync } from "node:fs";
import { type Sandbox, scenario } from "../support/sandbox.ts";
import { change, commit, tick } from "../support/scripted_agent.ts";

function fakeGh(box: Sandbox, more = "") {
  box.program(
    "gh",
    `#!/bin/sh\necho "$*" >> "$HOME/gh-args"; cat > "$HOME/gh-body"\n${more}\necho https://example.invalid/pull/1`,
  );
}

scenario("--branch makes a branch, and later takes it up as it is", async (box) => {
  box.task(undefined, "First thing", "Second thing");
  box.claude([tick(), commit]);
  await box.ralph(0, ["once", "--branch", "feature/x"]);
  box.git("switch", "-q", "main");
  await box.ralph(0, ["loop", "--branch", "feature/x"]);
  assert.deepEqual([box.launches, box.git("rev-list", "--count", "main..feature/x")], [2, "2"]);
});

scenario("--pr pushes all that was checked, and opens a pull request with the receipt", async (box) => {
  box.task("true", "First thing");
  box.remote();
  fakeGh(box);
  box.write({ "mine.txt": "private" });
  box.claude([tick(), change]);
  assert.match((await box.ralph(0, ["--branch", "feature", "--pr"])).stdout, /PR https:\/\/example\.invalid\/pull\/1/);
  assert.match(box.read(`${box.home}/gh-args`), /^pr create --head feature --base main --title ralph: /);
  assert.match(box.read(`${box.home}/gh-body`), /\*\*Done: [^]*- \[x\] First thing \(iteration 1[^]*`true` passed/);
  assert.match(box.git("ls-tree", "--name-only", "origin/feature"), /^\.ralph\nRALPH_TASK\.md\nwork\.txt$/);
});

scenario("--pr says before the run that there is no remote, and opens nothing for unfinished work", async (box) => {
  box.task(undefined, "First thing");
  fakeGh(box);
  box.claude([change]);
  assert.match((await box.ralph(1, ["--branch", "x", "--pr"])).stderr, /needs a remote/);
  assert.deepEqual([box.launches, box.git("branch", "--show-current")], [0, "main"]);
  box.remote();
  await box.ralph(1, ["--branch", "x", "--pr", "-n", "1"]);
  assert.equal(box.exists(`${box.home}/gh-args`), false);
});

scenario("an open pull request is updated, and a failing gh is no success", async (box) => {
  box.task(undefined, "First thing");
  box.remote();
  box.claude([tick(), commit]);
  fakeGh(box, "echo 'not logged in' >&2; exit 4");
  assert.match((await box.ralph(1, ["--branch", "x", "--pr"])).lastLine, /done on branch x.*not logged in/);
  fakeGh(box, `[ "$2" = edit ] || { echo 'a pull request already exists' >&2; exit 1; }`);
  await box.ralph(0, ["--branch", "x", "--pr"]);
  assert.match(box.read(`${box.home}/gh-args`), /pr edit x --body-file -\n$/);
});

scenario("by default ralph makes no commit", async (box) => {
  box.task(undefined, "First thing");
  box.claude([change]);
  await box.ralph(0, ["once"]);
  assert.equal(box.git("rev-list", "--count", "HEAD"), "1");
});

scenario("--auto-commit leaves out the user's files, changed by the agent or not", async (box) => {
  box.commit({ "gone.txt": "x" });
  box.task(undefined, "First thing");
  box.write({ "untouched.txt": "mine", "touched.txt": "mine", "staged.txt": "mine" });
  box.git("add", "staged.txt");
  box.claude([change], ["echo more >> touched.txt", "git rm -q gone.txt", tick()]);
  await box.ralph(0, ["once"]);
  await box.ralph(0, ["--auto-commit"]);
  assert.match(
    box.prompt(2),
    /Review them and resume:\n\nwork\.txt\n[^]*user's own[^]*staged\.txt, touched\.txt, untouched\.txt/,
  );
  assert.equal(box.git("status", "--short"), "A  staged.txt\n?? touched.txt\n?? untouched.txt");
});

scenario("the user's files stay theirs when an agent leaves over a thousand", async (box) => {
  box.task(undefined, "First thing");
  box.write({ "untouched.txt": "mine" });
  box.claude([
    `mkdir many; awk 'BEGIN { for (i = 0; i < 1001; i++) { print i > ("many/" i); close("many/" i) } }'`,
    tick(),
  ]);
  await box.ralph(0, ["--auto-commit"]);
  assert.equal(box.git("status", "--short"), "?? untouched.txt");
});

scenario("--push-every counts commits since the last push, and a failed push is a warning", async (box) => {
  box.task(undefined, "First thing");
  const remote = box.remote();
  box.claude([change, commit, change, commit]);
  const unpushed = () => box.git("rev-list", "--count", "origin/main..main");
  await box.ralph(1, ["-n", "3", "--push-every", "3"]);
  assert.equal(unpushed(), "2");
  await box.ralph(1, ["-n", "1", "--push-every", "1", "--no-push"]);
  assert.equal(unpushed(), "4");
  box.git("remote", "set-url", "origin", `${remote}-gone`);
  assert.match((await box.ralph(0, ["once", "--push-every", "1"])).stdout, /PUSH failed/);
});

scenario("what appears between two iterations is not the agent's, and is not committed", async (box) => {
  box.task("echo secret > mine.env", "First thing", "Second thing");
  box.claude([tick()]);
  await box.ralph(0, ["--auto-commit", "--check-each"]);
  assert.equal(box.git("status", "--short"), "?? mine.env");
  assert.match(box.prompt(2), /user's own[^]*mine\.env/);
});

scenario(
  "--pr opens nothing when the work cannot be committed, and follows the agent to its own branch",
  async (box) => {
    box.task(undefined, "First thing");
    box.remote();
    fakeGh(box);
    box.program("refuse", "#!/bin/sh\necho 'the hook says no'; exit 1");
    box.claude([`cp ${box.bin}/refuse .git/hooks/pre-commit`, tick()], [
      "rm .git/hooks/pre-commit",
      "git switch -qc mine",
      tick(),
    ]);
    assert.match(
      (await box.ralph(1, ["--branch", "f", "--pr"])).stdout,
      /the hook says no[^]*no pull request was opened/,
    );
    assert.equal(box.exists(`${box.home}/gh-args`), false);
    box.write({ "RALPH_TASK.md": `${box.read("RALPH_TASK.md")}- [ ] One more\n` });
    await box.ralph(0, ["--branch", "f", "--pr"]);
    assert.match(box.read(`${box.home}/gh-args`), /--head mine/);
  },
);

scenario("a repository that git distrusts gets git's own advice", async (box) => {
  box.task(undefined, "First thing");
  assert.match((await box.ralph(1, [], { env: { GIT_TEST_ASSUME_DIFFERENT_OWNER: "1" } })).stderr, /safe\.directory/);
});

scenario("a run installs no hook, and leaves nothing in the project outside .ralph/", async (box) => {
  box.task("true", "First thing");
  const hooks = () => box.exists(".git/hooks") ? readdirSync(box.path(".git/hooks")) : [];
  const before = hooks();
  box.claude([tick()]);
  await box.ralph(0);
  assert.deepEqual(readdirSync(box.dir).sort(), [".git", ".ralph", "RALPH_TASK.md"]);
  assert.deepEqual(hooks(), before);
});
