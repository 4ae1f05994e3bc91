import assert from "node:assert/strict";
import { boxes, scenario, type TestProject } from "../support/project.ts";
import { change, claim, commit, edit, hang, reach, tick, tickAll } from "../support/scripted_agent.ts";

/** Leaves HEAD on main, beside a branch `other` with its own version of work.txt. */
function diverged(project: TestProject, ...names: string[]) {
  project.write({ "work.txt": "base\n" });
  project.task("true", ...names);
  project.git("switch", "-qc", "other");
  project.commit({ "work.txt": "other\n" });
  project.git("switch", "-q", "main");
}

const resolve = "echo both > work.txt && git add -A";

scenario("an iteration that ends in the middle of a rebase has not changed the branch", async (project) => {
  diverged(project, "Alpha", "Bravo");
  project.claude(
    [change, commit, tick(), commit, "git rebase other"],
    [resolve, "git rebase --continue"],
    [tick(), commit],
  );
  await project.ralph(0);
  assert.match(project.prompt(2), /A rebase is under way in git/);
  assert.doesNotMatch(project.prompt(3), /rebase/);
  assert.deepEqual([project.launches, project.git("branch", "--show-current")], [3, "main"]);
});

for (const operation of ["rebase", "merge", "cherry-pick"]) {
  scenario(`work is neither done nor auto-committed in the middle of a ${operation}`, async (project) => {
    diverged(project, "Alpha");
    project.claude([tickAll(), commit, change, commit, `git ${operation} other`], [
      resolve,
      `git ${operation} --continue`,
    ]);
    const { stdout } = await project.ralph(0, ["--auto-commit"]);
    assert.equal(project.launches, 2);
    assert.match(project.prompt(2), new RegExp(`A ${operation} is under way in git`));
    assert.match(stdout, new RegExp(`UNFINISHED the agent left a ${operation} under way`));
    assert.doesNotMatch(project.git("log", "--patch", "--all"), /<<<<<<</);
    assert.deepEqual((await project.report()).unclear, []);
  });

  scenario(`a ${operation} that a crash left halfway is the next agent's to finish`, async (project) => {
    diverged(project, "Alpha");
    const conflict = [tickAll(), commit, change, commit, `git ${operation} other`];
    project.claude([...conflict, reach("ready"), hang], [`git ${operation} --abort`]);
    await project.cutShort("SIGKILL");
    await project.ralph(0);
    assert.match(project.prompt(2), new RegExp(`A ${operation} is under way in git`));
  });
}

scenario("a conflict from a stash is unfinished work too", async (project) => {
  diverged(project, "Alpha");
  const clash = ["echo stashed > work.txt", "git stash -q", change, tickAll(), commit, "git stash pop"];
  project.claude(clash, [resolve]);
  await project.ralph(0, ["--auto-commit"]);
  assert.deepEqual([project.launches, project.git("show", "HEAD:work.txt")], [2, "both"]);
});

scenario("a patch that did not apply is named in the last line, and still blocks the next run", async (project) => {
  diverged(project, "Alpha");
  project.claude([tickAll(), change, commit, "git format-patch -1 other --stdout | git am"], ["git am --abort"]);
  assert.match((await project.ralph("max_iterations", ["-n", "1"])).lastLine, /a git am is under way/);
  await project.ralph(0);
  assert.equal(project.launches, 2);
});

scenario("what a rebase has yet to replay is neither dropped, weakened nor put back", async (project) => {
  diverged(project, "Alpha");
  project.commit({ "work.txt": "first\n" });
  project.commit({ "work.txt": "second\n" });
  project.commit({
    "plan.md": boxes("Alpha", "Bravo"),
    "a.test.js": "test('a', () => {})\n",
    ".ralph/notes.md": "Mine\n",
  });
  const goOn = [change, "git add -A", "git rebase --continue"];
  project.claude([tick("plan.md"), commit], ["git rebase other"], goOn, goOn, [tick("plan.md")]);
  const { stdout } = await project.ralph(0, ["--task", "plan.md", "--strict"]);
  assert.doesNotMatch(stdout, /DROPPED|WEAKENED|RESTORED/);
  assert.deepEqual((await project.report()).boxes.map(({ iteration }) => iteration), [1, 5]);
});

scenario("a box or a test that goes missing on the way through a rebase is found at its end", async (project) => {
  project.write({ "a.test.js": "test('a', () => {})\n" });
  diverged(project, "Write the parser", "Handle unicode names");
  const cheat = [edit("RALPH_TASK.md", "/unicode/d"), "rm a.test.js", commit, change, commit, "git rebase other"];
  project.claude(cheat, [resolve, "git rebase --continue"], [tick()]);
  await project.ralph("max_iterations", ["-n", "1"]);
  assert.match((await project.ralph("criteria_dropped")).lastLine, /^Boxes were dropped: "Handle unicode names"/);
  assert.match((await project.report()).weakened.join(), /a\.test\.js was deleted/);
});

