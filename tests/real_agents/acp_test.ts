import assert from "node:assert/strict";
import { scenario } from "../support/project.ts";
import { until } from "../support/until.ts";
import { finishBox, neverAnswers, realAgent } from "./support/in_project.ts";

for (
  const [name, agent] of [["copilot", "copilot"], ["qwen", "qwen"], [
    "gemini",
    "acp:gemini --acp --skip-trust",
  ]] as const
) {
  scenario(
    `${agent} does a box over ACP, with its tool calls, and a marker of its own counts`,
    async (project) => {
      project.task("true", "Write one", "Publish");
      await realAgent(project, name, {
        conversations: [
          {
            match: "(line 6)",
            turns: [
              { tools: [{ shell: "echo broken; exit 3" }] },
              ...finishBox("one"),
            ],
          },
          {
            match: "(line 7)",
            turns: [{ text: "I cannot.\n<ralph>BLOCKED: no token</ralph>" }],
          },
        ],
      });
      const { lastLine } = await project.ralph("needs_person", [
        "--agent",
        agent,
      ]);
      assert.match(lastLine, /1 of 2 done.*no token/);
      assert.ok((await project.report()).tokens > 0);
      assert.match(
        project.read(".ralph/activity.log"),
        /SHELL echo broken; exit 3/,
      );
      assert.equal((await project.report()).boxes[0].summary, "Wrote one.");
    },
  );

  scenario(`${agent} stops after one launch on a bad key`, async (project) => {
    project.task(undefined, "Write one");
    await realAgent(project, name, [{ badKey: true }]);
    await project.ralph("agent_error", ["--agent", agent]);
    assert.equal((await project.status()).calls_made_this_hour, 1);
  });

  scenario(`${agent} is cancelled on Ctrl-C`, async (project) => {
    project.task(undefined, "Write one");
    const { requests } = await realAgent(project, name, [neverAnswers]);
    const run = project.start(["--agent", agent]);
    await until(() => requests.length > 0);
    run.kill("SIGINT");
    assert.equal((await run.finished).code, 130);
    const { run_id } = await project.report();
    assert.match(
      project.read(`.ralph/runs/${run_id}/stream.log`),
      /"stopReason":"cancelled"/,
    );
  });
}
