import assert from "node:assert/strict";
import {
  assertTidy,
  finishJob,
  jobAgent,
  jobBranches,
  marks,
  promptsOf,
  recordingGh,
  worktrees,
} from "../support/jobs.ts";
import { teammatePushes } from "../support/others.ts";
import { boxes, scenario, taskText, type TestProject } from "../support/project.ts";
import { claim, commit, reach, say, waitFor } from "../support/scripted_agent.ts";

const WORKTREE = ["--worktree"];
const PLAN = "RALPH_TASK.md";

/** Holds a job until the test releases its name with "go-" before it. */
const held = (job: string) => [reach(job), waitFor(`go-${job}`)];

const subjects = (project: TestProject, branch = "main") =>
  project.git("log", "--first-parent", "--reverse", "--format=%s", branch).split("\n");

const append = (project: TestProject, path: string, text: string) =>
  project.write({ [path]: project.read(path) + text });

scenario("boxes land in order, one commit each, while the user edits, stages and commits", async (project) => {
  const plan = taskText("test ! -e half-done", "a", "b <!-- id: b -->", "c <!-- needs: b -->");
  project.commit({ [PLAN]: plan, "edited": "old\n", "staged": "old\n" });
  const work = `echo "$JOB" > "$JOB.txt"; git add -A; git commit -qm "Add $JOB" -m "Why $JOB." -m "Refs: $JOB"`;
  jobAgent(project, {
    a: [[...held("a"), work, "echo more >> a.txt; git commit -qam 'Fix a typo'", claim]],
    b: [["test -e a.txt || exit 1", ...held("b"), work, claim]],
    c: [["echo c > c.txt", claim]],
  });
  const run = project.start([...WORKTREE, "--auto-commit"]);
  await project.reached("a");
  project.commit({ "mine": "committed\n" });
  project.write({ "edited": "new\n", "staged": "new\n", "half-done": "" });
  project.git("add", "staged");
  project.release("go-a");
  await project.reached("b");
  assert.equal(project.read("a.txt"), "a\nmore\n");
  assert.equal(project.launches, 2);
  project.release("go-b");

  const { code, output } = await run.finished;
  assert.equal(code, 0, output);
  assert.deepEqual(subjects(project), ["by the user", "by the user", "Add a", "Add b", "chore: c"]);
  assert.deepEqual(["main~2", "main~1", "main"].map((name) => marks(project, name)), ["x  ", "xx ", "xxx"]);
  assert.match(project.git("log", "-1", "--format=%b", "main~1"), /^Why b\.\n\nRefs: b\nRalph-Landed: \w+$/);
  assert.equal(project.git("status", "--porcelain"), "M edited\nM  staged\n?? half-done");
  assert.deepEqual([worktrees(project), jobBranches(project)], [[], []]);
  assert.equal((await project.report()).verified, true);
});

