import assert from "node:assert/strict";
import { recordingGh } from "../support/jobs.ts";
import { type Sandbox, scenario } from "../support/sandbox.ts";
import { change, claim, commit, reach, tick, waitFor } from "../support/scripted_agent.ts";
import { loopWith, scripted } from "../support/scripts.ts";

const PR = ["--branch", "feature", "--pr"];
const KEY = `ghp_${"a1B2c3D4e5".repeat(4)}`;

const committed = (box: Sandbox) =>
  box.git("log", "--format=", "--name-only", "--grep=^ralph").split("\n")
    .filter((path) => path && !/^\.ralph\/|^RALPH_TASK/.test(path));

const leftOut = async (box: Sandbox) =>
  (await box.report()).left_out.map(({ path, reason }: Record<string, string>) => `${path} ${reason}`).sort();

scenario("the user's files stay out of ralph's commit though the agent added to them, and are named", async (box) => {
  box.write({ "notes": "old\n" });
  box.task(undefined, "First thing", "Second thing");
  box.write({ "notes": "old\nprivate\n", ".env": "KEY=mine\n" });
  box.claude(["echo more >> notes; echo MORE=1 >> .env; git add .env", change, tick()]);
  await box.ralph(0, ["once", "--auto-commit"]);
  const { stdout } = await box.ralph(0, ["--auto-commit"]);
  assert.deepEqual([committed(box), await leftOut(box)], [["work.txt", "work.txt"], [".env yours", "notes yours"]]);
  assert.match(
    stdout,
    /COMMIT ralph: iteration 2: RALPH_TASK\.md, work\.txt\n[^]*Left out +ralph did not commit .*notes/,
  );
  assert.equal(box.git("log", "-1", "--format=%b"), "- RALPH_TASK.md\n- work.txt");
});

scenario(
  "what was ignored at the start stays out when .gitignore is overwritten, also in the next run",
  async (box) => {
    box.write({ ".gitignore": "local.cfg\nnode_modules/\ndist/\n", "local.cfg": "mine\n", "node_modules/a/b.js": "" });
    box.task(undefined, "First thing", "Second thing");
    box.claude(["echo '*.tmp' > .gitignore; mkdir dist; touch dist/a.js node_modules/new.js", tick()], [
      change,
      tick(),
    ]);
    await box.ralph(0, ["once", "--auto-commit"]);
    assert.deepEqual(await leftOut(box), ["dist/a.js ignored", "local.cfg ignored", "node_modules/ ignored"]);
    await box.ralph(0, ["--auto-commit"]);
    assert.deepEqual(committed(box), ["work.txt", ".gitignore"]);
  },
);

scenario("that holds after a crash too", async (box) => {
  box.write({ ".gitignore": "local.cfg\n", "local.cfg": "mine\n" });
  box.task(undefined, "First thing");
  box.claude([": > .gitignore", reach("ready"), waitFor("never")], [tick()]);
  await box.cutShort("SIGKILL", ["--auto-commit"]);
  await box.ralph(0, ["--auto-commit"]);
  assert.deepEqual(committed(box), [".gitignore"]);
});

scenario(
  "likely secrets and huge files stay out, whoever made them, and no agent is sent to finish them",
  async (box) => {
    box.write({ "fixture.txt": `${KEY}\n` });
    box.task(undefined, "First thing", "Second thing");
    box.claude([
      `head -c 12000000 /dev/zero > big.bin; echo 'key = ${KEY}' > config.py; echo more >> fixture.txt`,
      "echo KEY= > .env.example",
      reach("ready"),
      waitFor("saved"),
      tick(),
    ], [tick()]);
    const run = box.start(["--auto-commit"]);
    await box.reached("ready");
    box.write({ "creds.json": "{}" });
    box.release("saved");
    assert.equal((await run.finished).code, 0);
    assert.deepEqual(committed(box), [".env.example", "fixture.txt"]);
    assert.deepEqual(await leftOut(box), ["big.bin huge", "config.py secret", "creds.json secret"]);
    assert.doesNotMatch(box.prompt(2), /creds\.json/);
  },
);

scenario("a script's changes to the user's files stay out too", async (box) => {
  const run = `async run() { await runCommand(["sh", "-c", "echo x >> mine; echo x > its"]); return halt("done"); }`;
  scripted(box, loopWith(run));
  box.claude([]);
  box.write({ "mine": "private\n" });
  await box.ralph(0, ["x.ts"]);
  assert.deepEqual([committed(box), await leftOut(box)], [["its"], ["mine yours"]]);
});

