import assert from "node:assert/strict";
import { which } from "../../lib/system/which.ts";
import { assertTidy, finishJob, jobAgent, jobBranches, marks, promptsOf } from "../support/jobs.ts";
import { waitForLanding, worktrees } from "../support/jobs.ts";
import { isRunning, type Sandbox, scenario, taskText } from "../support/sandbox.ts";
import { claim, commit, edit, hang, reach, tickAll, waitFor } from "../support/scripted_agent.ts";
import { until } from "../support/until.ts";

const PARALLEL = ["loop", "--parallel"];

/** Job a lands first, once job b has started from the same base. */
const first = (...steps: string[]) => [[waitFor("b"), ...steps, ...finishJob]];
const second = (...steps: string[]) => [reach("b"), waitForLanding("a.txt"), ...steps, ...finishJob];

/** Every commit that main has ever been at. */
const stops = (box: Sandbox) => box.git("reflog", "--format=%H", "main").split("\n");

scenario("jobs that conflict are repaired, each on top of the last", async (box) => {
  box.task("true", "a", "b", "c");
  const resolve = [`grep '^[a-c]$' shared.txt > kept; mv kept shared.txt`, commit, claim];
  jobAgent(box, {
    a: first(waitFor("c"), "echo a > shared.txt"),
    b: [second("echo b > shared.txt"), resolve],
    c: [[reach("c"), ...second("echo c > shared.txt")], resolve],
  });
  await box.ralph(0, PARALLEL);

  assert.deepEqual(box.read("shared.txt").trim().split("\n").sort(), ["a", "b", "c"]);
  assert.match(promptsOf(box, "b")[1], /## Repair[^]*conflicts with main in shared\.txt/);
  assert.doesNotMatch(promptsOf(box, "b")[1], /the user's own/);
  assertTidy(box);
});

scenario("a conflict that is not repaired keeps the branch, and the box stays open", async (box) => {
  box.task(undefined, "a", "b");
  jobAgent(box, { a: first("echo a > shared.txt"), b: [second("echo b > shared.txt"), [commit, claim]] });
  const { stdout } = await box.ralph(1, PARALLEL);

  assert.match(stdout, /job2 \(b\) failed: it conflicts.*conflict markers are left in shared\.txt/);
  assert.deepEqual([marks(box), box.read("shared.txt"), promptsOf(box, "b").length], ["x ", "a\n", 2]);
  assert.equal(box.git("show", `${jobBranches(box)[0]}~1:shared.txt`), "b");
  assert.equal(worktrees(box).length, 1);
});

scenario("two jobs that pass alone and fail together never turn the target red", async (box) => {
  box.task("if [ -e left -a -e right ]; then echo they clash; exit 1; fi", "a", "b");
  jobAgent(box, { a: first("touch left"), b: [second("touch right"), [claim], ["rm right", commit, claim]] });
  await box.ralph(1, PARALLEL);
  assert.match(promptsOf(box, "b")[1], /fails once it is merged[^]*they clash/);
  assert.equal(marks(box), "x ");
  assert.equal((await box.report()).check.passed, true);

  await box.ralph(0, PARALLEL);
  for (const tip of stops(box)) assert.equal(box.git("ls-tree", tip, "right"), "");
});

scenario("a check that was red before the run must pass at its end", async (box) => {
  box.task("test -e a.txt -a -e b.txt -a -e c.txt", "a", "b");
  jobAgent(box);
  const { lastLine } = await box.ralph(1, PARALLEL);
  assert.match(lastLine, /^The check fails: every box is ticked/);
  assert.equal((await box.report()).verified, false);

  box.commit({ "RALPH_TASK.md": `${box.read("RALPH_TASK.md")}- [ ] c\n` });
  await box.ralph(0, PARALLEL);
});

scenario("a job cannot tick, drop or change what steers the run", async (box) => {
  const task = taskText("test ! -e b.txt", "a", "b", "c");
  box.commit({ "RALPH_TASK.md": task, ".ralph/progress.md": "so far\n" });
  const meddle = [tickAll(), edit("RALPH_TASK.md", "s/test ! -e b.txt/true/; /] c/d"), "echo x > .ralph/progress.md"];
  jobAgent(box, {
    a: [[...meddle, `echo '{"check": "true"}' > .ralph/config.json`, ...finishJob]],
    b: [[...meddle, ...finishJob]],
    c: [[tickAll(), commit, claim]],
  });
  await box.ralph(1, PARALLEL);

  assert.equal(box.read("RALPH_TASK.md"), task.replace("[ ] a", "[x] a"));
  assert.deepEqual([box.read(".ralph/progress.md"), box.exists(".ralph/config.json")], ["so far\n", false]);
});

scenario("a branch that only says it is finished is held to the same rules", async (box) => {
  box.commit({ "RALPH_TASK.md": taskText(undefined, "a <!-- group: 1 -->", "b"), "a.test.js": "test('one', f);\n" });
  jobAgent(box, { a: [finishJob, [claim]], b: [[]] });
  await box.ralph(0, [...PARALLEL, "--no-merge"]);
  box.git("switch", "-q", jobBranches(box)[0]);
  box.write({ "RALPH_TASK.md": "- [x] a\n", ".ralphrc": "ALLOWED_TOOLS=all\n", "a.test.js": "test.skip('one', f);\n" });
  box.git("add", "-A");
  box.git("commit", "-q", "--amend", "--no-edit");
  box.git("switch", "-q", "main");

  assert.match((await box.ralph(1, [...PARALLEL, "--strict"])).stdout, /weakens the tests, which --strict forbids/);
  assert.equal(marks(box), "  ");
  await box.ralph(1, PARALLEL);
  assert.deepEqual([marks(box), box.exists(".ralphrc")], ["x ", false]);
});

scenario("tests that a job weakens reach the summary, and block with --strict", async (box) => {
  const files = { "a.test.js": "test('one', f);\n", "check.sh": "test -e a.test.js\n" };
  box.commit({ ...files, "RALPH_TASK.md": taskText("sh check.sh", "a", "b <!-- group: 1000000 -->") });
  jobAgent(box, {
    a: [[edit("a.test.js", "s/test(/test.skip(/"), "echo true > check.sh", ...finishJob]],
    b: [[], [], finishJob],
  });
  assert.match((await box.ralph(1, [...PARALLEL, "--strict"])).stdout, /job1 \(a\) failed: Tests were weakened/);
  assert.equal(marks(box), "  ");

  await box.ralph(1, PARALLEL);
  assert.match((await box.ralph(1, [...PARALLEL, "--strict"])).lastLine, /^Tests were weakened/);
  const { stdout } = await box.ralph(0, PARALLEL);
  assert.match(stdout, /Weakened +.*a\.test\.js.*\n.*check\.sh/);
});

scenario("the user's uncommitted, untracked and ignored files are never overwritten", async (box) => {
  box.commit({ "RALPH_TASK.md": taskText(undefined, "a", "b", "c", "d"), "a.txt": "old\n", ".gitignore": "c.txt\n" });
  box.git("config", "merge.autoStash", "true");
  const mine = { "a.txt": "mine\n", "b.txt": "mine\n", "c.txt": "mine\n" };
  box.write(mine);
  jobAgent(box, { c: [["echo c > c.txt; git add -f c.txt", commit, claim]] });
  assert.match((await box.ralph(1, PARALLEL)).stdout, /job1 \(a\) failed: it is finished, but main could not take it/);
  for (const path of Object.keys(mine)) assert.equal(box.read(path), "mine\n");
  assert.equal(marks(box), "   x");

  box.git("stash", "-q", "--all", "--", ...Object.keys(mine));
  await box.ralph(0, PARALLEL);
  assert.equal(box.launches, 4);
});

/** A check that tells its pid, and goes on when released. */
const heldCheck = ({ agentDir }: Sandbox) => `AGENT=${agentDir}; ${reach("check")}; ${waitFor("go")}`;

scenario("a commit that the user makes during a merge is kept", async (box) => {
  box.task(heldCheck(box), "a");
  jobAgent(box);
  const run = box.start(PARALLEL);
  await box.reached("check");
  box.commit({ "RALPH_TASK.md": box.read("RALPH_TASK.md").replace("- [ ] a", "- [x] new\n- [ ] a") });
  box.release("go");

  assert.equal((await run.finished).code, 0);
  assert.match(box.read("RALPH_TASK.md"), /- \[x\] new\n- \[x\] a/);
});

for (const [signal, code] of [["SIGKILL", null], ["SIGINT", 130]] as const) {
  scenario(`${signal} in the middle of a merge ends every process, and the run resumes`, async (box) => {
    box.task(heldCheck(box), "a", "b");
    jobAgent(box, { b: [["echo half > draft.txt", reach("b"), hang], finishJob] });
    const run = box.start(PARALLEL);
    const pids = [await box.reached("check"), await box.reached("b")];
    run.kill(signal);
    assert.equal((await run.finished).code, code);
    await until(() => !pids.some(isRunning));
    assert.deepEqual([marks(box), stops(box).length, box.git("status", "--porcelain")], ["  ", 1, ""]);

    box.release("go");
    await box.ralph(0, PARALLEL);
    assert.deepEqual([marks(box), promptsOf(box, "a").length, box.read("draft.txt")], ["xx", 1, "half\n"]);
    assert.match(promptsOf(box, "b")[1], /left uncommitted changes[^]*draft\.txt/);
    assertTidy(box);
  });
}

/** Runs `steps` in place of the first git command that would move the checked-out branch. They may call $GIT. */
function onFirstLanding(box: Sandbox, steps: string) {
  const once = `mkdir ${box.agentDir}/landing 2>/dev/null`;
  box.program(
    "git",
    `#!/bin/sh\nGIT=${
      which("git")
    }\ncase "$*" in *--ff-only*) if ${once}; then ${steps}; exit; fi ;; esac\nexec $GIT "$@"\n`,
  );
}

scenario("SIGKILL just as the target moves lands the job once, and the next run tidies up", async (box) => {
  box.task("true", "a <!-- group: 1 -->", "b");
  jobAgent(box);
  onFirstLanding(box, `$GIT "$@"; kill -9 $PPID`);
  assert.equal((await box.start(PARALLEL).finished).code, null);
  assert.deepEqual([marks(box), box.exists("a.txt"), (await box.status()).status], ["x ", true, "crashed"]);

  await box.ralph(0, PARALLEL);
  assert.deepEqual([marks(box), box.launches], ["xx", 2]);
  assertTidy(box);
  const { boxes: [a], jobs } = await box.report();
  assert.deepEqual([a.iteration, a.commit, jobs[0].state], [1, box.git("rev-parse", "main^"), "done"]);
});

scenario("a job that waits for its merge needs no agent after SIGKILL", async (box) => {
  box.task(heldCheck(box), "a", "b");
  jobAgent(box, { b: [[waitFor("check"), ...finishJob]] });
  const run = box.start(PARALLEL);
  await run.printed(/job2.*JOB merging/);
  run.kill("SIGKILL");
  await run.finished;

  box.release("go");
  await box.ralph(0, PARALLEL);
  assert.equal(box.launches, 2);
  assert.deepEqual((await box.report()).boxes.map(({ iteration }) => iteration).sort(), [1, 2]);
});

scenario("a part that is added to a box is never ticked before an agent has been given it", async (box) => {
  const add = (part: string) => box.commit({ "RALPH_TASK.md": `${box.read("RALPH_TASK.md")}  - [ ] ${part}\n` });
  box.task(undefined, "a");
  jobAgent(box, { a: [finishJob, [reach("a"), waitFor("go"), claim], [claim]] });
  await box.ralph(0, [...PARALLEL, "--no-merge"]);
  add("between runs");
  const run = box.start(PARALLEL);
  await box.reached("a");
  add("meanwhile");
  box.release("go");

  assert.deepEqual([(await run.finished).code, marks(box)], [0, "xxx"]);
  assert.match(box.prompt(2), /- between runs/);
  assert.match(box.prompt(3), /- meanwhile[^]*new parts/);
});

scenario("nothing lands on a branch that the user is rebasing", async (box) => {
  box.task(undefined, "a");
  box.commit();
  jobAgent(box, { a: [[reach("a"), waitFor("go"), ...finishJob]] });
  const run = box.start(PARALLEL);
  await box.reached("a");
  box.git("-c", "sequence.editor=echo break >", "rebase", "-qi", "HEAD^");
  box.release("go");
  assert.match((await run.finished).stdout, /main could not take it/);

  box.git("rebase", "--abort");
  await box.ralph(0, PARALLEL);
  assert.deepEqual([marks(box), box.launches], ["x", 1]);
});

scenario("what an agent leaves uncommitted lands with its job, unless a hook refuses it", async (box) => {
  box.task(undefined, "a");
  box.hook("pre-commit", "! git diff --cached --name-only | grep secret");
  jobAgent(box, { a: [[...finishJob, "touch secret note .ralphrc"], ["git rm -qf secret", claim]] });
  assert.match((await box.ralph(1, PARALLEL)).stdout, /would not commit what its agent left: note, secret/);
  await box.ralph(0, PARALLEL);
  assert.deepEqual(["note", "secret", ".ralphrc"].map(box.exists), [true, false, false]);
  assertTidy(box);
});

scenario("no job lands unchecked because --setup fails", async (box) => {
  box.task("true", "a");
  jobAgent(box);
  await box.ralph(0, [...PARALLEL, "--no-merge"]);
  assert.match((await box.ralph(1, [...PARALLEL, "--setup", "false"])).stdout, /no merge can be checked/);
  assert.deepEqual([marks(box), box.launches], [" ", 1]);
});

scenario("neither the user's merge settings nor a passing lock on the index keeps a job from landing", async (box) => {
  box.task(undefined, "a");
  box.git("config", "branch.main.mergeOptions", "--squash");
  box.git("config", "merge.ff", "only");
  jobAgent(box);
  onFirstLanding(box, `touch .git/index.lock; $GIT "$@"; code=$?; rm .git/index.lock; exit $code`);
  await box.ralph(0, PARALLEL);
  assertTidy(box);
});

scenario("ralph stop lands what is running, and starts nothing more", async (box) => {
  box.task(undefined, "a", "b");
  jobAgent(box, { a: [[reach("a"), waitFor("go"), ...finishJob]] });
  const run = box.start(["loop", "--max-parallel", "1"]);
  await box.reached("a");
  box.start(["stop"]);
  await run.printed(/PAUSE/);
  box.release("go");

  const { code, lastLine } = await run.finished;
  assert.deepEqual([code, lastLine, marks(box)], [0, "Paused on request.", "x "]);
});

scenario("what one check builds is gone before the next", async (box) => {
  box.write({ ".gitignore": "built\n", "src/sound": "true\n" });
  box.task("mkdir -p built && cp src/* built && cat built/* | sh -e && test -f built/sound", "a", "b");
  jobAgent(box, { a: first(), b: [second("git mv src/sound src/moved"), ["echo false > src/broken", ...finishJob]] });
  const { stdout } = await box.ralph(1, PARALLEL);
  assert.equal(marks(box), "x ");
  assert.doesNotMatch(stdout, /without this job too/);
});

scenario("jobs land where git is set to recurse into submodules", async (box) => {
  box.task("true", "a", "b");
  box.submodule();
  box.git("config", "submodule.recurse", "true");
  jobAgent(box);
  await box.ralph(0, PARALLEL);
  assertTidy(box);
});

scenario(
  "what a job leaves uncommitted lands as the hook formats it, without a file that came and went",
  async (box) => {
    box.task(undefined, "a");
    box.hook("pre-commit", "if [ -f left ]; then echo pretty > left; git add left; fi");
    jobAgent(box, { a: [[...finishJob, "echo ugly > left", "touch scratch; git add scratch; rm scratch"]] });
    await box.ralph(0, PARALLEL);
    assert.equal(box.read("left"), "pretty\n");
    assertTidy(box);
  },
);
