import assert from "node:assert/strict";
import { marks } from "../support/jobs.ts";
import { blocked, boxAgent, finishBox, given, PLACES, promptsFor, withIds } from "../support/night.ts";
import { RALPH, scenario } from "../support/project.ts";
import { reach, waitFor } from "../support/scripted_agent.ts";

const QUESTION = "May old() go? <!-- id: may --> <!-- human -->";
const TOKEN = `ghp_${"a1B2".repeat(9)}`;

for (const [place, args] of PLACES) {
  scenario(`a box waits for its question, and every later prompt has the answer, ${place}`, async (project) => {
    project.task("true", QUESTION, ...withIds("free", "remove needs: may", "docs needs: remove"));
    boxAgent(project);
    const { stdout } = await project.ralph("needs_person", args);
    assert.deepEqual(given(project), ["free"]);
    assert.match(stdout, /ralph answer may "\.\.\."/);
    assert.deepEqual((await project.status()).questions, [{ id: "may", text: "May old() go?" }]);
    assert.doesNotMatch((await project.ralph(0, ["report"])).stdout, /task complete/);

    await project.ralph(0, ["answer", "may", `Yes, and use ${TOKEN}`]);
    assert.deepEqual((await project.status()).questions, []);
    await project.ralph(0, ["resume"]);
    assert.equal(marks(project), "xxxx");
    assert.match(project.git("show", "main:RALPH_TASK.md"), /<!-- human -->\n {2}Answer: Yes, and use /);
    assert.doesNotMatch(project.git("log", "-p", "--all", "--", "RALPH_TASK.md"), new RegExp(TOKEN));
    for (const id of ["remove", "docs"]) {
      assert.match(promptsFor(project, id)[0], new RegExp(`May old\\(\\) go\\?\n +Answer: Yes, and use ${TOKEN}`));
    }
  });

  scenario(`a running loop takes the answer, and starts the box that waited, ${place}`, async (project) => {
    project.task("true", QUESTION, ...withIds("slow", "remove needs: may"));
    boxAgent(project, { slow: [[reach("slow"), waitFor("go"), ...finishBox]] });
    const run = project.start(args);
    await project.reached("slow");
    await project.ralph(0, ["answer", "may", "Keep it"]);
    project.release("go");
    const { code, output } = await run.finished;
    assert.equal(code, 0, output);
    assert.match(promptsFor(project, "remove")[0], /Answer: Keep it/);
  });

  scenario(`steering stands through resume, until it is cleared, ${place}`, async (project) => {
    project.task("true", ...withIds("a"));
    boxAgent(project, { a: [[blocked("not yet")]] });
    await project.ralph(0, ["steer", "Mind the tabs"]);
    await project.ralph("needs_person", args);
    await project.ralph("needs_person", ["resume"]);
    assert.match(project.prompt(2), /Mind the tabs/);
    assert.match((await project.ralph(0, ["steer", "--clear"])).stdout, /Mind the tabs/);
    await project.ralph("needs_person", ["resume"]);
    assert.doesNotMatch(project.prompt(3), /Mind the tabs/);
  });
}

scenario("an answer on a work branch goes into that branch's plan", async (project) => {
  project.task("true", QUESTION, ...withIds("free", "remove needs: may"));
  boxAgent(project);
  await project.ralph("needs_person", ["--worktree", "--branch", "night"]);
  await project.ralph(0, ["answer", "may", "Yes"]);
  assert.equal(project.git("status", "--porcelain"), "");
  await project.ralph(0, ["resume"]);
  assert.match(promptsFor(project, "remove")[0], /Answer: Yes/);
});

scenario("the plan has the last word on a decision, be it answered again or edited", async (project) => {
  project.task("true", QUESTION, ...withIds("remove needs: may"));
  boxAgent(project);
  const prompt = async () => (await project.ralph(0, ["--dry-run"])).stdout;
  await project.ralph(0, ["answer", "may", "Remove it"]);
  await project.ralph(0, ["answer", "may", "Keep it"]);
  assert.deepEqual((await prompt()).match(/Answer: .*/g), ["Answer: Keep it"]);
  project.write({ "RALPH_TASK.md": project.read("RALPH_TASK.md").replace("Keep it", "Deprecate it") });
  assert.deepEqual((await prompt()).match(/Answer: .*/g), ["Answer: Deprecate it"]);
});

scenario("an answer ticks no box that is work for a person, and reaches the boxes that need it", async (project) => {
  project.task("true", ...withIds("key human", "publish needs: key"));
  boxAgent(project);
  await project.ralph(0, ["answer", "key", "It will be in the vault"]);
  assert.doesNotMatch(project.read("RALPH_TASK.md"), /\[x\]|vault/);
  await project.ralph(0, ["task", "complete", "key"]);
  await project.ralph(0);
  assert.match(project.prompt(1), /It will be in the vault/);
});

scenario("steering that is cleared during a run is in no later prompt, and no agent may clear it", async (project) => {
  project.task("true", ...withIds("a", "b", "c"));
  const tries = `'${RALPH}' steer --clear || true`;
  boxAgent(project, { a: [[tries, ...finishBox]], b: [[reach("b"), waitFor("go"), ...finishBox]] });
  await project.ralph(0, ["steer", "Mind the tabs"]);
  const run = project.start();
  await project.reached("b");
  await project.ralph(0, ["steer", "--clear"]);
  project.release("go");
  await run.finished;
  assert.match(project.prompt(2), /Mind the tabs/);
  assert.doesNotMatch(project.prompt(3), /Mind the tabs/);
});

scenario("an unfinished task's steering reaches no other task", async (project) => {
  project.commit({ "other.md": "- [ ] Paint the shed <!-- id: shed -->\n" });
  project.task(undefined, ...withIds("a"));
  project.claude([blocked("not yet")]);
  await project.ralph(0, ["steer", "Mind the tabs"]);
  await project.ralph("needs_person");
  await project.ralph("needs_person", ["other.md"]);
  assert.doesNotMatch(project.prompt(2), /Mind the tabs/);
  await project.ralph("needs_person", ["--branch", "night"]);
  assert.match(project.prompt(3), /Mind the tabs/);
  project.task(undefined, "Something else entirely");
  await project.ralph("needs_person");
  assert.doesNotMatch(project.prompt(4), /Mind the tabs/);
});
