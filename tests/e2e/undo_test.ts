import assert from "node:assert/strict";
import fs from "node:fs";
import fc from "fast-check";
import { marks } from "../support/jobs.ts";
import { blocked, boxAgent, finishBox, finishWith, promptsFor, withIds } from "../support/night.ts";
import { scenario, taskText } from "../support/project.ts";
import { change, commit, edit, hang, onlyTick, reach, tickAll, waitFor } from "../support/scripted_agent.ts";

const TASK = "RALPH_TASK.md";
const IDS = ["a", "b", "c", "d"];

const ACTS = {
  adds: (id: string) => `mkdir ${id}.new; printf '\\0\\377' > '${id}.new/a b'`,
  edits: (id: string) => `echo more >> ${id}`,
  deletes: (id: string) => `rm ${id}`,
  moves: (id: string) => `mv ${id} ${id}.new`,
  makesExecutable: (id: string) => `chmod +x ${id}`,
};
const COMMITS = ["", "git add -A", commit];

const night = fc.record({
  boxes: fc.array(fc.tuple(fc.constantFrom(...Object.values(ACTS)), fc.constantFrom(...COMMITS)), {
    minLength: 4,
    maxLength: 4,
  }),
  undone: fc.shuffledSubarray(IDS, { minLength: 2 }),
  autoCommit: fc.constantFrom([], [], ["--auto-commit"]),
});

for (const [index, { boxes, undone, autoCommit }] of fc.sample(fc.noBias(night), { seed: 18, numRuns: 6 }).entries()) {
  scenario(`undo ${index}: taking back ${undone.join(", ")} leaves exactly the others' changes`, async (project) => {
    project.commit({
      [TASK]: taskText("true", ...withIds(...IDS)),
      ...Object.fromEntries(IDS.map((id) => [id, `${id}\n`])),
    });
    const base = project.git("rev-parse", "HEAD");
    const stateOf = (id: string) =>
      [id, `${id}.new`].map((path) => {
        const stats = fs.statSync(project.path(path), { throwIfNoEntry: false });
        return stats && [stats.mode & 0o100, stats.isFile() ? project.read(path) : fs.readdirSync(project.path(path))];
      });
    const before = IDS.map(stateOf);
    project.claude(
      ...boxes.map(([act, commits], at) => [act(IDS[at]), "echo $N >> .ralph/progress.md", onlyTick(), commits]),
    );
    await project.ralph(0, autoCommit);
    const [expected, tip, notes] = [
      IDS.map(stateOf),
      project.git("rev-parse", "HEAD"),
      project.read(".ralph/progress.md"),
    ];

    for (const id of undone) {
      await project.ralph(0, ["undo", id]);
      expected[IDS.indexOf(id)] = before[IDS.indexOf(id)];
      assert.deepEqual(IDS.map(stateOf), expected);
      for (const where of ["HEAD", "--cached"]) {
        assert.equal(
          project.git(
            "diff",
            "--name-only",
            ...where === "HEAD" ? [base, where] : [where, base],
            "--",
            id,
            `${id}.new`,
          ),
          "",
        );
      }
    }
    project.git("merge-base", "--is-ancestor", tip, "HEAD");
    assert.equal(project.read(".ralph/progress.md"), notes);
    const open = (await project.report()).boxes.filter(({ status }) => status === "pending").map(({ id }) => id);
    assert.deepEqual(open, undone.toSorted());
  });
}

for (const args of [[], ["loop", "--parallel"]]) {
  scenario(
    `undo keeps later work in the same file, and refuses where that stands on it ${args.at(-1) ?? ""}`,
    async (project) => {
      project.commit({ [TASK]: taskText("true", ...withIds("a", "b needs: a", "c needs: b")), lib: "1\n2\n3\n4\n5\n" });
      boxAgent(project, {
        a: [finishWith(edit("lib", "s/1/a/")), finishBox],
        b: [finishWith(edit("lib", "s/5/b/"))],
        c: [finishWith(edit("lib", "s/b/c/"))],
      });
      await project.ralph(0, args);
      project.commit();
      assert.match((await project.ralph(1, ["undo", "b"])).stderr, /Nothing was undone: lib .* by "Build c" \(c\)\./);
      assert.match((await project.ralph(0, ["undo", "a"])).stdout, /Taken back +lib[^]*`true` passed/);
      assert.deepEqual([project.read("lib"), marks(project), project.git("status", "--porcelain")], [
        "1\n2\n3\n4\nc\n",
        " xx",
        "",
      ]);
      assert.doesNotMatch((await project.ralph(0, ["resume"])).stdout, /DROPPED|WEAKENED/);
      assert.match(promptsFor(project, "a")[1], /the user undid its work/);
    },
  );
}

