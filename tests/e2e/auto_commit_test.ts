import assert from "node:assert/strict";
import { scenario } from "../support/project.ts";
import { change, hang, reach, tick } from "../support/scripted_agent.ts";
import { until } from "../support/until.ts";

for (const staged of [true, false]) {
  const beside = staged ? "beside what the user has staged" : "with nothing else staged";
  scenario(`a file that the agent stops tracking is committed as gone, ${beside}`, async (project) => {
    project.write({ ".env": "KEY=placeholder\n", "mine": "old\n" });
    project.task(undefined, "First thing");
    project.write({ "mine": "new\n" });
    if (staged) project.git("add", "mine");
    project.hook("pre-commit", "echo made > by-hook; git add by-hook");
    project.claude(["git rm -q --cached .env", "echo .env > .gitignore", "echo KEY=local > .env", tick()]);
    await project.ralph(0, ["--auto-commit"]);
    assert.match(
      project.git("ls-tree", "--name-only", "HEAD"),
      /^\.gitignore\n\.ralph\nRALPH_TASK\.md\nby-hook\nmine$/,
    );
    assert.equal(
      project.git("status", "--porcelain=v2").replace(/ N\.\.\..* /, " "),
      staged ? "1 M. mine" : "1 .M mine",
    );
    assert.equal(project.read(".env"), "KEY=local\n");
  });
}

scenario("in a subfolder and before the first commit, what is staged elsewhere stays out", async (project) => {
  project.git("init", "-q");
  project.write({ "app/RALPH_TASK.md": "- [ ] First thing\n", "mine": "mine\n" });
  project.git("add", "mine");
  project.claude([change, tick()]);
  await project.ralph(0, ["--auto-commit"], { cwd: "app" });
  assert.equal(project.git("status", "--short"), "A  mine");
});

scenario("a file that an agent once left is the user's when the user has changed it", async (project) => {
  project.task(undefined, "First thing");
  project.claude([change], [tick()]);
  await project.ralph(0, ["once"]);
  project.commit();
  project.write({ "work.txt": "private\n" });
  await project.ralph(0, ["--auto-commit"]);
  assert.equal(project.git("status", "--short"), "M work.txt");
  assert.doesNotMatch(project.prompt(2), /Review them and resume/);
});

scenario("the user's changes are theirs again when they come back from a stash", async (project) => {
  project.write({ "mine": "old\n" });
  project.task(undefined, "First thing", "Second thing");
  project.write({ "mine": "private\n" });
  project.claude(["git stash -q", tick()], ["git stash pop -q", tick()]);
  await project.ralph(0, ["--auto-commit"]);
  assert.match(project.prompt(2), /Changed or removed: the user's uncommitted changes to mine/);
  assert.deepEqual([project.git("status", "--short"), (await project.report()).reverted], ["M mine", []]);
});

scenario(
  "the summary names the user's changes that an agent reverted, not those it committed, moved or ignored",
  async (project) => {
    project.write({ "stashed": "old\n" });
    project.task(undefined, "First thing");
    project.write({ "stashed": "new\n", "committed": "new\n", "ignored": "new\n", "moved": "new\n", ".a.swp": "" });
    project.claude([
      "git stash -q",
      "echo ignored > .gitignore; mkdir docs; mv moved docs; rm .a.swp",
      "git add -A; git commit -qm work",
      tick(),
    ]);
    assert.match((await project.ralph(0)).stdout, /removed your uncommitted changes to stashed/);
    assert.deepEqual((await project.report()).reverted, ["stashed"]);
  },
);

scenario("a signal ends a commit hook that hangs, and leaves git unlocked", async (project) => {
  project.task(undefined, "First thing", "Second thing");
  project.hook("pre-commit", `AGENT=${project.agentDir}; ${reach("ready")}; ${hang}`);
  project.claude([tick()]);
  const run = project.start(["--auto-commit"]);
  await project.reached("ready");
  run.kill("SIGTERM");
  await until(() => /Interrupted/.test(run.seen.stdout), "ralph to stop", 60_000);
  assert.equal((await run.finished).code, 143);
  assert.ok(!project.exists(".git/index.lock"));
});

scenario("files and folders that change places are committed, beside a repository that cannot be", async (project) => {
  project.write({ "config": "", "docs/a": "", "src/a": "" });
  project.task(undefined, "First thing");
  project.link("ln");
  const swap = "rm -r config docs src; mkdir config; touch config/a docs; ln -s config src";
  project.claude([swap, "git init -q scratch; touch scratch/a", tick()]);
  await project.ralph(0, ["--auto-commit"]);
  assert.equal(project.git("status", "--short"), "?? scratch/");
});

scenario("reverted files are named also in .ralph/, and when they share a name", async (project) => {
  const all = (text: string) => ({ ".ralph/specs/api.md": text, "a/index.ts": text, "b/index.ts": text });
  project.write(all("old\n"));
  project.task(undefined, "First thing");
  project.write(all("new\n"));
  project.claude(["git stash -q", tick()]);
  await project.ralph(0);
  assert.deepEqual((await project.report()).reverted, Object.keys(all("")));
});
