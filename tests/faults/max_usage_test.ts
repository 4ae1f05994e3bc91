import assert from "node:assert/strict";
import { boxAgent, finishBox, given, withIds } from "../support/night.ts";
import { scenario, type TestProject } from "../support/project.ts";
import { allowance, onlyTick, say } from "../support/scripted_agent.ts";

const AT_80 = ["--max-usage", "80%", "--on-limit", "exit"];

/** Three boxes in a row. The second fills the window to 80%, for so many seconds. */
function fillWindow(project: TestProject, seconds: number) {
  project.link("date");
  project.task(undefined, ...withIds("a", "b needs: a", "c needs: b"));
  boxAgent(project, { a: [[allowance(0.79, seconds), ...finishBox]], b: [[...finishBox, allowance(0.8, seconds)]] });
}

for (const [mode, args] of [["one at a time", []], ["in parallel", ["loop", "--parallel"]]] as const) {
  scenario(
    `--max-usage stops the run, and another model of the same subscription is no way round, ${mode}`,
    async (project) => {
      fillWindow(project, 3600);
      const { lastLine } = await project.ralph("api_5hour_limit", [...args, ...AT_80, "--fallback", "claude:small"]);
      assert.match(lastLine, /claude's five-hour window is 80% full, and --max-usage is 80%/);
      assert.deepEqual(given(project), ["a", "b"]);
      assert.equal((await project.report()).tasks.done, 2);
    },
  );
}

scenario("the next run knows that the window is full, and a higher cap goes on", async (project) => {
  fillWindow(project, 3600);
  await project.ralph("api_5hour_limit", AT_80);
  await project.ralph("api_5hour_limit", ["resume"]);
  assert.equal(project.launches, 2);
  await project.ralph(0, ["resume", "--max-usage", "90"]);
});

scenario("a window's figure is forgotten at its reset", async (project) => {
  fillWindow(project, 8);
  const { stdout } = await project.ralph(0, ["--max-usage", "80"]);
  assert.match(stdout, /Iteration 2[^]*WAIT[^]*Iteration 3/);
});

scenario("a stuck box waits for its stronger model when both share a full subscription", async (project) => {
  project.link("date");
  project.task(undefined, ...withIds("a"));
  boxAgent(project, { a: [[allowance(0.9, 3600), say("<ralph>GUTTER</ralph>")]] });
  await project.ralph("api_5hour_limit", [...AT_80, "--fallback", "claude:opus"]);
  assert.deepEqual((await project.report()).parked, []);
});

scenario("an agent that reports no figure stops the run, unless another budget is set", async (project) => {
  project.task(undefined, ...withIds("a", "b", "c"));
  boxAgent(project);
  assert.match((await project.ralph("budget", AT_80)).lastLine, /claude reported no usage/);
  assert.equal(project.launches, 1);
  await project.ralph(0, [...AT_80, "--max-cost", "5"]);
});

scenario("--max-usage takes only a percentage", async (project) => {
  fillWindow(project, 1);
  for (const value of ["0", "101", "0.8", "most"]) {
    assert.match((await project.ralph(2, ["--max-usage", value])).stderr, /percentage from 1 to 100/);
  }
});

scenario("a reviewer that is named is held to the cap, whichever agent does the work", async (project) => {
  project.link("date");
  project.task(undefined, "First thing", "Second thing");
  project.claude([allowance(0.9, 3600), say("<ralph>APPROVE</ralph>")]);
  project.program("worker", `#!/bin/sh\nAGENT='${project.agentDir}'\necho x >> work.txt\n${onlyTick()}\n`);
  const args = [...AT_80, "--agent-command", "worker", "--max-time", "1h", "--review", "claude"];
  assert.match((await project.ralph("api_5hour_limit", args)).lastLine, /claude's five-hour window is 90% full/);
  assert.equal(project.launches, 1);
});
