import assert from "node:assert/strict";
import { join } from "node:path";
import { assertTidy, finishJob, jobAgent, marks, promptsOf, waitForLanding, worktrees } from "../support/jobs.ts";
import { scenario, type TestProject } from "../support/project.ts";
import { claim, commit } from "../support/scripted_agent.ts";

const PARALLEL = ["loop", "--parallel"];

const INIT = "git init -q web; echo code > web/app";
const COMMIT_THERE = "git -C web add app; git -C web commit -qm app";

const inKeptTree = (project: TestProject, path: string) => join(".ralph-worktrees", worktrees(project)[0], path);

const STRAYS = {
  "committed as a gitlink": [INIT, COMMIT_THERE, ...finishJob],
  "left uncommitted": [...finishJob, INIT, COMMIT_THERE],
  "with no commit": [...finishJob, INIT],
  "whose .git is gone and whose gitlink is not": [INIT, COMMIT_THERE, ...finishJob, "rm -rf web/.git"],
  "passed off as a submodule": [INIT, COMMIT_THERE, "git submodule add -q ./web web", ...finishJob],
};

for (const [how, steps] of Object.entries(STRAYS)) {
  scenario(`a job with a nested repository ${how} keeps its worktree and its open box`, async (project) => {
    project.link("basename", "uname");
    project.task(undefined, "a");
    jobAgent(project, { a: [steps, [claim]] });
    await project.ralph("jobs_failed", PARALLEL);
    assert.deepEqual([marks(project), project.read(inKeptTree(project, "web/app"))], [" ", "code\n"]);
    assert.match(promptsOf(project, "a")[1], /the files in web would not land/);
  });
}

for (const [command, args] of [["--no-merge", [...PARALLEL, "--no-merge"]], ["job run", ["job", "run", "job1"]]]) {
  scenario(`${command} keeps the worktree of a job with a nested repository`, async (project) => {
    project.task(undefined, "a");
    project.remote();
    jobAgent(project, { a: [STRAYS["committed as a gitlink"], [claim]] });
    await project.ralph(command === "job run" ? "max_iterations" : "jobs_failed", args);
    assert.equal(project.read(inKeptTree(project, "web/app")), "code\n");
  });
}

scenario("the files of a nested repository land once the agent does as it is told", async (project) => {
  project.task(undefined, "a");
  const fix = [`mv web/.git "$AGENT/web.git"; git rm -q --cached web`, commit, claim];
  jobAgent(project, { a: [STRAYS["committed as a gitlink"], fix] });
  await project.ralph(0, PARALLEL);
  assert.equal(project.read("web/app"), "code\n");
  assertTidy(project);
});

for (const [where, files] of [["an ignored", { ".gitignore": "web\n" }], ["a tracked", { "web/old": "" }]]) {
  scenario(`a worktree is kept for the commits of a repository in ${where} folder`, async (project) => {
    project.task(undefined, "a");
    project.commit(files);
    jobAgent(project, { a: [[INIT, "git -C web add .; git -C web commit -qm app; git -C web tag v1", ...finishJob]] });
    assert.match((await project.ralph(0, PARALLEL)).stdout, /has work that is nowhere else: web/);
    assert.equal(project.git("-C", inKeptTree(project, "web"), "show", "HEAD:app"), "code");
  });
}

scenario("an untouched clone that --setup made is no work", async (project) => {
  project.task(undefined, "a");
  jobAgent(project, { a: [["echo a > a.txt; git add a.txt; git commit -qm a", claim]] });
  await project.ralph(0, [...PARALLEL, "--setup", `git clone -q ${project.remote()} dependency`]);
  assertTidy(project);
});

scenario("a job that breaks a check which needs a submodule does not land", async (project) => {
  project.task("grep -q new sub/lib && test ! -e broken && test ! -e sub/built && touch sub/built", "a", "b");
  project.submodule();
  // Only the user's clone has this commit, and its origin is out of reach.
  project.write({ "sub/lib": "new\n" });
  project.git("-C", "sub", "switch", "-q", "--detach");
  project.git("-C", "sub", "commit", "-qam", "new");
  project.git("-C", "sub", "remote", "set-url", "origin", join(project.root, "nowhere"));
  project.commit();
  jobAgent(project, {
    a: [["cp sub/lib seen; git -C sub remote get-url origin >> seen", ...finishJob]],
    b: [["touch broken", ...finishJob], [claim]],
  });
  assert.match((await project.ralph("jobs_failed", PARALLEL)).stdout, /fails once it is merged/);
  assert.deepEqual([marks(project), project.read("seen")], ["x ", `new\n${project.root}/nowhere\n`]);
  assert.equal(worktrees(project).length, 1);
});

scenario("submodules are filled at any depth, but not those that the user has left empty", async (project) => {
  project.task("test -e sub/inner/lib && test ! -e unused/lib", "a");
  project.submodule();
  const add = ["-c", "protocol.file.allow=always", "submodule", "add", "-q", join(project.root, "sub")];
  project.git("-C", "sub", ...add, "inner");
  project.git("-C", "sub", "commit", "-qm", "inner");
  project.git(...add, "unused");
  project.commit();
  project.git("submodule", "deinit", "-q", "unused");
  jobAgent(project);
  await project.ralph(0, PARALLEL);
  assertTidy(project);
});

scenario(
  "a job's commit in a submodule is checked, and another job's repair does not take it back",
  async (project) => {
    project.task("test ! -e a.txt || grep -q new sub/lib", "a", "b");
    project.submodule();
    jobAgent(project, {
      a: [["echo new > sub/lib; git -C sub commit -qam new; echo a > shared", ...finishJob]],
      b: [[waitForLanding("a.txt"), "echo b > shared", ...finishJob], ["cp sub/lib shared", commit, claim]],
    });
    await project.ralph(0, PARALLEL);
    assert.equal(project.read("shared"), "new\n");
    assert.equal(
      project.git("-C", inKeptTree(project, "sub"), "rev-parse", "HEAD"),
      project.git("rev-parse", "main:sub"),
    );
    assert.equal(worktrees(project).length, 1);
  },
);

const SPARSE = {
  "cone": ["--cone", "src"],
  "sparse index": ["--sparse-index", "src"],
  "patterns": ["--no-cone", "/src/", "/*.*"],
};

for (const [kind, args] of Object.entries(SPARSE)) {
  scenario(`jobs land in a sparse checkout (${kind})`, async (project) => {
    project.task("test -e src/in && test ! -e far", "a", "b");
    project.commit({ "src/in": "", "far/out": "kept\n", ".ralph/progress.md": "# Progress\n" });
    project.git("sparse-checkout", "set", ...args);
    const before = project.git("sparse-checkout", "list");
    const report =
      `report=$(grep -o '.ralph/parallel/[^\`]*' "$PROMPT"); mkdir -p "\${report%/*}"; echo mine > "$report"`;
    jobAgent(project, { a: [[report, ...finishJob]] });
    await project.ralph(0, PARALLEL);
    assert.deepEqual([marks(project), project.git("show", "main:far/out"), project.launches], ["xx", "kept", 2]);
    assert.match(project.git("grep", "-l", "mine", "main"), /agent-job1/);
    assert.equal(project.git("sparse-checkout", "list"), before);
    assertTidy(project);
  });
}
