import assert from "node:assert/strict";
import { join } from "node:path";
import { assertTidy, finishJob, jobAgent, marks, promptsOf, waitForLanding, worktrees } from "../support/jobs.ts";
import { type Sandbox, scenario } from "../support/sandbox.ts";
import { claim, commit } from "../support/scripted_agent.ts";

const PARALLEL = ["loop", "--parallel"];

const INIT = "git init -q web; echo code > web/app";
const COMMIT_THERE = "git -C web add app; git -C web commit -qm app";

const inKeptTree = (box: Sandbox, path: string) => join(".ralph-worktrees", worktrees(box)[0], path);

const STRAYS = {
  "committed as a gitlink": [INIT, COMMIT_THERE, ...finishJob],
  "left uncommitted": [...finishJob, INIT, COMMIT_THERE],
  "with no commit": [...finishJob, INIT],
  "whose .git is gone and whose gitlink is not": [INIT, COMMIT_THERE, ...finishJob, "rm -rf web/.git"],
  "passed off as a submodule": [INIT, COMMIT_THERE, "git submodule add -q ./web web", ...finishJob],
};

for (const [how, steps] of Object.entries(STRAYS)) {
  scenario(`a job with a nested repository ${how} keeps its worktree and its open box`, async (box) => {
    box.link("basename", "uname");
    box.task(undefined, "a");
    jobAgent(box, { a: [steps, [claim]] });
    await box.ralph(1, PARALLEL);
    assert.deepEqual([marks(box), box.read(inKeptTree(box, "web/app"))], [" ", "code\n"]);
    assert.match(promptsOf(box, "a")[1], /the files in web would not land/);
  });
}

for (const [command, args] of [["--no-merge", [...PARALLEL, "--no-merge"]], ["job run", ["job", "run", "job1"]]]) {
  scenario(`${command} keeps the worktree of a job with a nested repository`, async (box) => {
    box.task(undefined, "a");
    box.remote();
    jobAgent(box, { a: [STRAYS["committed as a gitlink"], [claim]] });
    await box.ralph(1, args);
    assert.equal(box.read(inKeptTree(box, "web/app")), "code\n");
  });
}

scenario("the files of a nested repository land once the agent does as it is told", async (box) => {
  box.task(undefined, "a");
  const mend = [`mv web/.git "$AGENT/web.git"; git rm -q --cached web`, commit, claim];
  jobAgent(box, { a: [STRAYS["committed as a gitlink"], mend] });
  await box.ralph(0, PARALLEL);
  assert.equal(box.read("web/app"), "code\n");
  assertTidy(box);
});

for (const [where, files] of [["an ignored", { ".gitignore": "web\n" }], ["a tracked", { "web/old": "" }]]) {
  scenario(`a worktree is kept for the commits of a repository in ${where} folder`, async (box) => {
    box.task(undefined, "a");
    box.commit(files);
    jobAgent(box, { a: [[INIT, "git -C web add .; git -C web commit -qm app; git -C web tag v1", ...finishJob]] });
    assert.match((await box.ralph(0, PARALLEL)).stdout, /has work that is nowhere else: web/);
    assert.equal(box.git("-C", inKeptTree(box, "web"), "show", "HEAD:app"), "code");
  });
}

scenario("an untouched clone that --setup made is no work", async (box) => {
  box.task(undefined, "a");
  jobAgent(box, { a: [["echo a > a.txt; git add a.txt; git commit -qm a", claim]] });
  await box.ralph(0, [...PARALLEL, "--setup", `git clone -q ${box.remote()} dependency`]);
  assertTidy(box);
});

scenario("a job that breaks a check which needs a submodule does not land", async (box) => {
  box.task("grep -q new sub/lib && test ! -e broken && test ! -e sub/built && touch sub/built", "a", "b");
  box.submodule();
  // Only the user's clone has this commit, and its origin is out of reach.
  box.write({ "sub/lib": "new\n" });
  box.git("-C", "sub", "switch", "-q", "--detach");
  box.git("-C", "sub", "commit", "-qam", "new");
  box.git("-C", "sub", "remote", "set-url", "origin", join(box.root, "nowhere"));
  box.commit();
  jobAgent(box, {
    a: [["cp sub/lib seen; git -C sub remote get-url origin >> seen", ...finishJob]],
    b: [["touch broken", ...finishJob], [claim]],
  });
  assert.match((await box.ralph(1, PARALLEL)).stdout, /fails once it is merged/);
  assert.deepEqual([marks(box), box.read("seen")], ["x ", `new\n${box.root}/nowhere\n`]);
  assert.equal(worktrees(box).length, 1);
});

scenario("submodules are filled at any depth, but not those that the user has left empty", async (box) => {
  box.task("test -e sub/inner/lib && test ! -e unused/lib", "a");
  box.submodule();
  const add = ["-c", "protocol.file.allow=always", "submodule", "add", "-q", join(box.root, "sub")];
  box.git("-C", "sub", ...add, "inner");
  box.git("-C", "sub", "commit", "-qm", "inner");
  box.git(...add, "unused");
  box.commit();
  box.git("submodule", "deinit", "-q", "unused");
  jobAgent(box);
  await box.ralph(0, PARALLEL);
  assertTidy(box);
});

scenario("a job's commit in a submodule is checked, and another job's repair does not take it back", async (box) => {
  box.task("test ! -e a.txt || grep -q new sub/lib", "a", "b");
  box.submodule();
  jobAgent(box, {
    a: [["echo new > sub/lib; git -C sub commit -qam new; echo a > shared", ...finishJob]],
    b: [[waitForLanding("a.txt"), "echo b > shared", ...finishJob], ["cp sub/lib shared", commit, claim]],
  });
  await box.ralph(0, PARALLEL);
  assert.equal(box.read("shared"), "new\n");
  assert.equal(box.git("-C", inKeptTree(box, "sub"), "rev-parse", "HEAD"), box.git("rev-parse", "main:sub"));
  assert.equal(worktrees(box).length, 1);
});

const SPARSE = {
  "cone": ["--cone", "src"],
  "sparse index": ["--sparse-index", "src"],
  "patterns": ["--no-cone", "/src/", "/*.*"],
};

for (const [kind, args] of Object.entries(SPARSE)) {
  scenario(`jobs land in a sparse checkout (${kind})`, async (box) => {
    box.task("test -e src/in && test ! -e far", "a", "b");
    box.commit({ "src/in": "", "far/out": "kept\n", ".ralph/progress.md": "# Progress\n" });
    box.git("sparse-checkout", "set", ...args);
    const before = box.git("sparse-checkout", "list");
    const report =
      `report=$(grep -o '.ralph/parallel/[^\`]*' "$PROMPT"); mkdir -p "\${report%/*}"; echo mine > "$report"`;
    jobAgent(box, { a: [[report, ...finishJob]] });
    await box.ralph(0, PARALLEL);
    assert.deepEqual([marks(box), box.git("show", "main:far/out"), box.launches], ["xx", "kept", 2]);
    assert.match(box.git("grep", "-l", "mine", "main"), /agent-job1/);
    assert.equal(box.git("sparse-checkout", "list"), before);
    assertTidy(box);
  });
}
