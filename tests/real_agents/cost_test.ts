import assert from "node:assert/strict";
import { scenario, type TestProject } from "../support/project.ts";
import { editSettings, neverAnswers, realAgent } from "./support/in_project.ts";
import type { Call, Turn } from "./support/script.ts";

const PRICE_LISTS = {
  pi: ".pi/agent/models.json",
  opencode: ".config/opencode/opencode.json",
};

for (const name of ["codex", "gemini", "pi", "opencode"] as const) {
  scenario(
    `${name} is stopped in the middle of an iteration by --max-cost, though it names no price`,
    async (project) => {
      project.task(undefined, "Write one");
      await realAgent(project, name, [{
        tools: [{ shell: "ls" }],
        inputTokens: 40_000,
        times: 2,
      }, neverAnswers]);
      if (name === "pi" || name === "opencode") {
        editSettings(
          project,
          PRICE_LISTS[name],
          (text) => text.replace(/"(input|output)":\d+/g, '"$1":0'),
        );
      }
      await project.ralph("budget", ["--agent", name, "--max-cost", "0.09"]);
      const { exit_reason, cost_usd, tokens } = await project.report();
      assert.equal(exit_reason, "budget");
      assert.ok(
        cost_usd >= 0.09 && tokens <= 80_020,
        `$${cost_usd} for ${tokens} tokens`,
      );
    },
  );
}

scenario("Codex's default model, which the price table lacks, is priced as its nearest and named", async (project) => {
  project.task(undefined, "Write one");
  await realAgent(project, "codex", [{ text: "Hmm.", inputTokens: 33_000 }]);
  editSettings(project, ".codex/config.toml", (text) => text.replace(/model = ".*"/, ""));
  const { stdout } = await project.ralph(0, ["once", "--agent", "codex", "--max-cost", "2"]);
  assert.match(stdout, /PRICE gpt-[\d.]+-(\w+) is not in the price table, so it is priced as gpt-[\d.]+-\1/);
  const { cost_usd } = await project.report();
  assert.ok(cost_usd > 0.05 && cost_usd < 0.4, `$${cost_usd}`);
});

scenario("a named model that the price table lacks is told of before any launch", async (project) => {
  project.task(undefined, "Write one");
  await realAgent(project, "codex", []);
  const { stderr } = await project.ralph(0, ["--agent", "codex", "--model", "gpt-9-mini", "--dry-run"]);
  assert.match(stderr, /gpt-9-mini is not in the price table, so it is priced as gpt-5.4-mini/);
});

const CHILD = "THE-SUBAGENTS-WORK";
const DELEGATE: Record<"codex" | "opencode" | "gemini", Call> = {
  codex: { name: "spawn_agent", namespace: "multi_agent_v1", args: { message: CHILD, fork_context: true } },
  opencode: { name: "task", args: { description: "Look", prompt: CHILD, subagent_type: "general" } },
  gemini: { name: "invoke_agent", args: { agent_name: "generalist", prompt: CHILD } },
};

for (const name of ["codex", "opencode", "gemini"] as const) {
  /** The subagent's context is past the size at which its agent would be replaced. Codex does not wait for it by itself. */
  const delegating = (project: TestProject, ending: Turn[]) => {
    project.task(undefined, "Write one");
    const parent = [
      { tools: [{ shell: "ls" }] },
      { tools: [DELEGATE[name]] },
      { tools: [{ shell: "until [ -e child.txt ]; do sleep 0.1; done" }] },
      { text: "Done." },
    ];
    const child = { match: CHILD, turns: [{ tools: [{ shell: "ls" }], inputTokens: 90_000 }, ...ending] };
    return realAgent(project, name, { conversations: [parent, child] });
  };

  scenario(
    `what a subagent of ${name} spends is counted once, and fills no context of its agent's`,
    async (project) => {
      const { requests } = await delegating(project, [{ tools: [{ shell: "touch child.txt" }] }, { text: "Looked." }]);
      await project.ralph(0, ["once", "--agent", name]);
      const { tokens, rotations, unpriced_launches } = await project.report();
      // Every other request has 110 tokens, and Codex may exit before the subagent's last one is answered.
      const served = 90_010 + 110 * (requests.length - 1);
      assert.ok(tokens <= served && tokens >= served - (name === "codex" ? 220 : 0), `${tokens} of ${served} tokens`);
      assert.equal(rotations, 0);
      assert.equal(unpriced_launches, 0);
    },
  );

  scenario(`--max-cost stops ${name} while its subagent works, and the figure is a lower bound`, async (project) => {
    await delegating(project, [neverAnswers]);
    const { stdout } = await project.ralph("budget", ["--agent", name, "--max-cost", "0.1"]);
    assert.match(stdout, /Cost +at least ~?\$0\.[1-9]/);
  });
}