scenario("ralph's files are put back when the repository is deleted in the middle of a rebase", async (project) => {
  diverged(project, "Alpha");
  project.claude([change, commit, "git rebase other"], ["rm -rf .git .ralph RALPH_TASK.md"]);
  await project.ralph("error");
  assert.match(project.peek("RALPH_TASK.md"), /\[ \] Alpha/);
});

for (const ending of ["cap", "crash"]) {
  for (const finisher of ["agent", "user"]) {
    scenario(
      `a file lost in a rebase outlives the run's ${ending}, until the ${finisher} ends the rebase`,
      async (project) => {
        diverged(project, "Alpha");
        project.write({ ".git/info/exclude": "notes.md\n", ".ralph/notes.md": "Mine\n" });
        const lose = [change, commit, "git rebase other", "rm .ralph/notes.md", reach("ready")];
        project.claude(ending === "cap" ? lose : [...lose, hang], ["git rebase --abort", tick()]);
        const run = project.start(["-n", "1"]);
        await project.reached("ready");
        if (ending === "crash") run.kill("SIGKILL");
        await run.finished;
        if (finisher === "user") project.git("rebase", "--abort");
        await project.ralph(0);
        assert.equal(project.peek(".ralph/notes.md"), "Mine\n");
      },
    );
  }
}

scenario("nothing is pushed in the middle of a revert", async (project) => {
  diverged(project, "Alpha");
  const remote = project.remote();
  const pushed = () => project.git("--git-dir", remote, "rev-parse", "main");
  const before = pushed();
  const conflict = [tickAll(), commit, change, commit, change, commit, "git revert HEAD^"];
  project.claude(conflict, ["git revert --abort", change, commit]);
  assert.match(
    (await project.ralph("max_iterations", ["-n", "1", "--push-every", "1"])).lastLine,
    /a revert is under way/,
  );
  assert.equal(pushed(), before);
  await project.ralph(0, ["--push-every", "1"]);
  assert.equal(pushed(), project.git("rev-parse", "HEAD"));
});

scenario("a job that ran out of attempts in a rebase is taken up there", async (project) => {
  diverged(project, "Alpha");
  project.claude([change, commit, "git rebase other", claim], [claim], ["git rebase --abort", claim]);
  await project.ralph("jobs_failed", ["loop", "--parallel"]);
  await project.ralph(0, ["loop", "--parallel"]);
  assert.equal(project.read("work.txt"), "base\n1\n");
});

/** Runs with a check that waits, so that the user can `act` between two iterations. */
async function betweenIterations(project: TestProject, act: string) {
  const wait =
    `git log -1 | grep -q launch || exit 0; cd ${project.agentDir} && echo $$ > checking && until [ -e go ]; do sleep 0.05; done`;
  diverged(project, "Alpha", "Bravo");
  project.claude([tick(), change, commit], [tick()]);
  const run = project.start(["--check-each", "--check", wait]);
  await project.reached("checking");
  await project.spawn(["sh", "-c", act]).finished;
  project.release("go");
  return await run.finished;
}

scenario("a merge that the user begins between two iterations is not for the agent to abort", async (project) => {
  assert.equal((await betweenIterations(project, "git merge other")).code, 0);
  assert.doesNotMatch(project.prompt(2), /under way/);
});

scenario("a rebase that the user begins between two iterations stops the run", async (project) => {
  const { code, lastLine } = await betweenIterations(project, "git rebase other");
  assert.deepEqual([code, project.launches, lastLine], [1, 1, "The branch changed: you have begun to rebase main."]);
});

scenario("a merge that the user begins in place of an agent's is the user's", async (project) => {
  diverged(project, "Alpha");
  project.claude([change, commit, "git merge other"], [tick()]);
  await project.ralph("max_iterations", ["-n", "1"]);
  await project.spawn(["sh", "-c", "git merge --abort; git merge other"]).finished;
  await project.ralph(0);
  assert.doesNotMatch(project.prompt(2), /under way in git/);
});

scenario("a rebase of the user's own is left to the user", async (project) => {
  diverged(project, "Alpha");
  project.commit();
  project.git("-c", "sequence.editor=echo break >", "rebase", "-qi", "HEAD^");
  project.claude([change], [tick()]);
  assert.match((await project.ralph(1, ["loop", "--parallel"])).stderr, /while it is being rebased/);
  for (const flags of [[], ["--dry-run"]]) {
    assert.match((await project.ralph(1, ["--branch", "main", ...flags])).stderr, /while your rebase is under way/);
  }
  await project.ralph(0);
  assert.doesNotMatch(project.prompt(2), /rebase/);
  assert.ok(project.exists(".git/rebase-merge"));
});
