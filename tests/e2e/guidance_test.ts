// What ralph says when it will not, or cannot, do what the user is likely to expect.
import assert from "node:assert/strict";
import { boxes, scenario } from "../support/project.ts";
import { reach, say, tick, waitFor } from "../support/scripted_agent.ts";

scenario("with no work found, work nearby is named first", async (project) => {
  project.write({
    "RALPH_TASK.md": boxes("Above"),
    "app/prd.json": '{"userStories": [{"title": "a"}]}',
    "app/.ralph/api.md": "",
    "app/.ralph/progress.md": "",
  });
  const { stderr } = await project.ralph(1, [], { cwd: "app" });
  assert.match(stderr, /:\n +ralph start api .*\n +ralph prd\.json .*\n +cd '.+my café' .*\n +ralph plan/);
  assert.match((await project.ralph(0, ["list"], { cwd: "app" })).stdout, /ralph start api/);
});

scenario("doctor and the next run both say that a prompt project's circuit is still open", async (project) => {
  project.commit({ "PROMPT.md": "Build it." });
  project.claude([say("waiting")]);
  await project.ralph("stagnation_detected", ["--no-progress-threshold", "1"]);
  assert.match((await project.ralph(2, ["doctor"])).stdout, /FAIL +task .*--reset-circuit/);
  assert.match((await project.ralph("stagnation_detected")).lastLine, /^No progress in an earlier run/);
});

scenario("commits and pushes that are bound to fail are warned of before the run", async (project) => {
  project.task(undefined, "First thing");
  project.claude([tick()]);
  project.write({ [`${project.home}/.gitconfig`]: "[user]\nuseConfigOnly = true\n" });
  const { stderr } = await project.ralph(0, ["--auto-commit", "--push-every", "1", "--dry-run"]);
  assert.match(stderr, /git does not know who you are[^]*has no remote/);
});

scenario("steering that comes too late for finished work does not reach the next", async (project) => {
  project.task(undefined, "First thing");
  const agent = project.plainAgent([reach("ready"), waitFor("go"), tick()]);
  const run = project.start(agent);
  await project.reached("ready");
  await project.ralph(0, ["steer", "Use the parser"]);
  project.release("go");
  assert.match((await run.finished).stdout, /STEER not delivered.*Use the parser/);
  project.task(undefined, "Paint the shed");
  await project.ralph(0, agent);
  assert.doesNotMatch(project.prompt(2), /Use the parser/);
});
