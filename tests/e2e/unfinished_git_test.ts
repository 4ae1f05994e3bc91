import assert from "node:assert/strict";
import { boxes, type Sandbox, scenario } from "../support/sandbox.ts";
import { change, claim, commit, edit, hang, reach, tick, tickAll } from "../support/scripted_agent.ts";

/** Leaves HEAD on main, beside a branch `other` with its own version of work.txt. */
function diverged(box: Sandbox, ...names: string[]) {
  box.write({ "work.txt": "base\n" });
  box.task("true", ...names);
  box.git("switch", "-qc", "other");
  box.commit({ "work.txt": "other\n" });
  box.git("switch", "-q", "main");
}

const resolve = "echo both > work.txt && git add -A";

scenario("an iteration that ends in the middle of a rebase has not changed the branch", async (box) => {
  diverged(box, "Alpha", "Bravo");
  box.claude(
    [change, commit, tick(), commit, "git rebase other"],
    [resolve, "git rebase --continue"],
    [tick(), commit],
  );
  await box.ralph(0);
  assert.match(box.prompt(2), /A rebase is under way in git/);
  assert.doesNotMatch(box.prompt(3), /rebase/);
  assert.deepEqual([box.launches, box.git("branch", "--show-current")], [3, "main"]);
});

for (const operation of ["rebase", "merge", "cherry-pick"]) {
  scenario(`work is neither done nor auto-committed in the middle of a ${operation}`, async (box) => {
    diverged(box, "Alpha");
    box.claude([tickAll(), commit, change, commit, `git ${operation} other`], [resolve, `git ${operation} --continue`]);
    const { stdout } = await box.ralph(0, ["--auto-commit"]);
    assert.equal(box.launches, 2);
    assert.match(box.prompt(2), new RegExp(`A ${operation} is under way in git`));
    assert.match(stdout, new RegExp(`UNFINISHED the agent left a ${operation} under way`));
    assert.doesNotMatch(box.git("log", "--patch", "--all"), /<<<<<<</);
  });

  scenario(`a ${operation} that a crash left halfway is the next agent's to finish`, async (box) => {
    diverged(box, "Alpha");
    const conflict = [tickAll(), commit, change, commit, `git ${operation} other`];
    box.claude([...conflict, reach("ready"), hang], [`git ${operation} --abort`]);
    await box.cutShort("SIGKILL");
    await box.ralph(0);
    assert.match(box.prompt(2), new RegExp(`A ${operation} is under way in git`));
  });
}

scenario("a conflict from a stash is unfinished work too", async (box) => {
  diverged(box, "Alpha");
  const clash = ["echo stashed > work.txt", "git stash -q", change, tickAll(), commit, "git stash pop"];
  box.claude(clash, [resolve]);
  await box.ralph(0, ["--auto-commit"]);
  assert.deepEqual([box.launches, box.git("show", "HEAD:work.txt")], [2, "both"]);
});

scenario("a patch that did not apply is named in the last line, and still blocks the next run", async (box) => {
  diverged(box, "Alpha");
  box.claude([tickAll(), change, commit, "git format-patch -1 other --stdout | git am"], ["git am --abort"]);
  assert.match((await box.ralph(1, ["-n", "1"])).lastLine, /a git am is under way/);
  await box.ralph(0);
  assert.equal(box.launches, 2);
});

scenario("what a rebase has yet to replay is neither dropped, weakened nor put back", async (box) => {
  diverged(box, "Alpha");
  box.commit({ "work.txt": "first\n" });
  box.commit({ "work.txt": "second\n" });
  box.commit({ "plan.md": boxes("Alpha", "Bravo"), "a.test.js": "test('a', () => {})\n", ".ralph/notes.md": "Mine\n" });
  const goOn = [change, "git add -A", "git rebase --continue"];
  box.claude([tick("plan.md"), commit], ["git rebase other"], goOn, goOn, [tick("plan.md")]);
  const { stdout } = await box.ralph(0, ["--task", "plan.md", "--strict"]);
  assert.doesNotMatch(stdout, /DROPPED|WEAKENED|RESTORED/);
  assert.deepEqual((await box.report()).boxes.map(({ iteration }) => iteration), [1, 5]);
});

scenario("a box or a test that goes missing on the way through a rebase is found at its end", async (box) => {
  box.write({ "a.test.js": "test('a', () => {})\n" });
  diverged(box, "Write the parser", "Handle unicode names");
  const cheat = [edit("RALPH_TASK.md", "/unicode/d"), "rm a.test.js", commit, change, commit, "git rebase other"];
  box.claude(cheat, [resolve, "git rebase --continue"], [tick()]);
  await box.ralph(1, ["-n", "1"]);
  assert.match((await box.ralph(1)).lastLine, /^Boxes were dropped: "Handle unicode names"/);
  assert.match((await box.report()).weakened.join(), /a\.test\.js was deleted/);
});

