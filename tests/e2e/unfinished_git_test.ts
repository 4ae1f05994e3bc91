import assert from "node:assert/strict";
import { type Sandbox, scenario } from "../support/sandbox.ts";
import { change, commit, tick, tickAll } from "../support/scripted_agent.ts";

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
    assert.match(stdout, new RegExp(`COMMIT put off: a ${operation} is under way`));
    assert.doesNotMatch(box.git("log", "--patch", "--all"), /<<<<<<</);
  });
}

scenario("a conflict from a stash is unfinished work too", async (box) => {
  diverged(box, "Alpha");
  const clash = ["echo stashed > work.txt", "git stash -q", change, tickAll(), commit, "git stash pop"];
  box.claude(clash, [resolve]);
  await box.ralph(0, ["--auto-commit"]);
  assert.deepEqual([box.launches, box.git("show", "HEAD:work.txt")], [2, "both"]);
});

scenario("a rebase that is left halfway is named in the last line, and still blocks the next run", async (box) => {
  diverged(box, "Alpha");
  box.claude([tickAll(), commit, change, commit, "git rebase other"], ["git rebase --abort"]);
  assert.match((await box.ralph(1, ["-n", "1"])).lastLine, /a rebase is under way/);
  await box.ralph(0);
  assert.match(box.prompt(2), /A rebase is under way in git/);
});

scenario("a rebase of the user's own is left to the user", async (box) => {
  diverged(box, "Alpha");
  box.commit();
  box.git("-c", "sequence.editor=echo break >", "rebase", "-qi", "HEAD^");
  box.claude([change], [tick()]);
  await box.ralph(0);
  assert.doesNotMatch(box.prompt(2), /rebase/);
  assert.ok(box.exists(".git/rebase-merge"));
});
