import assert from "node:assert/strict";
import { marks } from "../support/jobs.ts";
import { boxAgent, finishBox, modelsOf, onlyUnder, promptsFor, withIds } from "../support/night.ts";
import { scenario } from "../support/project.ts";
import { edit, result, say } from "../support/scripted_agent.ts";

const CHEAP_FIRST = ["--model", "haiku", "--fallback", "claude:opus"];

for (const [mode, args, tries] of [["one at a time", [], 3], ["in parallel", ["loop", "--parallel"], 2]] as const) {
  scenario(`a box on which haiku changes nothing goes to opus, and the next to haiku, ${mode}`, async (project) => {
    project.task("true", ...withIds("hard", "easy needs: hard"));
    boxAgent(project, { hard: [onlyUnder("haiku", say("Too hard for me."), result(0.02))] });
    await project.ralph(0, [...args, ...CHEAP_FIRST]);
    assert.equal(marks(project), "xx");
    assert.deepEqual(modelsOf(project), [...Array(tries).fill("haiku"), "opus", "haiku"]);
    assert.match(promptsFor(project, "hard").at(-1)!, /It said: Too hard for me\./);

    const { boxes, models } = await project.report();
    assert.deepEqual(boxes[0].attempted_by.map(({ model }) => model), modelsOf(project, "hard"));
    assert.equal(models.length, 2);
    assert.partialDeepStrictEqual(models, [
      { agent: "claude", model: "haiku", boxes: ["easy"], attempts: tries + 1, cost_usd: (tries * 2 + 1) / 100 },
      { agent: "claude", model: "opus", boxes: ["hard"], attempts: 1, cost_usd: 0.01 },
    ]);
  });
}

scenario("a box starts on the model that it names, and an agent cannot name one", async (project) => {
  project.task(undefined, ...withIds("a model: opus", "b", "c model: sonnet"));
  const choose = [
    edit("RALPH_TASK.md", "s/id: b -->/& <!-- model: opus -->/"),
    edit("RALPH_TASK.md", "s/sonnet/opus/"),
  ];
  boxAgent(project, { a: [[...choose, ...finishBox]] });
  const { stdout } = await project.ralph(0, ["--model", "haiku", "--agent-arg=--own"]);
  assert.deepEqual(modelsOf(project), ["opus", "haiku", "sonnet"]);
  assert.ok(project.args(1).includes("--own"));
  assert.match(stdout, /REFUSED .*model.* was changed on "Build b"/);
});

for (const [choice, cause] of [["codex:big", /codex was not found/], ["codx:big", /no agent "codx"/]] as const) {
  scenario(`a box with model: ${choice} is refused before the run`, async (project) => {
    project.task(undefined, ...withIds("a", `b model: ${choice}`));
    boxAgent(project);
    assert.match((await project.ralph(1)).stderr, cause);
    assert.equal(project.launches, 0);
  });
}
