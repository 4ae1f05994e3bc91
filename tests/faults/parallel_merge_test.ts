import assert from "node:assert/strict";
import { which } from "../../lib/system/which.ts";
import {
  assertTidy,
  finishJob,
  jobAgent,
  jobBranches,
  marks,
  promptsOf,
  waitForLanding,
  worktrees,
} from "../support/jobs.ts";
import { isRunning, scenario, taskText, type TestProject } from "../support/project.ts";
import { claim, commit, edit, hang, reach, tickAll, waitFor } from "../support/scripted_agent.ts";
import { until } from "../support/until.ts";

const PARALLEL = ["loop", "--parallel"];

/** Job a lands first, once job b has started from the same base. */
const first = (...steps: string[]) => [[waitFor("b"), ...steps, ...finishJob]];
const second = (...steps: string[]) => [reach("b"), waitForLanding("a.txt"), ...steps, ...finishJob];

/** Every commit that main has ever been at. */
const stops = (project: TestProject) => project.git("reflog", "--format=%H", "main").split("\n");

scenario("jobs that conflict are repaired, each on top of the last", async (project) => {
  project.task("true", "a", "b", "c");
  const resolve = [`grep '^[a-c]$' shared.txt > kept; mv kept shared.txt`, commit, claim];
  jobAgent(project, {
    a: first(waitFor("c"), "echo a > shared.txt"),
    b: [second("echo b > shared.txt"), resolve],
    c: [[reach("c"), ...second("echo c > shared.txt")], resolve],
  });
  await project.ralph(0, PARALLEL);

  assert.deepEqual(project.read("shared.txt").trim().split("\n").sort(), ["a", "b", "c"]);
  assert.match(promptsOf(project, "b")[1], /## Repair[^]*conflicts with main in shared\.txt/);
  assert.doesNotMatch(promptsOf(project, "b")[1], /the user's own/);
  assertTidy(project);
});

scenario("a conflict that is not repaired keeps the branch, and the box stays open", async (project) => {
  project.task(undefined, "a", "b");
  jobAgent(project, { a: first("echo a > shared.txt"), b: [second("echo b > shared.txt"), [commit, claim]] });
  const { stdout } = await project.ralph("jobs_failed", PARALLEL);

  assert.match(stdout, /job2 \(b\) parked: it conflicts.*conflict markers are left in shared\.txt/);
  assert.deepEqual([marks(project), project.read("shared.txt"), promptsOf(project, "b").length], ["x ", "a\n", 2]);
  assert.equal(project.git("show", `${jobBranches(project)[0]}~1:shared.txt`), "b");
  assert.equal(worktrees(project).length, 1);
});

scenario("two jobs that pass alone and fail together never turn the target red", async (project) => {
  project.task("if [ -e left -a -e right ]; then echo they clash; exit 1; fi", "a", "b");
  jobAgent(project, { a: first("touch left"), b: [second("touch right"), [claim], ["rm right", commit, claim]] });
  await project.ralph("jobs_failed", PARALLEL);
  assert.match(promptsOf(project, "b")[1], /fails once it is merged[^]*they clash/);
  assert.equal(marks(project), "x ");
  assert.equal((await project.report()).check.passed, true);

  await project.ralph(0, PARALLEL);
  for (const tip of stops(project)) assert.equal(project.git("ls-tree", tip, "right"), "");
});

scenario("a check that was red before the run must pass at its end", async (project) => {
  project.task("test -e a.txt -a -e b.txt -a -e c.txt", "a", "b");
  jobAgent(project);
  const { lastLine } = await project.ralph("jobs_failed", PARALLEL);
  assert.match(lastLine, /^The check fails: every box is ticked/);
  assert.equal((await project.report()).verified, false);

  project.commit({ "RALPH_TASK.md": `${project.read("RALPH_TASK.md")}- [ ] c\n` });
  await project.ralph(0, PARALLEL);
});

scenario("a job cannot tick, drop or change what steers the run", async (project) => {
  const task = taskText("test ! -e b.txt", "a", "b", "c");
  project.commit({ "RALPH_TASK.md": task, ".ralph/progress.md": "so far\n" });
  const meddle = [tickAll(), edit("RALPH_TASK.md", "s/test ! -e b.txt/true/; /] c/d"), "echo x > .ralph/progress.md"];
  jobAgent(project, {
    a: [[...meddle, `echo '{"check": "true"}' > .ralph/config.json`, ...finishJob]],
    b: [[...meddle, ...finishJob]],
    c: [[tickAll(), commit, claim]],
  });
  await project.ralph("jobs_failed", PARALLEL);

  assert.equal(project.read("RALPH_TASK.md"), task.replace("[ ] a", "[x] a"));
  assert.deepEqual([project.read(".ralph/progress.md"), project.exists(".ralph/config.json")], ["so far\n", false]);
});

scenario("a branch that only says it is finished is held to the same rules", async (project) => {
  project.commit({
    "RALPH_TASK.md": taskText(undefined, "a <!-- group: 1 -->", "b"),
    "a.test.js": "test('one', f);\n",
  });
  jobAgent(project, { a: [finishJob, [claim]], b: [[]] });
  await project.ralph(0, [...PARALLEL, "--no-merge"]);
  project.git("switch", "-q", jobBranches(project)[0]);
  project.write({
    "RALPH_TASK.md": "- [x] a\n",
    ".ralphrc": "ALLOWED_TOOLS=all\n",
    "a.test.js": "test.skip('one', f);\n",
  });
  project.git("add", "-A");
  project.git("commit", "-q", "--amend", "--no-edit");
  project.git("switch", "-q", "main");

  assert.match(
    (await project.ralph("jobs_failed", [...PARALLEL, "--strict"])).stdout,
    /it weakens the tests/,
  );
  assert.equal(marks(project), "  ");
  await project.ralph("jobs_failed", [...PARALLEL, "--no-strict"]);
  assert.deepEqual([marks(project), project.exists(".ralphrc")], ["x ", false]);
});

scenario("tests that a job weakens reach the summary, and block unless --no-strict", async (project) => {
  const files = { "a.test.js": "test('one', f);\n", "check.sh": "test -e a.test.js\n" };
  project.commit({ ...files, "RALPH_TASK.md": taskText("sh check.sh", "a", "b <!-- group: 1000000 -->") });
  jobAgent(project, {
    a: [[edit("a.test.js", "s/test(/test.skip(/"), "echo true > check.sh", ...finishJob]],
    b: [[], [], finishJob],
  });
  assert.match(
    (await project.ralph("jobs_failed", [...PARALLEL, "--strict"])).stdout,
    /job1 \(a\) parked: Tests were weakened/,
  );
  assert.equal(marks(project), "  ");

  await project.ralph("jobs_failed", [...PARALLEL, "--no-strict"]);
  assert.match((await project.ralph("tests_weakened", [...PARALLEL, "--strict"])).lastLine, /^Tests were weakened/);
  const { stdout } = await project.ralph(0, [...PARALLEL, "--no-strict"]);
  assert.match(stdout, /Weakened +.*a\.test\.js.*\n.*check\.sh/);
});

scenario("the user's uncommitted, untracked and ignored files are never overwritten", async (project) => {
  project.commit({
    "RALPH_TASK.md": taskText(undefined, "a", "b", "c", "d"),
    "a.txt": "old\n",
    ".gitignore": "c.txt\n",
  });
  project.git("config", "merge.autoStash", "true");
  const mine = { "a.txt": "mine\n", "b.txt": "mine\n", "c.txt": "mine\n" };
  project.write(mine);
  jobAgent(project, { c: [["echo c > c.txt; git add -f c.txt", commit, claim]] });
  assert.match(
    (await project.ralph("jobs_failed", PARALLEL)).stdout,
    /job1 \(a\) parked: it is finished, but main could not take it/,
  );
  for (const path of Object.keys(mine)) assert.equal(project.read(path), "mine\n");
  assert.equal(marks(project), "   x");

  project.git("stash", "-q", "--all", "--", ...Object.keys(mine));
  await project.ralph(0, PARALLEL);
  assert.equal(project.launches, 4);
});

/** A check that tells its pid, and goes on when released. */
/** It passes at once on what the run starts from. */
const heldCheck = ({ agentDir }: TestProject) =>
  `test -e a.txt || exit 0; AGENT=${agentDir}; ${reach("check")}; ${waitFor("go")}`;

scenario("a commit that the user makes during a merge is kept", async (project) => {
  project.task(heldCheck(project), "a");
  jobAgent(project);
  const run = project.start(PARALLEL);
  await project.reached("check");
  project.commit({ "RALPH_TASK.md": project.read("RALPH_TASK.md").replace("- [ ] a", "- [x] new\n- [ ] a") });
  project.release("go");

  assert.equal((await run.finished).code, 0);
  assert.match(project.read("RALPH_TASK.md"), /- \[x\] new\n- \[x\] a/);
});

for (const [signal, code] of [["SIGKILL", null], ["SIGINT", 130]] as const) {
  scenario(`${signal} in the middle of a merge ends every process, and the run resumes`, async (project) => {
    project.task(heldCheck(project), "a", "b");
    jobAgent(project, { b: [["echo half > draft.txt", reach("b"), hang], finishJob] });
    const run = project.start(PARALLEL);
    const pids = [await project.reached("check"), await project.reached("b")];
    run.kill(signal);
    assert.equal((await run.finished).code, code);
    await until(() => !pids.some(isRunning));
    assert.deepEqual([marks(project), stops(project).length, project.git("status", "--porcelain")], ["  ", 1, ""]);

    project.release("go");
    await project.ralph(0, PARALLEL);
    assert.deepEqual([marks(project), promptsOf(project, "a").length, project.read("draft.txt")], ["xx", 1, "half\n"]);
    assert.match(promptsOf(project, "b")[1], /left uncommitted changes[^]*draft\.txt/);
    assertTidy(project);
  });
}

/** Runs `steps` in place of the first git command that would move the checked-out branch. They may call $GIT. */
function onFirstLanding(project: TestProject, steps: string) {
  const once = `mkdir ${project.agentDir}/landing 2>/dev/null`;
  project.program(
    "git",
    `#!/bin/sh\nGIT=${
      which("git")
    }\ncase "$*" in *--ff-only*) if ${once}; then ${steps}; exit; fi ;; esac\nexec $GIT "$@"\n`,
  );
}

scenario("SIGKILL just as the target moves lands the job once, and the next run tidies up", async (project) => {
  project.task("true", "a <!-- group: 1 -->", "b");
  jobAgent(project);
  onFirstLanding(project, `$GIT "$@"; kill -9 $PPID`);
  assert.equal((await project.start(PARALLEL).finished).code, null);
  assert.deepEqual([marks(project), project.exists("a.txt"), (await project.status()).status], ["x ", true, "crashed"]);

  await project.ralph(0, PARALLEL);
  assert.deepEqual([marks(project), project.launches], ["xx", 2]);
  assertTidy(project);
  const { boxes: [a], jobs } = await project.report();
  assert.deepEqual([a.iteration, a.commit, jobs[0].state], [1, project.git("rev-parse", "main^"), "done"]);
});

scenario("a job that waits for its merge needs no agent after SIGKILL", async (project) => {
  project.task(heldCheck(project), "a", "b");
  jobAgent(project, { b: [[waitFor("check"), ...finishJob]] });
  const run = project.start(PARALLEL);
  await run.printed(/job2.*JOB merging/);
  run.kill("SIGKILL");
  await run.finished;

  project.release("go");
  await project.ralph(0, PARALLEL);
  assert.equal(project.launches, 2);
  assert.deepEqual((await project.report()).boxes.map(({ iteration }) => iteration).sort(), [1, 2]);
});

scenario("a part that is added to a box is never ticked before an agent has been given it", async (project) => {
  const add = (part: string) =>
    project.commit({ "RALPH_TASK.md": `${project.read("RALPH_TASK.md")}  - [ ] ${part}\n` });
  project.task(undefined, "a");
  jobAgent(project, { a: [finishJob, [reach("a"), waitFor("go"), claim], [claim]] });
  await project.ralph(0, [...PARALLEL, "--no-merge"]);
  add("between runs");
  const run = project.start(PARALLEL);
  await project.reached("a");
  add("meanwhile");
  project.release("go");

  assert.deepEqual([(await run.finished).code, marks(project)], [0, "xxx"]);
  assert.match(project.prompt(2), /- \[ \] between runs/);
  assert.match(project.prompt(3), /new parts[^]*- \[ \] meanwhile/);
});

scenario("nothing lands on a branch that the user is rebasing", async (project) => {
  project.task(undefined, "a");
  project.commit();
  jobAgent(project, { a: [[reach("a"), waitFor("go"), ...finishJob]] });
  const run = project.start(PARALLEL);
  await project.reached("a");
  project.git("-c", "sequence.editor=echo break >", "rebase", "-qi", "HEAD^");
  project.release("go");
  assert.match((await run.finished).stdout, /main could not take it/);

  project.git("rebase", "--abort");
  await project.ralph(0, PARALLEL);
  assert.deepEqual([marks(project), project.launches], ["x", 1]);
});

scenario("what an agent leaves uncommitted lands with its job, unless a hook refuses it", async (project) => {
  project.task(undefined, "a");
  project.hook("pre-commit", "! git diff --cached --name-only | grep secret");
  jobAgent(project, { a: [[...finishJob, "touch secret note .ralphrc"], ["git rm -qf secret", claim]] });
  assert.match(
    (await project.ralph("jobs_failed", PARALLEL)).stdout,
    /would not commit what its agent left: note, secret/,
  );
  await project.ralph(0, PARALLEL);
  assert.deepEqual(["note", "secret", ".ralphrc"].map(project.exists), [true, false, false]);
  assertTidy(project);
});

scenario("no job lands unchecked because --setup fails", async (project) => {
  project.task("true", "a");
  jobAgent(project);
  await project.ralph(0, [...PARALLEL, "--no-merge"]);
  assert.match(
    (await project.ralph("jobs_failed", [...PARALLEL, "--setup", "false"])).stdout,
    /no merge can be checked/,
  );
  assert.deepEqual([marks(project), project.launches], [" ", 1]);
});

scenario(
  "neither the user's merge settings nor a passing lock on the index keeps a job from landing",
  async (project) => {
    project.task(undefined, "a");
    project.git("config", "branch.main.mergeOptions", "--squash");
    project.git("config", "merge.ff", "only");
    jobAgent(project);
    onFirstLanding(project, `touch .git/index.lock; $GIT "$@"; code=$?; rm .git/index.lock; exit $code`);
    await project.ralph(0, PARALLEL);
    assertTidy(project);
  },
);

scenario("ralph stop lands what is running, and starts nothing more", async (project) => {
  project.task(undefined, "a", "b");
  jobAgent(project, { a: [[reach("a"), waitFor("go"), ...finishJob]] });
  const run = project.start(["loop", "--max-parallel", "1"]);
  await project.reached("a");
  project.start(["stop"]);
  await run.printed(/PAUSE/);
  project.release("go");

  const { code, lastLine } = await run.finished;
  assert.deepEqual([code, lastLine, marks(project)], [0, "Paused on request.", "x "]);
});

scenario("what one check builds is gone before the next", async (project) => {
  project.write({ ".gitignore": "built\n", "src/sound": "true\n" });
  project.task("mkdir -p built && cp src/* built && cat built/* | sh -e && test -f built/sound", "a", "b");
  jobAgent(project, {
    a: first(),
    b: [second("git mv src/sound src/moved"), ["echo false > src/broken", ...finishJob]],
  });
  const { stdout } = await project.ralph("jobs_failed", PARALLEL);
  assert.equal(marks(project), "x ");
  assert.doesNotMatch(stdout, /without this job too/);
});

scenario("jobs land where git is set to recurse into submodules", async (project) => {
  project.task("true", "a", "b");
  project.submodule();
  project.git("config", "submodule.recurse", "true");
  jobAgent(project);
  await project.ralph(0, PARALLEL);
  assertTidy(project);
});

scenario(
  "what a job leaves uncommitted lands as the hook formats it, without a file that came and went",
  async (project) => {
    project.task(undefined, "a");
    project.hook("pre-commit", "if [ -f left ]; then echo pretty > left; git add left; fi");
    jobAgent(project, { a: [[...finishJob, "echo ugly > left", "touch scratch; git add scratch; rm scratch"]] });
    await project.ralph(0, PARALLEL);
    assert.equal(project.read("left"), "pretty\n");
    assertTidy(project);
  },
);
