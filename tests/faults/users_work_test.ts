// What agents destroy of the user's is put back, or kept with a command that restores it.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import fs from "node:fs";
import { restoreCommands, restoreKept } from "../support/kept.ts";
import { scenario, taskText, type TestProject } from "../support/project.ts";
import { change, hang, reach, say, tick, waitFor } from "../support/scripted_agent.ts";

const EDITED = "committed\nan hour's work\n";

function setUp(project: TestProject, files: Record<string, string | Uint8Array> = { "app.txt": EDITED }) {
  project.commit({
    "RALPH_TASK.md": taskText(undefined, "First thing"),
    ".gitignore": ".env\ndata/\nnode_modules/\n",
    "app.txt": "committed\n",
    "src/index.ts": "old\n",
  });
  project.write(files);
}

for (const sweep of ["git reset -q --hard", "git checkout -q .", "git restore :/", "cd src; git checkout -qf; cd .."]) {
  scenario(`\`${sweep}\` over uncommitted edits is put back at once, and the agent is told`, async (project) => {
    setUp(project);
    project.claude([sweep], ['cp app.txt "$AGENT/seen"', tick()]);
    const { stdout } = await project.ralph(0, ["--auto-commit"]);
    assert.equal(project.read(`${project.agentDir}/seen`), EDITED);
    assert.match(project.prompt(2), /swept away the user's uncommitted changes to app\.txt/);
    assert.match(stdout, /Put back +your uncommitted changes to app\.txt/);
    assert.partialDeepStrictEqual(await project.report(), { put_back: [{ kind: "files", names: ["app.txt"] }] });
    assert.deepEqual([restoreCommands(stdout), project.git("status", "--short")], [[], "M app.txt"]);
  });
}

scenario("a reset takes back the agent's edits to the user's file, and not the user's", async (project) => {
  setUp(project);
  project.claude(["echo the agent >> app.txt"], ["git reset -q --hard", tick()]);
  await project.ralph(0);
  assert.equal(project.read("app.txt"), EDITED);
});

scenario("what was staged, renamed or deleted is so again after a reset", async (project) => {
  setUp(project, { "app.txt": "staged\n", "new.txt": "new\n" });
  project.git("add", "app.txt", "new.txt");
  project.git("mv", "src/index.ts", "src/main.ts");
  project.write({ "app.txt": EDITED });
  const state = () => [project.git("diff", "--cached"), project.git("diff", "--", "app.txt", "new.txt", "src")];
  const before = state();
  project.claude(["git reset -q --hard", tick()]);
  await project.ralph(0);
  assert.deepEqual(state(), before);
});

const SINGLY = {
  "overwrites an uncommitted file": ["app.txt", "echo other > app.txt"],
  "overwrites an untracked file": ["mine.txt", "echo other > mine.txt"],
  "deletes an untracked file": ["mine.txt", "rm mine.txt"],
  "reverts one file by name": ["app.txt", "git checkout -q -- app.txt"],
  "reverts a file and then edits it": ["app.txt", "git reset -q --hard; echo the agent >> app.txt"],
  "stashes it": ["app.txt", "git stash -q"],
  "stashes it and resets": ["app.txt", "git stash -q; git reset -q --hard"],
  "rewrites an ignored file": [".env", "echo other > .env"],
  "deletes an ignored folder": ["data/dev.db", "rm -r data"],
  "unstages and deletes it": ["mine.txt", "git restore --staged .; git checkout -q .; rm mine.txt"],
  "moves it beside a clean": ["mine.txt", "(cd src; git clean -qfd); mv mine.txt new.txt"],
  "links a tracked file in an ignored one's place": [".env", "rm .env; /bin/ln -s app.txt .env"],
  "cleans another repository": ["mine.txt", 'rm mine.txt; git init -q "$AGENT/r"; git -C "$AGENT/r" clean -fd'],
};

for (const [name, [path, step]] of Object.entries(SINGLY)) {
  scenario(`when an agent ${name}, the copy is kept and one command restores it`, async (project) => {
    setUp(project, { [path]: EDITED });
    project.claude([step, "git gc -q --prune=now", tick()]);
    const { stdout } = await project.ralph(0);
    assert.notEqual(project.peek(path), EDITED);
    assert.partialDeepStrictEqual(await project.report(), { kept: [{ names: [path] }], put_back: [] });
    await restoreKept(project, stdout, "src");
    assert.equal(project.read(path), EDITED);
    assert.equal(project.read("app.txt"), path === "app.txt" ? EDITED : "committed\n");
  });
}

scenario("a file of the user's is still guarded once an agent has had it ignored", async (project) => {
  setUp(project, { "a.csv": "a\n", "b.csv": "b\n" });
  fs.chmodSync(project.path("a.csv"), 0o600);
  project.claude(["echo '*.csv' >> .gitignore"], ["rm a.csv"], ["git clean -qfX || git clean -qfX", tick()]);
  await restoreKept(project, (await project.ralph(0)).stdout);
  assert.deepEqual([project.read("a.csv"), project.read("b.csv")], ["a\n", "b\n"]);
  assert.equal(fs.statSync(project.path("a.csv")).mode & 0o777, 0o600);
});

scenario("settings are copied even where their folder is named like output", async (project) => {
  setUp(project, {});
  project.commit({ ".gitignore": ".env\nconf.d/\n", "build/make.sh": "" });
  project.write({ "conf.d/site.conf": "mine\n", "build/.env": "KEY=one\n" });
  project.claude(["git clean -qfdx || git clean -qfdx", tick()]);
  await project.ralph(0);
  assert.deepEqual(["conf.d/site.conf", "build/.env"].map(project.read), ["mine\n", "KEY=one\n"]);
});

for (const mark of ["--assume-unchanged", "--skip-worktree"]) {
  scenario(`an edit that ${mark} hides from git is kept`, async (project) => {
    setUp(project);
    project.git("update-index", mark, "app.txt");
    project.claude(["echo other > app.txt", tick()]);
    await restoreKept(project, (await project.ralph(0)).stdout);
    assert.equal(project.read("app.txt"), EDITED);
  });
}

scenario("a file that git converts comes back byte for byte, by both ways", async (project) => {
  const wide = (text: string) => Buffer.from(text, "utf16le");
  setUp(project, {});
  project.commit({ ".gitattributes": "*.rc text working-tree-encoding=UTF-16LE\n", "a.rc": wide("old\n") });
  project.write({ "a.rc": wide("mine\n") });
  project.claude(["git reset -q --hard"], ['cp a.rc "$AGENT/seen"', "rm a.rc", tick()]);
  await restoreKept(project, (await project.ralph(0)).stdout);
  for (const path of ["a.rc", `${project.agentDir}/seen`]) {
    assert.deepEqual(fs.readFileSync(project.path(path)), wide("mine\n"));
  }
});

scenario("what the check sweeps away is put back too", async (project) => {
  const files = { "app.txt": EDITED, "mine.txt": "mine\n", ".env": "KEY=one\n" };
  setUp(project, files);
  project.claude([tick(), "git commit -qm tick RALPH_TASK.md"]);
  await project.ralph(0, ["--check", "git reset -q --hard; git clean -qfdx; true"]);
  assert.deepEqual(Object.keys(files).map(project.read), Object.values(files));
});

scenario("edits that leave the user's lines in place, and a stash that is popped, lose nothing", async (project) => {
  setUp(project, { "app.txt": EDITED, "mine.txt": "mine\n" });
  project.claude(["git stash -qu"], ["git stash pop -q"], [
    `echo "an hour's work" > app.txt; echo more >> mine.txt`,
    tick(),
  ]);
  await project.ralph(0);
  assert.deepEqual((await project.report()).kept, []);
});

scenario("what the user resets in another terminal is not put back", async (project) => {
  setUp(project);
  project.claude([reach("ready"), waitFor("go"), tick()]);
  const run = project.start();
  await project.reached("ready");
  project.git("reset", "--hard");
  project.release("go");
  assert.equal(restoreCommands((await run.finished).stdout).length, 1);
  assert.equal(project.read("app.txt"), "committed\n");
});

scenario("`git clean -fdx` loses neither .env nor a database, and those are in no git object", async (project) => {
  const files = { ".env": "KEY=one\n", "data/dev.db": "\0rows", "mine.txt": "mine\n" };
  setUp(project, { ...files, "node_modules/dep/index.js": "dep" });
  fs.chmodSync(project.path(".env"), 0o600);
  fs.chmodSync(project.path("mine.txt"), 0o600);
  project.claude(["git clean -qfdx || git clean -qfdx"], ["rm .gitignore"], [tick()]);
  await project.ralph(0);
  assert.deepEqual(Object.keys(files).map(project.read), Object.values(files));
  assert.deepEqual([".env", "mine.txt"].map((path) => fs.statSync(project.path(path)).mode & 0o777), [0o600, 0o600]);
  assert.ok(!project.exists("node_modules"));
  assert.doesNotMatch(project.git("rev-list", "--objects", "--all"), /\.env|dev\.db/);
});

scenario("a cleaned file is not taken for moved because another of its name was edited", async (project) => {
  setUp(project, { "mine/index.ts": "mine\n" });
  project.claude(["git clean -qfd", "echo new > src/index.ts", tick()]);
  await project.ralph(0);
  assert.deepEqual(["mine/index.ts", "src/index.ts"].map(project.read), ["mine\n", "new\n"]);
});

scenario("nothing is put back over the agent's work, or through its link", async (project) => {
  setUp(project, { "mine/a.txt": "mine\n", "b.txt": "mine\n" });
  project.claude(["git clean -qfd", 'ln -s "$AGENT" mine', "echo new > b.txt", tick()]);
  project.link("ln");
  await project.ralph(0);
  assert.deepEqual([project.exists(`${project.agentDir}/a.txt`), project.read("b.txt")], [false, "new\n"]);
  assert.deepEqual((await project.report()).kept[0].names.sort(), ["b.txt", "mine/a.txt"]);
});

scenario("odd names, links, line ends and bytes come back as they were", async (project) => {
  const files = { 'a "b"\n-c*.txt': "odd\n", "日本語.md": "one\r\ntwo\n", "bin": Buffer.from([0, 255, 13, 10]) };
  setUp(project, {});
  project.commit({ ".gitattributes": "* text=auto\n" });
  project.write(files);
  fs.symlinkSync("app.txt", project.path("link"));
  const check = () => {
    for (const [path, bytes] of Object.entries(files)) {
      assert.deepEqual(fs.readFileSync(project.path(path)), Buffer.from(bytes));
    }
    assert.equal(fs.readlinkSync(project.path("link")), "app.txt");
  };
  project.claude(["git clean -qfd"], ["rm a\\ * 日本語.md bin link", tick()]);
  await project.ralph("max_iterations", ["-n", "1"]);
  check();
  await restoreKept(project, (await project.ralph(0)).stdout);
  check();
});

function withCommits(project: TestProject) {
  setUp(project, {});
  for (const name of ["one", "two", "three"]) project.commit({ [name]: name });
  return project.git("rev-parse", "HEAD");
}

for (const [step, count] of [["git reset -q --hard HEAD~3", 3], ["git commit -q --amend -m other", 1]] as const) {
  scenario(`after \`${step}\` the user's commits are named and kept`, async (project) => {
    const head = withCommits(project);
    project.claude([step, "git reflog expire --expire=now --all; git gc -q --prune=now", tick()]);
    const { stdout } = await project.ralph(0);
    assert.match(stdout, new RegExp(`removed your commits ${head.slice(0, 7)} by the user`));
    assert.equal((await project.report()).kept[0].count, count);
    await restoreKept(project, stdout);
    assert.equal(project.git("rev-parse", `main-kept-${head.slice(0, 7)}`), head);
  });
}

scenario("an agent may amend its own commits and ralph's, and rename the branch", async (project) => {
  withCommits(project);
  const amend = 'git commit -q --amend -m "take $N"';
  project.claude([change], [amend, change], [amend, change], ["git branch -m other", tick()]);
  await project.ralph(0, ["--auto-commit"]);
  assert.partialDeepStrictEqual(await project.report(), { iterations: 4 });
  assert.deepEqual([(await project.report()).kept, project.git("branch")], [[], "* other"]);
});

for (const flags of [[], ["--parallel"]]) {
  scenario(`a deleted branch is put back ${flags}`, async (project) => {
    setUp(project, {});
    project.git("switch", "-qc", "idea");
    project.commit({ idea: "" });
    project.git("switch", "-q", "main");
    const tip = project.git("rev-parse", "idea");
    const finish = ["git add -A; git commit -qm work", `echo '<ralph>COMPLETE</ralph>'`];
    await project.ralph(0, [...flags, ...project.plainAgent(["git branch -qD idea", change, tick(), ...finish])]);
    assert.equal(project.git("rev-parse", "idea"), tip);
  });
}

scenario("a dropped stash, and a version that was only staged, are kept", async (project) => {
  setUp(project);
  project.git("stash");
  project.write({ "app.txt": "staged\n" });
  project.git("add", "app.txt");
  project.write({ "app.txt": "later\n" });
  project.claude(["git stash clear; git reset -q", tick()]);
  await restoreKept(project, `To restore:\n    ${restoreCommands((await project.ralph(0)).stdout).join(" && ")}`);
  assert.deepEqual([project.git("show", "stash:app.txt"), project.git("show", ":app.txt")], [EDITED.trim(), "staged"]);
});

scenario("from a subfolder, the whole repository is guarded", async (project) => {
  setUp(project, {});
  project.commit({ "api/RALPH_TASK.md": taskText(undefined, "First thing") });
  project.write({ "app.txt": EDITED, ".env": "KEY=one\n", "web/mine.txt": "mine\n" });
  project.claude(["git reset -q --hard; git -C .. clean -qfdx || git -C .. clean -qfdx", tick()]);
  await project.ralph(0, [], { cwd: "api" });
  assert.deepEqual(["app.txt", ".env", "web/mine.txt"].map(project.read), [EDITED, "KEY=one\n", "mine\n"]);
});

scenario("what an agent destroyed just before a crash is kept by the next run", async (project) => {
  setUp(project, { "app.txt": EDITED, ".env": "KEY=one\n" });
  project.claude(["git reset -q --hard; git clean -qfx .env; git clean -qfdx", reach("ready"), hang], [tick()]);
  await project.cutShort("SIGKILL");
  await restoreKept(project, (await project.ralph(0)).stdout);
  assert.deepEqual(["app.txt", ".env"].map(project.read), [EDITED, "KEY=one\n"]);
});

scenario("many deleted files are restored by one short command", async (project) => {
  setUp(project, Object.fromEntries(Array.from({ length: 3000 }, (_, n) => [`mine/${n}`, `${n}`])));
  project.claude(["rm -r mine", tick()]);
  const { stdout } = await project.ralph(0);
  assert.equal((await project.report()).kept[0].count, 3000);
  await restoreKept(project, stdout);
  assert.deepEqual([fs.readdirSync(project.path("mine")).length, project.read("mine/2999")], [3000, "2999"]);
});

scenario("a long progress file is put back", async (project) => {
  const progress = "A line of notes.\n".repeat(100_000);
  setUp(project, { ".ralph/progress.md": progress });
  project.claude(["rm -rf .ralph || rm -rf .ralph", tick()]);
  await project.ralph(0);
  assert.equal(project.read(".ralph/progress.md"), progress);
});

scenario("what has no copy is named before the first agent", async (project) => {
  setUp(project, { "film.mov": "", "data/big.db": "", "node_modules/big.bin": "" });
  for (const path of ["film.mov", "data/big.db", "node_modules/big.bin"]) fs.truncateSync(project.path(path), 30e6);
  project.git("init", "-q", "inner");
  project.claude([tick()]);
  assert.match((await project.ralph(0)).stdout, /CHECKPOINT has no copy of .*film\.mov \(too large; [^]*Iteration 1/);
  const named = (await project.report()).not_kept.map(({ path, reason }) => `${path}: ${reason}`);
  assert.deepEqual(named.sort(), ["data/big.db: too large", "film.mov: too large", "inner: a repository of its own"]);
});

scenario("checkpoints hold the files, the index and the branches, and touch nothing of the user's", async (project) => {
  setUp(project, { "app.txt": "staged\n" });
  const remote = project.remote();
  project.git("add", "app.txt");
  project.write({ "app.txt": EDITED, "mine.txt": "mine\n" });
  for (const hook of ["reference-transaction", "post-index-change", "pre-commit"]) {
    project.hook(hook, 'touch "$HOME/hooked"');
  }
  const state =
    () => [fs.readFileSync(project.path(".git/index")), project.git("for-each-ref", "refs/heads", "refs/stash")];
  const before = state();
  project.claude([change, tick()]);
  await project.ralph(0);
  assert.deepEqual(state(), before);
  assert.ok(!project.exists(`${project.home}/hooked`));

  const ref = project.git("for-each-ref", "--format=%(refname)", "refs/ralph");
  assert.deepEqual(
    [`${ref}:work.txt`, `${ref}^:mine.txt`, `${ref}^^2:app.txt`].map((name) => project.git("show", name)),
    ["1", "mine", "staged"],
  );
  assert.match(project.git("log", "-1", "--format=%B", `${ref}^`), /before iteration 1[^]*refs\/heads\/main \w{40}/);
  for (const flag of ["--all", "--tags"]) project.git("push", "-q", flag, "origin");
  assert.doesNotMatch(project.git("-C", remote, "rev-list", "--objects", "--all"), /mine\.txt/);
});

scenario("old tasks' checkpoints are pruned, but never the only copy of something", async (project) => {
  setUp(project, { "mine.txt": "the only copy\n" });
  project.claude(["rm -f mine.txt", change, tick()]);
  const { stdout } = await project.ralph(0);
  for (const name of ["Paint the shed", "Mow the lawn", "Feed the cat", "Wash the car", "Sweep the yard"]) {
    project.task(undefined, name);
    await project.ralph(0);
  }
  assert.equal(project.git("for-each-ref", "refs/ralph/checkpoints").split("\n").length, 4);
  project.git("gc", "-q", "--prune=now");
  await restoreKept(project, stdout);
  assert.equal(project.read("mine.txt"), "the only copy\n");
});

scenario("the report of a later run still says how to restore what an earlier one destroyed", async (project) => {
  setUp(project, { "notes.txt": "mine\n" });
  project.claude(["rm notes.txt"], ["git clean -fdxq", change, tick()]);
  await project.ralph("max_iterations", ["-n", "1"]);
  await project.ralph(0);
  await restoreKept(project, (await project.ralph(0, ["report"])).stdout);
  assert.equal(project.read("notes.txt"), "mine\n");
});

scenario("an ignored file that is put back after a crash is guarded again", async (project) => {
  setUp(project, { ".env": "MINE=1\n" });
  project.claude(["git clean -fdxq", reach("ready"), hang], ["rm .env", change, tick()]);
  await project.cutShort("SIGKILL");
  await restoreKept(project, (await project.ralph(0)).stdout);
  assert.equal(project.read(".env"), "MINE=1\n");
});

scenario("an ignored file that is put back after a crash stays out of logs and commits", async (project) => {
  const secret = "vu7Kq2mZx9Lw4Rt8Bn3c";
  setUp(project, { ".env": `DB_PASSWORD=${secret}\n` });
  project.claude(["git clean -fdxq", reach("ready"), hang], [
    "cp .env copy.txt",
    say(`Used ${secret}.`),
    change,
    tick(),
  ]);
  await project.cutShort("SIGKILL");
  await project.ralph(0, ["--auto-commit"]);
  assert.match(project.read(".ralph/activity.log"), /SAY Used /);
  const holdsIt = (text: string) => text.includes(secret);
  assert.deepEqual([project.read(".ralph/activity.log"), project.git("log", "-p")].map(holdsIt), [false, false]);
});

scenario("what a crashed run kept is reported by the next, also on a branch with another task", async (project) => {
  setUp(project, {});
  project.git("switch", "-qc", "other");
  project.commit({ "RALPH_TASK.md": taskText(undefined, "Unrelated work") });
  project.git("switch", "-q", "main");
  project.write({ ".env": "MINE=1\n" });
  project.claude(["rm .env"], ["git clean -fdxq", "git switch -q other", reach("ready"), hang], [change, tick()]);
  await project.cutShort("SIGKILL");
  await restoreKept(project, (await project.ralph(0)).stdout);
  assert.equal(project.read(".env"), "MINE=1\n");
});

scenario("a staged version and a file with the same bytes each keep their command", async (project) => {
  setUp(project, { "app.txt": "staged\n" });
  project.git("add", "app.txt");
  project.write({ "app.txt": EDITED });
  project.claude(["git checkout -q .", "git reset -q", reach("ready"), hang], ["rm app.txt", change, tick()]);
  await project.cutShort("SIGKILL");
  await project.ralph(0);
  const kinds = (await project.report()).kept.map(({ kind }: { kind: string }) => kind);
  assert.deepEqual(kinds, ["files", "staged", "files"]);
});