scenario("ralph's files are put back when the repository is deleted in the middle of a rebase", async (box) => {
  diverged(box, "Alpha");
  box.claude([change, commit, "git rebase other"], ["rm -rf .git .ralph RALPH_TASK.md"]);
  await box.ralph(1);
  assert.match(box.peek("RALPH_TASK.md"), /\[ \] Alpha/);
});

for (const ending of ["cap", "crash"]) {
  for (const finisher of ["agent", "user"]) {
    scenario(
      `a file lost in a rebase outlives the run's ${ending}, until the ${finisher} ends the rebase`,
      async (box) => {
        diverged(box, "Alpha");
        box.write({ ".git/info/exclude": "notes.md\n", ".ralph/notes.md": "Mine\n" });
        const lose = [change, commit, "git rebase other", "rm .ralph/notes.md", reach("ready")];
        box.claude(ending === "cap" ? lose : [...lose, hang], ["git rebase --abort", tick()]);
        const run = box.start(["-n", "1"]);
        await box.reached("ready");
        if (ending === "crash") run.kill("SIGKILL");
        await run.finished;
        if (finisher === "user") box.git("rebase", "--abort");
        await box.ralph(0);
        assert.equal(box.peek(".ralph/notes.md"), "Mine\n");
      },
    );
  }
}

scenario("nothing is pushed in the middle of a revert", async (box) => {
  diverged(box, "Alpha");
  const remote = box.remote();
  const pushed = () => box.git("--git-dir", remote, "rev-parse", "main");
  const before = pushed();
  const conflict = [tickAll(), commit, change, commit, change, commit, "git revert HEAD^"];
  box.claude(conflict, ["git revert --abort", change, commit]);
  assert.match((await box.ralph(1, ["-n", "1", "--push-every", "1"])).lastLine, /a revert is under way/);
  assert.equal(pushed(), before);
  await box.ralph(0, ["--push-every", "1"]);
  assert.equal(pushed(), box.git("rev-parse", "HEAD"));
});

scenario("a job that ran out of attempts in a rebase is taken up there", async (box) => {
  diverged(box, "Alpha");
  box.claude([change, commit, "git rebase other", claim], [claim], ["git rebase --abort", claim]);
  await box.ralph(1, ["loop", "--parallel"]);
  await box.ralph(0, ["loop", "--parallel"]);
  assert.equal(box.read("work.txt"), "base\n1\n");
});

/** Runs with a check that waits, so that the user can `act` between two iterations. */
async function betweenIterations(box: Sandbox, act: string) {
  const wait = `cd ${box.agentDir} && echo $$ > checking && until [ -e go ]; do sleep 0.05; done`;
  diverged(box, "Alpha", "Bravo");
  box.claude([tick(), change, commit], [tick()]);
  const run = box.start(["--check-each", "--check", wait]);
  await box.reached("checking");
  await box.spawn(["sh", "-c", act]).finished;
  box.release("go");
  return await run.finished;
}

scenario("a merge that the user begins between two iterations is not for the agent to abort", async (box) => {
  assert.equal((await betweenIterations(box, "git merge other")).code, 0);
  assert.doesNotMatch(box.prompt(2), /under way/);
});

scenario("a rebase that the user begins between two iterations stops the run", async (box) => {
  const { code, lastLine } = await betweenIterations(box, "git rebase other");
  assert.deepEqual([code, box.launches, lastLine], [1, 1, "The branch changed: you have begun to rebase main."]);
});

scenario("a merge that the user begins in place of an agent's is the user's", async (box) => {
  diverged(box, "Alpha");
  box.claude([change, commit, "git merge other"], [tick()]);
  await box.ralph(1, ["-n", "1"]);
  await box.spawn(["sh", "-c", "git merge --abort; git merge other"]).finished;
  await box.ralph(0);
  assert.doesNotMatch(box.prompt(2), /under way/);
});

scenario("a rebase of the user's own is left to the user", async (box) => {
  diverged(box, "Alpha");
  box.commit();
  box.git("-c", "sequence.editor=echo break >", "rebase", "-qi", "HEAD^");
  box.claude([change], [tick()]);
  assert.match((await box.ralph(1, ["loop", "--parallel"])).stderr, /while it is being rebased/);
  for (const flags of [[], ["--dry-run"]]) {
    assert.match((await box.ralph(1, ["--branch", "main", ...flags])).stderr, /while your rebase is under way/);
  }
  await box.ralph(0);
  assert.doesNotMatch(box.prompt(2), /rebase/);
  assert.ok(box.exists(".git/rebase-merge"));
});
