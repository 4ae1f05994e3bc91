import assert from "node:assert/strict";
import { scenario } from "../support/sandbox.ts";
import { change, hang, reach, tick } from "../support/scripted_agent.ts";
import { until } from "../support/until.ts";

for (const staged of [true, false]) {
  const beside = staged ? "beside what the user has staged" : "with nothing else staged";
  scenario(`a file that the agent stops tracking is committed as gone, ${beside}`, async (box) => {
    box.write({ ".env": "KEY=placeholder\n", "mine": "old\n" });
    box.task(undefined, "First thing");
    box.write({ "mine": "new\n" });
    if (staged) box.git("add", "mine");
    box.hook("pre-commit", "echo made > by-hook; git add by-hook");
    box.claude(["git rm -q --cached .env", "echo .env > .gitignore", "echo KEY=local > .env", tick()]);
    await box.ralph(0, ["--auto-commit"]);
    assert.match(box.git("ls-tree", "--name-only", "HEAD"), /^\.gitignore\n\.ralph\nRALPH_TASK\.md\nby-hook\nmine$/);
    assert.equal(box.git("status", "--porcelain=v2").replace(/ N\.\.\..* /, " "), staged ? "1 M. mine" : "1 .M mine");
    assert.equal(box.read(".env"), "KEY=local\n");
  });
}

scenario("in a subfolder and before the first commit, what is staged elsewhere stays out", async (box) => {
  box.git("init", "-q");
  box.write({ "app/RALPH_TASK.md": "- [ ] First thing\n", "mine": "mine\n" });
  box.git("add", "mine");
  box.claude([change, tick()]);
  await box.ralph(0, ["--auto-commit"], { cwd: "app" });
  assert.equal(box.git("status", "--short"), "A  mine");
});

scenario("a file that an agent once left is the user's when the user has changed it", async (box) => {
  box.task(undefined, "First thing");
  box.claude([change], [tick()]);
  await box.ralph(0, ["once"]);
  box.commit();
  box.write({ "work.txt": "private\n" });
  await box.ralph(0, ["--auto-commit"]);
  assert.equal(box.git("status", "--short"), "M work.txt");
  assert.doesNotMatch(box.prompt(2), /Review them and resume/);
});

scenario("the user's changes are theirs again when they come back from a stash", async (box) => {
  box.write({ "mine": "old\n" });
  box.task(undefined, "First thing", "Second thing");
  box.write({ "mine": "private\n" });
  box.claude(["git stash -q", tick()], ["git stash pop -q", tick()]);
  await box.ralph(0, ["--auto-commit"]);
  assert.match(box.prompt(2), /uncommitted changes to mine were reverted/);
  assert.deepEqual([box.git("status", "--short"), (await box.report()).reverted], ["M mine", []]);
});

scenario(
  "the summary names the user's changes that an agent reverted, not those it committed, moved or ignored",
  async (box) => {
    box.write({ "stashed": "old\n" });
    box.task(undefined, "First thing");
    box.write({ "stashed": "new\n", "committed": "new\n", "ignored": "new\n", "moved": "new\n", ".a.swp": "" });
    box.claude([
      "git stash -q",
      "echo ignored > .gitignore; mkdir docs; mv moved docs; rm .a.swp",
      "git add -A; git commit -qm work",
      tick(),
    ]);
    assert.match((await box.ralph(0)).stdout, /Reverted +your uncommitted changes to stashed/);
    assert.deepEqual((await box.report()).reverted, ["stashed"]);
  },
);

scenario("a signal ends a commit hook that hangs, and leaves git unlocked", async (box) => {
  box.task(undefined, "First thing", "Second thing");
  box.hook("pre-commit", `AGENT=${box.agentDir}; ${reach("ready")}; ${hang}`);
  box.claude([tick()]);
  const run = box.start(["--auto-commit"]);
  await box.reached("ready");
  run.kill("SIGTERM");
  await until(() => /Interrupted/.test(run.seen.stdout), "ralph to stop", 60_000);
  assert.equal((await run.finished).code, 143);
  assert.ok(!box.exists(".git/index.lock"));
});

scenario("files and folders that change places are committed, beside a repository that cannot be", async (box) => {
  box.write({ "config": "", "docs/a": "", "src/a": "" });
  box.task(undefined, "First thing");
  box.link("ln");
  const swap = "rm -r config docs src; mkdir config; touch config/a docs; ln -s config src";
  box.claude([swap, "git init -q scratch; touch scratch/a", tick()]);
  await box.ralph(0, ["--auto-commit"]);
  assert.equal(box.git("status", "--short"), "?? scratch/");
});

scenario("reverted files are named also in .ralph/, and when they share a name", async (box) => {
  const all = (text: string) => ({ ".ralph/specs/api.md": text, "a/index.ts": text, "b/index.ts": text });
  box.write(all("old\n"));
  box.task(undefined, "First thing");
  box.write(all("new\n"));
  box.claude(["git reset -q --hard", tick()]);
  await box.ralph(0);
  assert.deepEqual((await box.report()).reverted, Object.keys(all("")));
});
