// A night that is cut short ends, once resumed, as it would have ended anyway.
import assert from "node:assert/strict";
import fs from "node:fs";
import { killAtGit } from "../support/git_trap.ts";
import { marks } from "../support/jobs.ts";
import { blocked, boxAgent, finishWith, given, withIds } from "../support/night.ts";
import { scenario, taskText, type TestProject } from "../support/project.ts";
import { commit, hang, reach } from "../support/scripted_agent.ts";

const TASK = "RALPH_TASK.md";
const GREEN = "test ! -e broken";
const LIB = "1\n2\n3\n4\n5\n";
const BREAK = "touch broken; rm gone.txt; sed s/1/agent/ lib.txt > next; mv next lib.txt";
const GIVE_UP = [reach("gave-up"), blocked("no idea")];

function setUp(project: TestProject) {
  project.commit({ [TASK]: taskText(GREEN, ...withIds("a", "b")), "lib.txt": LIB, "gone.txt": "old\n", "doc.txt": "" });
}

async function assertTakenOut(project: TestProject) {
  const { boxes, check, taken_out } = await project.report();
  assert.deepEqual(boxes.map(({ proof }) => proof), [null, "checked"]);
  assert.equal(check.passed, true);
  assert.deepEqual(taken_out.map(({ files }) => files), [["broken", "gone.txt", "lib.txt"]]);
  assert.equal(project.git("ls-tree", "--name-only", "HEAD", "broken", "gone.txt"), "gone.txt");
  assert.equal(marks(project), " x");
}

for (const signal of ["SIGINT", "SIGKILL"] as const) {
  for (const [how, steps] of [["committed", [commit]], ["uncommitted", []]] as const) {
    scenario(`${signal} while ${how} work has the check broken does not hide whose it is`, async (project) => {
      setUp(project);
      boxAgent(project, { a: [[BREAK, ...steps, reach("ready"), hang], GIVE_UP] });
      await project.cutShort(signal);
      const { stdout } = await project.ralph("needs_person", ["resume"]);
      assert.match(stdout, /BASELINE the check has failed since the work on "Build a" began/);
      await assertTakenOut(project);
      assert.equal(project.read("lib.txt"), LIB);
    });
  }
}

const USERS_ACTS = {
  saves: () => {},
  commits: (project: TestProject) => project.commit(),
};

for (const [verb, act] of Object.entries(USERS_ACTS)) {
  scenario(
    `what the user ${verb} between a kill and the next start stays, and the agent's work goes`,
    async (project) => {
      setUp(project);
      boxAgent(project, { a: [[BREAK, commit, reach("ready"), hang], GIVE_UP] });
      await project.cutShort("SIGKILL");
      project.write({
        "design.py": "mine\n",
        "doc.txt": "mine\n",
        "lib.txt": project.read("lib.txt").replace("5", "mine"),
      });
      act(project);

      await project.ralph("needs_person", ["resume"]);
      await assertTakenOut(project);
      assert.equal(project.read("design.py"), "mine\n");
      assert.equal(project.read("doc.txt"), "mine\n");
      assert.equal(project.read("lib.txt"), LIB.replace("5", "mine"));
    },
  );
}

scenario("what the user saves after a kill is not committed as the agent's", async (project) => {
  setUp(project);
  boxAgent(project, { a: [["touch half.txt", reach("ready"), hang], [`sed -i '/id: a/s/\\[ \\]/[x]/' ${TASK}`]] });
  await project.cutShort("SIGKILL", ["--auto-commit", "-n", "1"]);
  project.write({ "private.csv": "mine\n" });
  await project.ralph("max_iterations", ["resume"]);
  assert.equal(project.git("ls-tree", "--name-only", "HEAD", "half.txt", "private.csv"), "half.txt");
});

/** The steps of taking work back, each by the git command that makes it. */
const STEPS = [
  ["before it is recorded", "*commit-tree*", "after"],
  ["before its commit", '*"ralph: revert"*', "before"],
  ["after its commit", '*"ralph: revert"*', "after"],
  ["before the index follows", '*"ls-files --stage"*', "before"],
] as const;

for (const [step, pattern, when] of STEPS) {
  scenario(`a kill of the taking out, ${step}, is finished by the next start`, async (project) => {
    setUp(project);
    boxAgent(project, { a: [finishWith(BREAK), GIVE_UP] });
    killAtGit(project, pattern, when, "gave-up");
    assert.equal((await project.start().finished).code, null);
    project.write({ "doc.txt": "mine\n" });

    await project.ralph("needs_person", ["resume"]);
    await assertTakenOut(project);
    assert.deepEqual(given(project), ["a", "a", "b"]);
    assert.equal(project.git("log", "--oneline", "--grep=^revert").split("\n").length, 1);
    assert.equal(project.read("doc.txt"), "mine\n");
  });

  scenario(`a kill of undo, ${step}, is finished by running it again`, async (project) => {
    setUp(project);
    boxAgent(project, { a: [finishWith(BREAK, "mv broken new.txt")] });
    await project.ralph(0);
    killAtGit(project, pattern, when);
    assert.equal((await project.start(["undo", "a"]).finished).code, null);

    assert.match((await project.ralph(0, ["undo", "a"])).stdout, /Taken back +gone\.txt, lib\.txt, new\.txt/);
    assert.equal(project.git("status", "--porcelain"), "");
    assert.equal(marks(project), " x");
    assert.equal(project.read("lib.txt"), LIB);
    assert.equal(project.exists("new.txt"), false);
    assert.equal(project.git("log", "--oneline", "--grep=^revert").split("\n").length, 1);
  });
}

scenario("finishing an undo leaves a file that the user has rewritten since the kill", async (project) => {
  setUp(project);
  boxAgent(project, { a: [finishWith(BREAK, "mv broken new.txt")] });
  await project.ralph(0);
  killAtGit(project, '*"ralph: revert"*', "after");
  await project.start(["undo", "a"]).finished;
  project.write({ "new.txt": "mine now\n" });

  assert.match((await project.ralph(0, ["undo", "a"])).stderr, /nothing of new\.txt, which has changed since/);
  assert.equal(project.read("new.txt"), "mine now\n");
  assert.equal(project.read("lib.txt"), LIB);
});

scenario("a landing that a kill cut short is on record after any start, also one without jobs", async (project) => {
  setUp(project);
  boxAgent(project);
  killAtGit(project, "*--ff-only*", "after");
  assert.equal((await project.start(["--max-parallel", "1"]).finished).code, null);
  await project.ralph(0);
  const [a] = (await project.report()).boxes;
  assert.equal(a.proof, "checked");
  assert.deepEqual(a.files, ["a.txt"]);
});

scenario("a held tick outlasts git clean and a torn line of the record", async (project) => {
  setUp(project);
  boxAgent(project, { a: [finishWith(BREAK), ["rm broken", commit]] });
  await project.ralph("max_iterations", ["-n", "1"]);
  project.git("clean", "-fdxq");
  const [record] = fs.globSync(project.path(".git/ralph/root/tasks/*"));
  fs.appendFileSync(record, '{"type":"blame_lif');

  await project.ralph(0);
  assert.match(project.prompt(2), /only job is to make the check pass again/);
  assert.deepEqual((await project.report()).boxes.map(({ proof }) => proof), ["checked", "checked"]);
});
