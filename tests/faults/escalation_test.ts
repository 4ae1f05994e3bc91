import assert from "node:assert/strict";
import { marks } from "../support/jobs.ts";
import { blocked, boxAgent, finishBox, finishWith, modelsOf, onlyUnder, withIds } from "../support/night.ts";
import { scenario } from "../support/project.ts";
import { edit, hang, reach, say, usageLimit } from "../support/scripted_agent.ts";

const CHEAP_FIRST = ["--model", "haiku", "--fallback", "claude:opus"];
const LADDER = ["--model", "haiku", "--fallback", "claude:sonnet,claude:opus"];
const gutter = say("<ralph>GUTTER</ralph>");

for (const [mode, args] of [["one at a time", []], ["in parallel", ["loop", "--parallel"]]] as const) {
  scenario(`a box is parked when the last agent is stuck, and at once when it is blocked, ${mode}`, async (project) => {
    project.task(undefined, ...withIds("stuck", "easy", "token"));
    boxAgent(project, { stuck: [[gutter]], token: [[blocked("no token")]] });
    await project.ralph("needs_person", [...args, ...LADDER]);
    assert.deepEqual(modelsOf(project, "stuck"), ["haiku", "sonnet", "opus"]);
    assert.deepEqual(modelsOf(project, "easy"), ["haiku"]);
    assert.deepEqual(modelsOf(project, "token"), ["haiku"]);

    await project.ralph("needs_person", ["resume"]);
    assert.deepEqual(modelsOf(project, "stuck").slice(3), ["haiku", "sonnet", "opus"]);
  });

  scenario(`a tick that is twice reopened goes to the next agent, ${mode}`, async (project) => {
    project.task("true", ...withIds("a check: test -f a.txt"));
    boxAgent(project, { a: [onlyUnder("haiku", ...finishWith(`echo "$N" > wrong.txt`))] });
    await project.ralph(0, [...args, ...CHEAP_FIRST]);
    assert.deepEqual(modelsOf(project), ["haiku", "haiku", "opus"]);
  });

  scenario(`work that twice breaks the check goes to the next agent, ${mode}`, async (project) => {
    project.task("test ! -f broken.txt", ...withIds("a"));
    boxAgent(project, { a: [["rm -f broken.txt", ...onlyUnder("haiku", ...finishWith(`echo "$N" > broken.txt`))]] });
    await project.ralph(0, [...args, ...CHEAP_FIRST]);
    assert.deepEqual(modelsOf(project), ["haiku", "haiku", "opus"]);
    assert.equal(marks(project), "x");
  });

  scenario(`a box that names a fallback climbs on from there, ${mode}`, async (project) => {
    project.task(undefined, ...withIds("a model: sonnet"));
    boxAgent(project, { a: [onlyUnder("sonnet", gutter)] });
    await project.ralph(0, [...args, ...LADDER]);
    assert.deepEqual(modelsOf(project), ["sonnet", "opus"]);
  });
}

scenario("a tick that a reviewer twice rejects goes to the next agent", async (project) => {
  project.task("true", ...withIds("a"));
  const verdict = `if [ -e "$AGENT/opus" ]; then ${say("<ralph>APPROVE</ralph>")}; else ${
    say("<ralph>REJECT: no</ralph>")
  }; fi`;
  boxAgent(project, {
    a: [[
      `case "$*" in *=judge*) ${verdict} ;; *)`,
      `case "$*" in *=opus*) : > "$AGENT/opus" ;; esac`,
      ...finishBox,
      ";; esac",
    ]],
  });
  await project.ralph(0, [...CHEAP_FIRST, "--review", "claude:judge"]);
  assert.deepEqual(modelsOf(project), ["haiku", "judge", "haiku", "judge", "opus", "judge"]);
});

scenario("a box stays with its stronger model through a kill", async (project) => {
  project.task(undefined, ...withIds("a"));
  boxAgent(project, { a: [[gutter], [reach("ready"), hang], finishBox] });
  await project.cutShort("SIGKILL", CHEAP_FIRST);
  await project.ralph(0, ["resume"]);
  assert.deepEqual(modelsOf(project), ["haiku", "opus", "opus"]);
});

scenario("a box does not go back to a stuck model when the next one meets a usage limit", async (project) => {
  project.task(undefined, ...withIds("a"));
  boxAgent(project, { a: [[gutter], [usageLimit()]] });
  await project.ralph("api_5hour_limit", [...CHEAP_FIRST, "--on-limit", "exit"]);
  assert.deepEqual(modelsOf(project), ["haiku", "opus"]);
});

scenario(
  "boxes that are given together name the same model, and a part's model counts for its box",
  async (project) => {
    project.commit({ "RALPH_TASK.md": "- [ ] Whole <!-- id: a -->\n  - [ ] Part <!-- model: opus -->\n- [ ] Other\n" });
    boxAgent(project, { a: [[say("Hmm.")]] });
    await project.ralph("max_iterations", ["-n", "1", "--items-per-iteration", "2"]);
    assert.deepEqual(modelsOf(project), ["opus"]);
    assert.doesNotMatch(project.prompt(1).split("## Your work")[1], /Other/);
  },
);

scenario("the model that an agent wrote counts in no later run, until the user accepts it", async (project) => {
  project.task(undefined, ...withIds("a"));
  boxAgent(project, { a: [[edit("RALPH_TASK.md", "s/id: a -->/& <!-- model: opus -->/")], [":"]] });
  await project.ralph(0, ["once", "--model", "haiku"]);
  await project.ralph(0, ["once", "--model", "haiku"]);
  assert.match((await project.ralph(0, ["task", "accept"])).stdout, /starts on opus/);
  await project.ralph(0, ["once", "--model", "haiku"]);
  assert.deepEqual(modelsOf(project), ["haiku", "haiku", "opus"]);
});
