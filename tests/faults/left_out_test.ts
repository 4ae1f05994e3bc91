import assert from "node:assert/strict";
import { recordingGh } from "../support/jobs.ts";
import { scenario, type TestProject } from "../support/project.ts";
import { change, claim, commit, reach, say, tick, waitFor } from "../support/scripted_agent.ts";
import { loopWith, scripted } from "../support/scripts.ts";

const PR = ["--branch", "feature", "--pr"];
const KEY = `ghp_${"a1B2c3D4e5".repeat(4)}`;

const committed = (project: TestProject) =>
  project.git("log", "--format=", "--name-only", "--grep=^chore").split("\n")
    .filter((path) => path && !/^\.ralph\/|^RALPH_TASK/.test(path));

const leftOut = async (project: TestProject) =>
  (await project.report()).left_out.map(({ path, reason }: Record<string, string>) => `${path} ${reason}`).sort();

scenario(
  "the user's files stay out of ralph's commit though the agent added to them, and are named",
  async (project) => {
    project.write({ "notes": "old\n" });
    project.task(undefined, "First thing", "Second thing");
    project.write({ "notes": "old\nprivate\n", ".env": "KEY=mine\n" });
    project.claude(["echo more >> notes; echo MORE=1 >> .env; git add .env", change, tick()]);
    await project.ralph(0, ["once", "--auto-commit"]);
    const { stdout } = await project.ralph(0, ["--auto-commit"]);
    assert.deepEqual([committed(project), await leftOut(project)], [["work.txt", "work.txt"], [
      ".env yours",
      "notes yours",
    ]]);
    assert.match(
      stdout,
      /COMMIT chore: add the work of iteration 2: RALPH_TASK\.md, work\.txt\n[^]*Left out +ralph did not commit .*notes/,
    );
    assert.equal(project.git("log", "-1", "--format=%b"), "- RALPH_TASK.md\n- work.txt");
  },
);

scenario(
  "what was ignored at the start stays out when .gitignore is overwritten, also in the next run",
  async (project) => {
    project.write({
      ".gitignore": "local.cfg\nnode_modules/\ndist/\n",
      "local.cfg": "mine\n",
      "node_modules/a/b.js": "",
    });
    project.task(undefined, "First thing", "Second thing");
    project.claude(["echo '*.tmp' > .gitignore; mkdir dist; touch dist/a.js node_modules/new.js", tick()], [
      change,
      tick(),
    ]);
    await project.ralph(0, ["once", "--auto-commit"]);
    assert.deepEqual(await leftOut(project), ["dist/a.js ignored", "local.cfg ignored", "node_modules/ ignored"]);
    await project.ralph(0, ["--auto-commit"]);
    assert.deepEqual(committed(project), ["work.txt", ".gitignore"]);
  },
);

scenario("that holds after a crash too", async (project) => {
  project.write({ ".gitignore": "local.cfg\n", "local.cfg": "mine\n" });
  project.task(undefined, "First thing");
  project.claude([": > .gitignore", reach("ready"), waitFor("never")], [tick()]);
  await project.cutShort("SIGKILL", ["--auto-commit"]);
  await project.ralph(0, ["--auto-commit"]);
  assert.deepEqual(committed(project), [".gitignore"]);
});

scenario(
  "likely secrets and huge files stay out, whoever made them, and no agent is sent to finish them",
  async (project) => {
    project.write({ "fixture.txt": `${KEY}\n` });
    project.task(undefined, "First thing", "Second thing");
    project.claude([
      `head -c 12000000 /dev/zero > big.bin; echo 'key = ${KEY}' > config.py; echo more >> fixture.txt`,
      "echo KEY= > .env.example",
      reach("ready"),
      waitFor("saved"),
      tick(),
    ], [tick()]);
    const run = project.start(["--auto-commit"]);
    await project.reached("ready");
    project.write({ "creds.json": "{}" });
    project.release("saved");
    assert.equal((await run.finished).code, 0);
    assert.deepEqual(committed(project), [".env.example", "fixture.txt"]);
    assert.deepEqual(await leftOut(project), ["big.bin huge", "config.py secret", "creds.json secret"]);
    assert.doesNotMatch(project.prompt(2), /creds\.json/);
  },
);

scenario("a large file that is moved, and a value from the user's .env, stay out", async (project) => {
  project.write({ ".gitignore": ".env\n" });
  project.task(undefined, "First thing");
  project.write({ "customers.csv": "row\n".repeat(100_000), ".env": "DB_PASSWORD=Zq8a7b6c5d4e3f\n" });
  project.claude(["mv customers.csv fixture.csv; cat .env >> .ralph/progress.md", say("It is Zq8a7b6c5d4e3f"), tick()]);
  assert.match((await project.ralph(0, ["--auto-commit"])).stdout, /SAY It is \[masked\]/);
  assert.deepEqual(await leftOut(project), [".ralph/progress.md secret", "fixture.csv yours"]);
});

scenario("a script's changes to the user's files stay out too", async (project) => {
  const run = `async run() { await runCommand(["sh", "-c", "echo x >> mine; echo x > its"]); return halt("done"); }`;
  scripted(project, loopWith(run));
  project.claude([]);
  project.write({ "mine": "private\n" });
  await project.ralph(0, ["x.ts"]);
  assert.deepEqual([committed(project), await leftOut(project)], [["its"], ["mine yours"]]);
});