scenario("--pr refuses the user's changes to tracked files before any launch, but not to the plan", async (box) => {
  box.write({ "notes": "old\n" });
  box.task(undefined, "First thing");
  box.remote();
  recordingGh(box);
  box.write({ "notes": "new\n", "untracked": "mine\n", "RALPH_TASK.md": "- [ ] First thing\n- [ ] Second thing\n" });
  box.claude([change, tick()]);
  assert.match((await box.ralph(1, PR)).stderr, /uncommitted changes to notes\. Commit or stash/);
  assert.deepEqual([box.launches, box.git("branch", "--show-current")], [0, "main"]);
  box.git("checkout", "notes");
  await box.ralph(1, [...PR, "-n", "1"]);
  await box.ralph(0, PR);
  assert.deepEqual([box.git("status", "--short"), committed(box)], ["?? untracked", ["work.txt"]]);
});

const SWEEPS: Record<string, [string[], RegExp]> = {
  "git add -A": [[commit], /mine\.txt \(yours\)/],
  "a commit that it takes back and amends": [[
    commit,
    "git rm -q mine.txt; git commit -qm back; git commit -q --amend -m again",
  ], /mine\.txt/],
  "git add -f": [["git add -f local.cfg; git commit -qm forced"], /local\.cfg \(yours\)/],
  "a move": [["mv mine.txt moved.txt", commit], /moved\.txt \(yours\)/],
  "a key of its own": [[`echo ${KEY} > a.py; git add a.py; git commit -qm key`], /a\.py \(likely secret\)/],
};

for (const [name, [steps, named]] of Object.entries(SWEEPS)) {
  scenario(
    `the push is held when the agent commits what must stay, by ${name}, until the user makes it`,
    async (box) => {
      box.write({ ".gitignore": "local.cfg\n" });
      box.task(undefined, "First thing");
      const remote = box.remote();
      recordingGh(box);
      box.write({ "mine.txt": "private\n", "local.cfg": "ignored\n" });
      box.claude([tick(), ...steps]);
      for (const flags of [["--push"], []]) assert.match((await box.ralph(1, [...PR, ...flags])).lastLine, named);
      const { exit_reason, push_held } = await box.report();
      assert.deepEqual([exit_reason, box.git("--git-dir", remote, "branch"), box.peek(`${box.agentDir}/gh`)], [
        "push_held",
        "* main",
        "",
      ]);

      assert.equal((await box.spawn(["sh", "-c", push_held.command]).finished).code, 0);
      await box.ralph(0, PR);
      assert.match(box.read(`${box.agentDir}/gh`), /^pr create/);
    },
  );
}

scenario("so is one of a file of the user's outside the project", async (box) => {
  box.commit({ "app/RALPH_TASK.md": "- [ ] First thing\n" });
  box.remote();
  box.write({ "mine.txt": "private\n" });
  box.claude([tick(), commit]);
  assert.match((await box.ralph(0, ["--push"], { cwd: "app" })).stdout, /Not pushed +the commits hold \.\.\/mine\.txt/);
  assert.equal(box.git("log", "--format=%s", "origin/main"), "by the user");
});

scenario("a job's push is held by a secret too", async (box) => {
  box.task(undefined, "First thing");
  const remote = box.remote();
  box.claude(["echo A=1 > .env", commit, claim]);
  assert.match(
    (await box.ralph(1, ["job", "run", "job1"])).lastLine,
    /\.env \(likely secret\)\. To push all the same: git push/,
  );
  assert.equal(box.git("--git-dir", remote, "branch"), "* main");
});

scenario("a secret that a job leaves staged does not land, and its worktree is kept", async (box) => {
  box.task(undefined, "First thing");
  box.claude([change, commit, "echo A=1 > .env; git add .env", claim]);
  assert.match((await box.ralph(0, ["--parallel"])).stdout, /KEPT .*\.env/);
  assert.deepEqual([committed(box), await leftOut(box)], [["work.txt"], [".env secret"]]);
});

scenario("what the check leaves is not the user's, and holds no push back", async (box) => {
  box.task("echo built > output.txt", "First thing", "Second thing");
  box.remote();
  box.claude([tick(), commit]);
  await box.ralph(0, ["--push"]);
  assert.equal(box.git("rev-parse", "origin/main"), box.git("rev-parse", "HEAD"));
});
