import assert from "node:assert/strict";
import { scenario, type TestProject } from "../support/project.ts";
import { loopWith, scripted, TODO, unpushed } from "../support/scripts.ts";
import { realAgent, tickFirst, toldIn } from "./support/in_project.ts";

/** Gives pi a provider that is not its default, at the same server, with the models other-1 and other-2. */
function addProvider(project: TestProject) {
  const path = `${project.home}/.pi/agent/models.json`;
  const { providers: { mock } } = project.json(path);
  const models = ["other-1", "other-2"].map((id) => ({ id, reasoning: true }));
  project.write({
    [path]: JSON.stringify({ providers: { mock, other: { ...mock, models } } }),
  });
}

scenario(
  "a script's options reach pi, each for its own agent",
  async (project) => {
    const fields = `pushEvery: 1,
    run: ({ nextTodo }) => work(nextTodo, { provider: "other", model: "other-2", thinking: "high" }),
    supervisor: supervisor("Review", { every: 1, thinking: "low", tools: "read" }),`;
    scripted(project, loopWith(fields), "Write one");
    project.remote();
    const agent = await realAgent(project, "pi", {
      conversations: [
        [{
          tools: [{ write: "one.txt", content: "the sky is green\n" }, {
            shell: tickFirst(TODO),
          }],
        }, { text: "Done." }],
        [{ tools: [{ read: "one.txt" }, { shell: "touch touched.txt" }] }, {
          text: "I may only read.",
        }],
      ],
    });
    addProvider(project);
    assert.match((await project.ralph(0, ["x.ts"])).lastLine, /^Done: 1 box/);

    const asked = agent.requests.map(({ model, body }) => `${model} ${body.reasoning_effort}`);
    assert.deepEqual(asked, [
      "other-2 high",
      "other-2 high",
      "mock-1 low",
      "mock-1 low",
    ]);
    assert.match(toldIn(agent, 1), /the sky is green/);
    assert.deepEqual([
      project.git("ls-files", "*.txt"),
      project.exists("touched.txt"),
      unpushed(project),
    ], [
      "one.txt\nticks.txt",
      false,
      0,
    ]);
  },
);

scenario(
  "pi chooses among a script's models, or its provider's, and takes no other",
  async (project) => {
    const run = `async run() {
    await runPi("Go", { models: "absent,mock-2:high,other-1:low" });
    await runPi("Go", { provider: "other", thinking: "medium" });
    await runPi("Go", { provider: "other", models: "2:low" });
    return work("Go", { models: "absent,missing:high" });
  }`;
    scripted(project, loopWith(run), "One");
    const { requests } = await realAgent(project, "pi", [{ text: "Done." }]);
    addProvider(project);
    assert.match(
      (await project.ralph("agent_error", ["x.ts"])).lastLine,
      /pi has no model that matches "absent,missing:high"/,
    );

    const asked = requests.slice(0, 3).map(({ model, body }) => `${model} ${body.reasoning_effort}`);
    assert.deepEqual(asked, ["mock-2 high", "other-1 medium", "other-2 low"]);
  },
);
