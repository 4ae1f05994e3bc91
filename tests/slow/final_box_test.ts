import assert from "node:assert/strict";
import { marks, recordingGh } from "../support/jobs.ts";
import { blocked, boxAgent, finishBox, finishWith, given, PLACES, promptsFor, withIds } from "../support/night.ts";
import { scenario, type TestProject } from "../support/project.ts";
import { claim, edit, reach, say, tickBox, waitFor } from "../support/scripted_agent.ts";

/** It changes nothing. `git commit` fails where there is no tick to commit either. */
const looks = (words: string) => [...finishWith(), say(words)];

const CHECK = 'for test in tests/*.sh; do sh "$test" || exit 1; done';
const test = (name: string) => `echo '. ./math.sh; test "$(${name} 4)" != 4' > tests/${name}.sh`;
const addsTwoTestsOne = finishWith(
  `printf 'double() {\\n  echo $(($1 * 2))\\n}\\n\\nhalf() {\\n  echo $(($1 / 2))\\n}\\n' > math.sh`,
  test("double"),
);

const untestedIn = async (project: TestProject) =>
  (await project.report()).boxes.flatMap(({ untested, untested_unknown }) => untested_unknown ?? untested);

const ON_A_BRANCH = ["on a branch of its own", ["--worktree", "--branch", "night"]] as [string, string[]];

for (const [place, args] of [...PLACES, ON_A_BRANCH]) {
  scenario(`a final box is told what no test runs, and that is found again after it, ${place}`, async (project) => {
    project.commit({ "tests/first.sh": "true\n" });
    project.task(CHECK, ...withIds("look final", "math"));
    boxAgent(project, { math: [addsTwoTestsOne], look: [[...finishWith(test("half")), say("It all fits.")]] });
    await project.ralph(0, args);

    assert.deepEqual(given(project), ["math", "look"]);
    const [prompt] = promptsFor(project, "look");
    assert.match(prompt, /no test has run:\n\n```\nmath\.sh:5 half\n```/);
    assert.match(prompt, /have changed:\n\n```\nmath\.sh, tests\/double\.sh\n```/);
    const [, start] = /`git diff (\w+)`/.exec(prompt) ?? assert.fail(prompt);
    assert.equal(project.git("ls-tree", "--name-only", start, "math.sh", "tests/first.sh"), "tests/first.sh");
    assert.deepEqual(await untestedIn(project), []);
    assert.equal((await project.report()).last_look, "It all fits.");
  });
}

for (const [place, args] of PLACES) {
  scenario(`a final box goes past a parked one, and again once that is done, ${place}`, async (project) => {
    project.task("true", ...withIds("a", "token", "publish needs: token", "look final"));
    boxAgent(project, {
      token: [[blocked("no token")], finishBox],
      look: [looks("One is parked."), looks("All done.")],
    });
    await project.ralph(0, ["steer", "Mind the tabs"]);
    await project.ralph("needs_person", args);
    assert.equal(marks(project), "x  x");
    const [first] = promptsFor(project, "look");
    assert.match(first, /- Build token \(parked: no token\)\n- Build publish \(waits/);
    assert.match(first, /Mind the tabs/);
    assert.equal((await project.report()).boxes[3].proof, "unchanged");

    await project.ralph(0, ["resume"]);
    assert.deepEqual(given(project).slice(-3), ["token", "publish", "look"]);
    assert.equal(marks(project), "xxxx");
    assert.match((await project.ralph(0, ["report"])).stdout, /^The last look\n {2}All done\./);
  });

  scenario(`an undo opens the final box again, whose next agent hears of it, ${place}`, async (project) => {
    project.task("true", ...withIds("a", "b", "look final"));
    boxAgent(project, { look: [looks("It has a and b.")] });
    await project.ralph(0, args);
    assert.match((await project.ralph(0, ["undo", "b"])).stdout, /Reopened +.*\(b\), .*\(look\)/);
    assert.equal(marks(project), "x  ");
    assert.equal((await project.report()).last_look, null);

    await project.ralph(0, ["task", "skip", "b"]);
    await project.ralph(0, args);
    assert.match(promptsFor(project, "look")[1], /- Build b \(the user undid its work; skipped\)/);
  });
}

scenario("the tests are watched only once where the final box changes nothing", async (project) => {
  project.commit({ "tests/first.sh": "true\n" });
  project.task(CHECK, ...withIds("math", "look final"));
  boxAgent(project, { math: [addsTwoTestsOne], look: [looks("Nothing to add.")] });
  await project.ralph(0);
  const journal = project.read(`.ralph/runs/${(await project.report()).run_id}/journal.jsonl`);
  assert.equal(journal.match(/"tests_watched"/g)?.length, 1);
  assert.deepEqual(await untestedIn(project), [{ file: "math.sh", line: 5, name: "half" }]);
});

scenario("no reviewer is paid to read a final box that changed nothing", async (project) => {
  project.commit({ "RALPH_TASK.md": "- [x] Done\n- [ ] Look <!-- id: look --> <!-- final -->\n" });
  boxAgent(project, { look: [looks("Fine.")] });
  await project.ralph(0, ["--review"]);
  assert.equal(project.launches, 1);
});

scenario("no job starts while the final box looks", async (project) => {
  project.task("true", ...withIds("a", "token", "look final"));
  const look = [reach("look"), waitFor("go"), claim];
  boxAgent(project, { token: [[blocked("no token")], finishBox], look: [look, [claim]] });
  const run = project.start(["loop", "--parallel"]);
  await project.reached("look");
  await project.ralph(0, ["answer", "token", "Here"]);
  project.release("go");
  assert.equal((await run.finished).code, 0);
  assert.deepEqual(given(project).slice(2), ["look", "token", "look"]);
});

scenario("another box's agent cannot tick the final box", async (project) => {
  project.task("true", ...withIds("a", "look final"));
  boxAgent(project, { a: [finishWith("touch a.txt", tickBox("id: look"))], look: [looks("Fine.")] });
  await project.ralph(0);
  assert.deepEqual(given(project), ["a", "look"]);
});

scenario("an agent can neither make its box final, nor take the mark from another", async (project) => {
  project.task("true", ...withIds("look final", "a", "b"));
  const moves = edit("RALPH_TASK.md", "s/ <!-- final -->//; s/id: b -->/& <!-- final -->/");
  boxAgent(project, { a: [finishWith("touch a.txt", moves)], b: [finishWith(), finishBox], look: [looks("Fine.")] });
  const { stdout } = await project.ralph(0);
  assert.match(stdout, /REFUSED .*final/);
  assert.deepEqual(given(project), ["a", "b", "b", "look"]);
  assert.equal((await project.report()).last_look, "Fine.");
});

scenario("the final box's words lead the pull request's report, as text", async (project) => {
  project.task("true", ...withIds("a", "look final"));
  project.remote();
  const gh = recordingGh(project);
  boxAgent(project, { look: [looks("It adds a.\nCloses #4, @team.")] });
  await project.ralph(0, ["--branch", "night", "--pr"]);
  assert.match(gh.body(), /> It adds a\.\n> Closes #\u200b4, @\u200bteam\.\n\n\*\*Done/);
});
