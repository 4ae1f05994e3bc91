import assert from "node:assert/strict";
import { scenario } from "../support/project.ts";
import { editSettings, neverAnswers, realAgent } from "./support/in_project.ts";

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