scenario("a box that breaks the check is repaired before the next one starts", async (project) => {
  project.task("test ! -e broken", "a", "b");
  jobAgent(project, { a: [["touch broken", ...finishJob], ["rm broken", commit, claim]] });
  await project.ralph(0, WORKTREE);
  assert.match(project.prompt(2), /## Repair[^]*Your job: a/);
  assert.deepEqual(subjects(project), ["by the user", "ralph: launch 1", "ralph: launch 3"]);
  assert.equal(project.git("log", "--first-parent", "--format=%h", "--", "broken"), "");
});

scenario("a box waits for a file of the user's, and lands once that is out of the way", async (project) => {
  project.task(undefined, "a", "b", "c");
  project.write({ "a.txt": "mine\n", "c.txt": "mine\n" });
  jobAgent(project, { b: [[...held("b"), ...finishJob]] });
  const run = project.start(WORKTREE);
  await project.reached("b");
  assert.equal(project.read("a.txt"), "mine\n");
  project.git("stash", "-qu", "--", "a.txt");
  project.release("go-b");
  assert.match((await run.finished).lastLine, /would overwrite your uncommitted c\.txt\. Commit or stash that/);
  assert.equal(marks(project), "xx ");
  assert.equal(project.read("c.txt"), "mine\n");

  project.git("stash", "-qu");
  await project.ralph(0, ["resume"]);
  assert.equal(project.launches, 3);
  assertTidy(project);
});

scenario("a commit that the user amends or drops does not come back with a landing", async (project) => {
  project.task(undefined, "a", "b");
  project.commit({ "regretted": "x\n" });
  jobAgent(project, {
    a: [[...held("a"), ...finishJob]],
    b: [[...held("b"), "echo b > a.txt", ...finishJob], finishJob],
  });
  const run = project.start(WORKTREE);
  await project.reached("a");
  project.git("reset", "-q", "--hard", "HEAD^");
  project.release("go-a");
  await project.reached("b");
  assert.equal(project.git("log", "--format=%h", "--full-history", "--", "regretted"), "");
  project.write({ "a.txt": "amended\n" });
  project.git("commit", "-qa", "--amend", "--no-edit");
  project.release("go-b");
  const { code, output } = await run.finished;
  assert.equal(code, 0, output);
  assert.match(output, /it starts afresh/);
  assert.doesNotMatch(output, /changed or removed your/);
  assert.equal(project.read("a.txt"), "amended\n");
  assert.match(jobBranches(project).join(), /^ralph\/b-\w+-kept-/);
});

scenario("boxes stay ticked when the user pulls with --rebase, during the run and after it", async (project) => {
  project.task(undefined, "a", "b", "c");
  project.remote();
  const pull = (file: string) => {
    teammatePushes(project, { [file]: "" });
    project.git("pull", "-q", "--rebase");
  };
  jobAgent(project, { b: [[...held("b"), ...finishJob]] });
  const run = project.start(WORKTREE);
  await project.reached("b");
  pull("first");
  project.release("go-b");
  assert.equal((await run.finished).code, 0);
  assert.equal(project.launches, 3);
  pull("second");
  assert.equal(marks(project), "xxx");
});

scenario("a branch of the user's that the agent moves is still kept and reported", async (project) => {
  project.task(undefined, "a");
  project.commit({ "precious": "" });
  project.git("branch", "feature");
  jobAgent(project, { a: [["git branch -f feature HEAD^", ...finishJob]] });
  assert.match((await project.ralph(0, WORKTREE)).stdout, /git branch feature-kept-/);
});

const NOTES = {
  "are new": {},
  "the user has not committed": { ".ralph/progress.md": "From the user.\n" },
  "git ignores": { ".ralph/progress.md": "From the user.\n", ".git/info/exclude": ".ralph/\n" },
};

for (const [name, files] of Object.entries(NOTES)) {
  scenario(`notes that ${name} carry from box to box`, async (project) => {
    project.task(undefined, "a", "b");
    project.write(files);
    const note = `echo "Note of $JOB." >> .ralph/progress.md`;
    jobAgent(project, {
      a: [[note, "echo '### Sign: mind the gap' >> .ralph/guardrails.md", ...finishJob]],
      b: [[`cp .ralph/progress.md "$AGENT/seen"`, note, ...finishJob]],
    });
    await project.ralph(0, WORKTREE);
    assert.match(project.read(`${project.agentDir}/seen`), /Note of a\./);
    assert.match(promptsOf(project, "b")[0], /mind the gap/);
    assert.match(project.read(".ralph/progress.md"), /Note of a\.\nNote of b\.\n$/);
    assert.equal(project.read(".ralph/progress.md").includes("From the user."), name !== "are new");
    assertTidy(project);
  });
}

for (const mode of ["--worktree", "--parallel"]) {
  scenario(`${mode} takes a plan that is not committed, and a line that is added meanwhile`, async (project) => {
    project.commit();
    project.write({ [PLAN]: taskText("true", "a"), "staged": "" });
    project.git("add", "staged");
    jobAgent(project, { a: [[...held("a"), ...finishJob]] });
    assert.match((await project.ralph(0, [mode, "--dry-run"])).stdout, /Your job: a/);
    assert.equal(subjects(project).length, 1);

    const run = project.start([mode]);
    await project.reached("a");
    append(project, PLAN, boxes("b"));
    project.release("go-a");
    const { code, output } = await run.finished;
    assert.equal(code, 0, output);
    assert.equal(marks(project), "xx");
    assert.equal(project.git("status", "--porcelain"), "A  staged");
  });
}

scenario("boxes land round an edit to the plan that is half done, which stays uncommitted", async (project) => {
  project.task(undefined, "a");
  jobAgent(project, { a: [[...held("a"), ...finishJob]] });
  const run = project.start(WORKTREE);
  await project.reached("a");
  append(project, PLAN, boxes("b <!-- needs: nobody -->"));
  project.release("go-a");
  assert.match((await run.finished).output, /an edit to RALPH_TASK\.md is not taken in/);
  assert.equal(marks(project), "x");
  assert.match(project.read(PLAN), /- \[x\] a\n- \[ \] b <!-- needs: nobody/);
  assert.equal(project.git("diff", "--name-only"), PLAN);
  assert.equal(project.git("diff", "--name-only", "--cached"), "");
});

scenario("ticks that turn up in the checkout's plan during the run close no box", async (project) => {
  project.task(undefined, "a", "b", "c");
  project.write({ "c.txt": "mine\n" });
  jobAgent(project, { a: [[...held("a"), ...finishJob]] });
  const run = project.start(WORKTREE);
  await project.reached("a");
  project.write({ [PLAN]: project.read(PLAN).replaceAll("[ ]", "[x]") });
  project.release("go-a");
  assert.match((await run.finished).output, /not taken in: it closes "a", "b"/);
  assert.equal(project.read("b.txt"), "b\n");
  assert.equal(marks(project), "xx ");
  assert.equal(project.git("diff", "--name-only", "--cached"), "");
});

scenario("--push sends each box as it lands, and the report says to install", async (project) => {
  project.task("true", "a", "b");
  const remote = project.remote();
  jobAgent(project, { a: [["echo {} > package-lock.json", ...finishJob]], b: [[...held("b"), ...finishJob]] });
  const run = project.start([...WORKTREE, "--push"]);
  await project.reached("b");
  assert.equal(marks(project, "origin/main"), "x ");
  project.release("go-b");
  assert.match((await run.finished).stdout, /Install +package-lock\.json changed, so run `npm install`/);
  assert.equal(project.git("-C", remote, "for-each-ref", "--format=%(objectname)"), project.git("rev-parse", "main"));
  assert.deepEqual((await project.report()).lock_files, [{ path: "package-lock.json", command: "npm install" }]);
});

scenario("--push holds back a secret that an agent has committed", async (project) => {
  project.task("true", "a");
  project.remote();
  jobAgent(project, { a: [["echo KEY=1 > .env", ...finishJob]] });
  await project.ralph(0, [...WORKTREE, "--push"]);
  assert.equal(marks(project, "origin/main"), " ");
  assert.match((await project.report()).push_held.reason, /\.env/);
});

scenario("--pr and --review work from a checkout with changes in it", async (project) => {
  project.commit({ [PLAN]: taskText("true", "a"), "edited": "old\n" });
  project.remote();
  project.write({ "edited": "new\n" });
  const gh = recordingGh(project);
  project.claude(finishJob.with(0, "echo a > a.txt"), [say("<ralph>APPROVE</ralph>")]);
  await project.ralph(0, [...WORKTREE, "--pr", "--review"]);
  const report = await project.report();
  assert.match(report.branch, /^ralph\/worktree-/);
  assert.equal(report.boxes[0].proof, "reviewed");
  assert.equal(marks(project, `origin/${report.branch}`), "x");
  assert.match(gh.calls(), /pr create/);
  assert.equal(project.git("status", "--porcelain", "--branch"), "## main...origin/main\n M edited");
});

scenario("resume carries on in the worktree of a run that was killed", async (project) => {
  project.task("true", "a", "b");
  jobAgent(project, { b: [["echo begun > begun", reach("ready"), waitFor("never")], finishJob] });
  await project.cutShort("SIGKILL", WORKTREE);
  assert.equal(project.git("status", "--porcelain"), "");
  await project.ralph(0, ["resume"]);
  assert.equal(project.read("begun"), "begun\n");
  assert.deepEqual(subjects(project), ["by the user", "ralph: launch 1", "ralph: launch 3"]);
  assertTidy(project);
});

scenario("what --worktree cannot honour is refused", async (project) => {
  const refused = async (code: number, args: string[], pattern: RegExp) =>
    assert.match((await project.ralph(code, [...WORKTREE, ...args])).stderr, pattern);
  project.commit({ [PLAN]: taskText(undefined, "a"), ".gitignore": "private.md\n", "private.md": boxes("a") });
  jobAgent(project);
  await refused(2, ["--parallel"], /--worktree or --parallel, not both/);
  await refused(2, ["--max-parallel", "2"], /--worktree or --max-parallel, not both/);
  await refused(2, ["--no-merge"], /cannot go with --no-merge/);
  await refused(2, ["--continue"], /--continue cannot go with --worktree/);
  await refused(1, ["--task", "private.md"], /Commit private\.md/);
  const { stdout } = await project.ralph(0, [...WORKTREE, "--dry-run"], { env: { RALPH_PARALLEL: "true" } });
  assert.match(stdout, /one at a time/);
  assert.equal(project.launches, 0);
});