scenario("--pr refuses the user's changes to tracked files before any launch, but not to the plan", async (project) => {
  project.write({ "notes": "old\n" });
  project.task(undefined, "First thing");
  project.remote();
  recordingGh(project);
  project.write({
    "notes": "new\n",
    "untracked": "mine\n",
    "RALPH_TASK.md": "- [ ] First thing\n- [ ] Second thing\n",
  });
  project.claude([change, tick()]);
  assert.match((await project.ralph(1, PR)).stderr, /uncommitted changes to notes\. Commit or stash/);
  assert.deepEqual([project.launches, project.git("branch", "--show-current")], [0, "main"]);
  project.git("checkout", "notes");
  await project.ralph("max_iterations", [...PR, "-n", "1"]);
  await project.ralph(0, PR);
  assert.deepEqual([project.git("status", "--short"), committed(project)], ["?? untracked", ["work.txt", "work.txt"]]);
});

const SWEEPS: Record<string, [string[], RegExp]> = {
  "git add -A": [[commit], /mine\.txt \(yours\)/],
  "a commit that it takes back and amends": [[
    commit,
    "git rm -q mine.txt; git commit -qm back; git commit -q --amend -m again",
  ], /mine\.txt/],
  "git add -f": [["git add -f local.cfg; git commit -qm forced"], /local\.cfg \(ignored at the start\)/],
  "a move": [["mv mine.txt moved.txt", commit], /moved\.txt \(yours\)/],
  "a key of its own": [[`echo ${KEY} > a.py; git add a.py; git commit -qm key`], /a\.py \(likely secret\)/],
};

for (const [name, [steps, named]] of Object.entries(SWEEPS)) {
  scenario(
    `the push is held when the agent commits what must stay, by ${name}, until the user makes it`,
    async (project) => {
      project.write({ ".gitignore": "local.cfg\n" });
      project.task(undefined, "First thing");
      const remote = project.remote();
      recordingGh(project);
      project.write({ "mine.txt": "private\n", "local.cfg": "ignored\n" });
      project.claude([tick(), ...steps]);
      for (const flags of [["--push"], []]) {
        assert.match((await project.ralph("push_held", [...PR, ...flags])).lastLine, named);
      }
      const { exit_reason, push_held } = await project.report();
      assert.deepEqual([
        exit_reason,
        project.git("--git-dir", remote, "branch"),
        project.peek(`${project.agentDir}/gh`),
      ], [
        "push_held",
        "* main",
        "",
      ]);

      assert.equal((await project.spawn(["sh", "-c", push_held.command]).finished).code, 0);
      await project.ralph(0, PR);
      assert.match(project.read(`${project.agentDir}/gh`), /^pr create/);
    },
  );
}

scenario("so is one of a file of the user's outside the project", async (project) => {
  project.commit({ "app/RALPH_TASK.md": "- [ ] First thing\n" });
  project.remote();
  project.write({ "mine.txt": "private\n" });
  project.claude([tick(), commit]);
  assert.match(
    (await project.ralph(0, ["--push"], { cwd: "app" })).stdout,
    /Not pushed +the commits hold \.\.\/mine\.txt/,
  );
  assert.equal(project.git("log", "--format=%s", "origin/main"), "by the user");
});

scenario("a job's push is held by a secret too", async (project) => {
  project.task(undefined, "First thing");
  const remote = project.remote();
  project.claude(["echo A=1 > .env", commit, claim]);
  assert.match(
    (await project.ralph("error", ["job", "run", "job1"])).lastLine,
    /\.env \(likely secret\)\. To push all the same: git push/,
  );
  assert.equal(project.git("--git-dir", remote, "branch"), "* main");
});

scenario("a secret that a job leaves staged does not land, and its worktree is kept", async (project) => {
  project.task(undefined, "First thing");
  project.claude([change, commit, "echo A=1 > .env; git add .env", claim]);
  assert.match((await project.ralph(0, ["--parallel"])).stdout, /KEPT .*\.env/);
  assert.deepEqual([project.git("ls-files", "work.txt", ".env"), await leftOut(project)], ["work.txt", [
    ".env secret",
  ]]);
});

scenario("what the check leaves is not the user's, and holds no push back", async (project) => {
  project.task("echo built > output.txt", "First thing", "Second thing");
  project.remote();
  project.claude([tick(), commit]);
  await project.ralph(0, ["--push"]);
  assert.equal(project.git("rev-parse", "origin/main"), project.git("rev-parse", "HEAD"));
});

const padding = (megabytes: number) => "some text\n".repeat(megabytes * 1024 * 1024 / 10);

scenario("a key is found anywhere in a large file, for a commit and for a push", async (project) => {
  project.write({ "huge.txt": padding(11) });
  project.task(undefined, "First thing", "Second thing");
  project.remote();
  project.write({ [`${project.agentDir}/large`]: `${padding(2).slice(0, 2 * 1024 * 1024 - 20)} ${KEY}\n` });
  project.claude(['cp "$AGENT/large" large.txt', `echo ${KEY} >> huge.txt`, change, tick()], [tick(), commit]);
  await project.ralph(0, ["once", "--auto-commit"]);
  assert.deepEqual(await leftOut(project), ["huge.txt secret", "large.txt secret"]);
  await project.ralph(0, ["--push"]);
  assert.match((await project.report()).push_held.reason, /huge\.txt, large\.txt \(likely secret\)/);
});

scenario("a key in a commit's message holds the push", async (project) => {
  project.task(undefined, "First thing");
  project.remote();
  project.claude([change, tick(), `git add -A && git commit -qm "Log in" -m "Tried with ${KEY}"`]);
  await project.ralph(0, ["--push"]);
  assert.match((await project.report()).push_held.reason, /the message of \w+ \(likely secret\)/);
});