scenario("boxes of one iteration are undone together, and a check that then fails is told", async (project) => {
  project.task("test -e work.txt", ...withIds("a", "b"));
  project.claude([change, tickAll(), commit]);
  await project.ralph(0);
  assert.match((await project.ralph(1, ["undo", "a"])).stderr, /ralph undo a b$/m);
  const { stdout } = await project.ralph(1, ["undo", "a", "b"]);
  assert.match(stdout, /Undone\. `test -e work\.txt` failed/);
  const { check, verified } = await project.report();
  assert.equal(check.passed, false);
  assert.equal(verified, false);
  assert.match((await project.ralph(0, ["status"])).stdout, /^ *Last run +completed/m);
  await project.spawn(["sh", "-c", /To restore +(.*)/.exec(stdout)![1]]).finished;
  assert.equal(project.read("work.txt"), "1\n");
});

scenario("undo is refused while a loop runs, and redo is taken with its reason", async (project) => {
  project.task("true", ...withIds("a", "b"));
  boxAgent(project, { b: [[reach("b"), waitFor("go"), ...finishBox]] });
  const run = project.start();
  await project.reached("b");
  assert.match((await project.ralph(1, ["undo", "a"])).stderr, /is running here/);
  await project.ralph(0, ["redo", "a", "It misses empty input."]);
  project.release("go");
  assert.equal((await run.finished).code, 0);
  assert.match(promptsFor(project, "a")[1], /to be done again: It misses empty input/);
});

scenario("undo neither writes over an ignored file, nor commits what the user had not", async (project) => {
  project.commit({ [TASK]: taskText("true", ...withIds("a")), ".env": "A=1\n" });
  project.write({ ".env": "A=1\nB=mine\n" });
  boxAgent(project, { a: [finishWith("git rm -qf .env; echo .env > .gitignore")] });
  await project.ralph(0);
  project.write({ ".env": "C=later\n" });
  assert.match((await project.ralph(1, ["undo", "a"])).stderr, /Nothing was undone: \.env/);
  assert.equal(project.read(".env"), "C=later\n");

  fs.rmSync(project.path(".env"));
  await project.ralph(0, ["undo", "a"]);
  assert.deepEqual([project.git("show", "HEAD:.env"), project.read(".env")], ["A=1", "A=1\nB=mine\n"]);
  assert.match(
    (await project.ralph(0, ["report"])).stdout,
    /"Build a": you have undone it[^]*`ralph resume`[^]*\nAfter your changes: 0 of 1 done/,
  );
});

scenario("what the user does after a crash is never taken out with a box", async (project) => {
  project.task("test ! -e broken", ...withIds("a"));
  boxAgent(project, { a: [[reach("ready"), hang], finishWith("touch broken"), [blocked("why")], finishBox] });
  await project.cutShort("SIGKILL");
  project.commit({ "hotfix.js": "mine\n" });
  assert.match((await project.ralph("needs_person")).stdout, /REVERTED broken, which/);
  assert.equal(project.git("show", "HEAD:hotfix.js"), "mine");
});

scenario("the report and undo agree on line_N after the file has gained a line", async (project) => {
  project.task("true", "Alpha", "Bravo");
  project.claude([`touch $N.txt`, onlyTick(), commit]);
  await project.ralph(0);
  project.write({ [TASK]: project.read(TASK).replace("# Task", "# Task\nMore.") });
  const { id } = (await project.report()).boxes[1];
  assert.match((await project.ralph(0, ["undo", id])).stdout, /"Bravo" \(\w+\)\n +Taken back +2\.txt/);
});
